// Summaries of unknown values and of repeated findings.
#include <fmt/format.h>

#include "base/core/text.h"
#include "convert/in_place/in_place.h"
#include "engine/gate.h"

namespace azkctl::convert {

std::string UnknownValue::remedy() const {
  if (source.contains("var.")) return variables_advice;
  if (source.contains("terraform init")) return "run `terraform init`";
  return path == "spec" ? "name the live cluster with --aks GROUP/NAME"
                        : "pass the JSON of a plan or a state, and run azkctl in the folder of its .tf files";
}

std::optional<core::Diagnostic> unknown_values_note(const InPlace& clusters) {
  if (clusters.unknown.empty()) return std::nullopt;
  std::vector<std::string> sources;
  std::set<std::string> seen;
  for (const UnknownValue& each : clusters.unknown) {
    const std::string source = each.cluster.empty() ? fmt::format("{} ({})", each.address, each.source) : each.source;
    if (seen.insert(source).second) sources.push_back(source);
  }
  // First what the user can supply.
  const auto others =
      std::ranges::stable_partition(sources, [](const std::string& each) { return each.contains("var."); });
  const bool has_variables = others.begin() != sources.begin();
  return core::Diagnostic{
      .severity = core::Severity::Note,
      .rule = "unknown-value",
      .file = clusters.file.name,
      .position = {.layer = static_cast<int>(clusters.file.overlays.size()) + 1},
      .message = fmt::format("not checked: {} that cannot be known here, from {}{}",
                             core::counted(std::ssize(clusters.unknown), "value"), engine::first_few(sources),
                             has_variables ? "; set variables with --var-file FILE or --var NAME=VALUE" : "")};
}

void merge_alike(std::vector<core::Diagnostic>& findings) {
  std::map<std::tuple<std::string, core::Position, std::string, std::string, std::string>, std::size_t> firsts;
  std::vector<std::pair<core::Diagnostic, int>> kept;  // Each with the number of its repeats.
  for (core::Diagnostic& each : findings) {
    // A plan's JSON may have all resources on one line, so there the path tells findings apart.
    const std::string apart = each.position.length > 0 ? each.file : each.path;
    const auto [first, is_new] =
        firsts.try_emplace({apart, each.position, each.rule, each.message, each.help}, kept.size());
    if (is_new) kept.emplace_back(std::move(each), 0);
    kept[first->second].second += is_new ? 0 : 1;
  }
  findings.clear();
  for (auto& [finding, more] : kept) {
    if (more > 0) finding.note += fmt::format("{}and at {} more", finding.note.empty() ? "" : ", ", more);
    findings.push_back(std::move(finding));
  }
}

}  // namespace azkctl::convert
