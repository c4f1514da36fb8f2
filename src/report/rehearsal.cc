#include "report/rehearsal.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"

namespace azkctl::report {
namespace {

using rehearsal::Finding;
using rehearsal::Verdict;

std::string result_of(const Finding& finding) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"stays up", "brief gap", "waits for a node", "no place at its next restart", "no place", "stops the drain of "});
  return fmt::format("{}{}{}{}", finding.is_outage ? "outage: " : "", words.at(std::to_underlying(finding.verdict)),
                     finding.node, finding.is_by_chance ? ", in some orders" : "");
}

std::string finding_text(bool is_outage, const std::string& words, const std::string& remedy, const Style& style) {
  return labelled_line(is_outage ? Tone::Bad : Tone::Caution, is_outage ? "outage" : "warning", words, style) +
         (remedy.empty() ? "" : "  " + labelled_line(Tone::Good, "help", remedy, style));
}

}  // namespace

std::string findings_table(std::span<const Finding> findings, std::size_t most, const Style& style) {
  std::vector<Finding> sorted(std::from_range, findings);
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const Finding& each) { return std::pair(each.is_outage, each.verdict); });
  const bool several_clusters =
      std::ranges::any_of(sorted, [&](const Finding& each) { return each.cluster != sorted[0].cluster; });
  std::vector<std::vector<std::string>> rows{{"WORKLOAD", "READY", "FEWEST", "MOVES", "RESULT"}};
  for (const Finding& each : sorted | std::views::take(most)) {
    rows.push_back(
        {core::printable(several_clusters ? fmt::format("{} [{}]", each.title(), each.cluster) : each.title()),
         fmt::to_string(each.ready), fmt::to_string(each.fewest_ready), fmt::to_string(each.moves),
         core::printable(result_of(each))});
  }
  if (sorted.size() <= most) return table(rows, style);
  return fmt::format("{}and {} more, which `-o json` lists\n", table(rows, style), sorted.size() - most);
}

Json findings_json(std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& each : findings) {
    Json& item = list.emplace_back(Json{{"cluster", each.cluster},
                                        {"kind", each.kind},
                                        {"namespace", each.namespace_name},
                                        {"name", each.name},
                                        {"ready", each.ready},
                                        {"fewestReady", each.fewest_ready},
                                        {"moves", each.moves},
                                        {"verdict", format_as(each.verdict)},
                                        {"outage", each.is_outage},
                                        {"certain", !each.is_by_chance && !each.follows_stuck_drain}});
    for (const auto& [key, text] :
         {std::pair{"node", &each.node}, {"reason", &each.reason}, {"remedy", &each.remedy}}) {
      if (!text->empty()) item[key] = *text;
    }
  }
  return list;
}

std::string findings_text(std::span<const Finding> findings, const engine::Effects& removed_apis, const Style& style) {
  std::string text;
  for (const engine::Effect& each : removed_apis) text += finding_text(true, each.what, each.remedy, style);
  for (const Finding& each : findings) {
    if (each.verdict != Verdict::Fine) text += finding_text(each.is_outage, each.sentence(), each.remedy, style);
  }
  return text;
}

Json removed_apis_json(const engine::Effects& removed_apis) {
  Json list = Json::array();
  for (const engine::Effect& each : removed_apis) list.push_back({{"what", each.what}, {"remedy", each.remedy}});
  return list;
}

std::string upgrade_text(const ops::UpgradeTrial& trial, const Style& style) {
  const std::vector<Finding>& findings = trial.rehearsal.findings;
  std::string text = findings_text(findings, trial.removed_apis, style);
  for (const std::string& warning : trial.warnings) text += finding_text(false, warning, {}, style);
  const std::int64_t outages = std::ssize(trial.removed_apis) + std::ranges::count_if(findings, &Finding::is_outage);
  return fmt::format("{}{}The upgrade to {} moves {}, with {}.\n",
                     findings.empty() ? "" : findings_table(findings, findings.size(), style) + "\n",
                     text.empty() ? "" : text + "\n", trial.version, core::counted(std::ssize(findings), "workload"),
                     outages == 0 ? "no outage" : core::counted(outages, "outage"));
}

Json upgrade_json(const ops::UpgradeTrial& trial) {
  return {{"rehearsal", findings_json(trial.rehearsal.findings)},
          {"upgrade",
           {{"version", fmt::to_string(trial.version)},
            {"removedApis", removed_apis_json(trial.removed_apis)},
            {"warnings", trial.warnings}}}};
}

}  // namespace azkctl::report
