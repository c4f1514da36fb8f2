#include "report/diagnostics.h"

#include <map>
#include <ranges>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/core/utf8.h"
#include "base/secrets/quoted_line.h"
#include "config/decode.h"
#include "report/cluster_groups.h"

namespace azkctl::report {
namespace {

Tone tone_of(core::Severity severity) {
  return severity == core::Severity::Error     ? Tone::Bad
         : severity == core::Severity::Warning ? Tone::Caution
                                               : Tone::Info;
}

std::string remark(std::string_view kind, std::string_view text, const Style& style) {
  return text.empty() ? "" : "  " + labelled_line(Tone::Info, kind, text, style);
}

// The byte at which the text's character of this number starts, counting from 0.
std::size_t offset_of(std::string_view text, std::size_t character) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (!core::continues_character(text[offset]) && character-- == 0) return offset;
  }
  return text.size();
}

// Of a very long line, as in JSON, only the part around the mark.
std::string excerpt(std::string_view line, const core::Diagnostic& diagnostic, const Style& style) {
  constexpr std::size_t widest = 160;
  const auto& [number, column, length, layer] = diagnostic.position;
  const auto before = static_cast<std::size_t>(std::max(column, 1) - 1);
  if (before > 10 * widest) return {};  // Finding it would take long, once for each diagnostic.
  const std::size_t skipped = before > widest ? before - (widest / 2) : 0;
  if (line.ends_with('\r')) line.remove_suffix(1);
  line.remove_prefix(offset_of(line, skipped));
  line = line.substr(0, offset_of(line, 2 * widest));
  const std::string mark = "^" + std::string(std::clamp<std::size_t>(length, 1, widest) - 1, '~');
  return fmt::format("{:>5} | {}\n{:>5} | {}{}\n", number, core::printable(line), "",
                     std::string(before - skipped, ' '), style(tone_of(diagnostic.severity), mark));
}

// Only the lines that the diagnostics point at, as a file may have millions.
std::map<int, std::string> lines_named(std::span<const core::Diagnostic> diagnostics, std::string_view source) {
  std::set<int> wanted;
  for (const core::Diagnostic& diagnostic : diagnostics) wanted.insert(diagnostic.position.line);
  std::map<int, std::string> lines;
  std::vector<std::string_view> so_far;
  for (const auto line : std::views::split(source, '\n') | std::views::take(wanted.empty() ? 0 : *wanted.rbegin())) {
    so_far.emplace_back(line);
    if (const auto number = static_cast<int>(so_far.size()); wanted.contains(number))
      lines[number] = secrets::quoted_line(so_far);
  }
  return lines;
}

Json fixes_json(std::span<const core::Fix> fixes) {
  Json list = Json::array();
  for (const core::Fix& fix : fixes) {
    Json& edits = list.emplace_back(Json::array());
    for (const core::Edit& edit : fix)
      edits.push_back({{"path", edit.path}, {"yaml", edit.value ? Json(*edit.value) : Json()}});
  }
  return list;
}

}  // namespace

std::string_view name_of(core::Severity severity) {
  return severity == core::Severity::Error ? "error" : severity == core::Severity::Warning ? "warning" : "note";
}

std::vector<core::Diagnostic> once_each(std::span<const core::Diagnostic> diagnostics) {
  ClusterGroups<core::Diagnostic, std::pair<core::Position, std::array<std::string_view, 5>>> shared;
  for (const core::Diagnostic& each : diagnostics) {
    if (each.cluster.empty()) {
      shared.add_alone(each, {});
    } else {
      shared.merge({each.position, {each.file, each.rule, each.message, each.note, each.help}}, each, each.cluster);
    }
  }
  std::vector<core::Diagnostic> merged;
  for (const auto& [finding, clusters] : shared.groups()) merged.emplace_back(*finding).cluster = some_of(clusters);
  return merged;
}

std::vector<core::Diagnostic> by_place(std::vector<core::Diagnostic> diagnostics) {
  std::ranges::stable_sort(diagnostics, {},
                           [](const core::Diagnostic& each) { return std::tie(each.file, each.position); });
  return diagnostics;
}

std::string diagnostics_text(std::span<const core::Diagnostic> diagnostics, std::string_view source,
                             const Style& style) {
  const std::map<int, std::string> lines = lines_named(diagnostics, source);
  std::string text;
  for (const core::Diagnostic& diagnostic : diagnostics) {
    const int line = diagnostic.position.line;
    const std::string place =
        line > 0 ? fmt::format("{}:{}:{}:", diagnostic.file, line, diagnostic.position.column) : diagnostic.file + ":";
    text += fmt::format("{} {} {} [{}]\n", style(Tone::Strong, core::printable(place)),
                        style(tone_of(diagnostic.severity), fmt::format("{}:", name_of(diagnostic.severity))),
                        core::printable(diagnostic.message), diagnostic.rule);
    if (lines.contains(line)) text += excerpt(lines.at(line), diagnostic, style);
    text += remark("in", diagnostic.cluster, style) + remark("note", diagnostic.note, style) +
            remark("help", diagnostic.help, style);
  }
  return text;
}

std::string diagnostics_text(std::span<const core::Diagnostic> diagnostics, const config::File& file,
                             const Style& style) {
  const auto share_a_file = [](const auto& a, const auto& b) { return a.position.layer == b.position.layer; };
  std::string text;
  const std::vector<core::Diagnostic> merged = once_each(diagnostics);
  for (const auto run : merged | std::views::chunk_by(share_a_file)) {
    const auto layer = static_cast<std::size_t>(run.front().position.layer);
    std::string_view source;  // A layer beyond these is a manifest's file, which is not quoted.
    if (layer <= file.overlays.size()) source = layer == 0 ? file.text : file.overlays[layer - 1].text;
    text += diagnostics_text(run, source, style);
  }
  return text;
}

Json diagnostics_json(std::span<const core::Diagnostic> diagnostics) {
  Json list = Json::array();
  for (const core::Diagnostic& diagnostic : diagnostics) {
    // The contract has no key for the note, and a program that shows the message should have the arithmetic too.
    const std::string message =
        diagnostic.note.empty() ? diagnostic.message : fmt::format("{}: {}", diagnostic.message, diagnostic.note);
    list.push_back({{"severity", name_of(diagnostic.severity)},
                    {"rule", diagnostic.rule},
                    {"file", diagnostic.file},
                    {"line", diagnostic.position.line},
                    {"column", diagnostic.position.column},
                    {"path", diagnostic.path},
                    {"message", message},
                    {"help", diagnostic.help},
                    {"fixes", fixes_json(diagnostic.fixes)}});
    if (!diagnostic.cluster.empty()) list.back()["cluster"] = diagnostic.cluster;
  }
  return list;
}

std::string error_text(const Error& error, const Style& style, core::Severity severity) {
  std::string excerpt;
  for (const std::string_view line : core::split(error.excerpt, '\n')) {
    if (!line.empty()) excerpt += fmt::format("  {} {}\n", style(Tone::Faint, "|"), core::printable(line));
  }
  return labelled_line(tone_of(severity), name_of(severity), error.message, style) + excerpt +
         remark("help", error.help, style);
}

}  // namespace azkctl::report
