#include "report/rules.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/http/url.h"
#include "report/diagnostics.h"

namespace azkctl::report {
namespace {

std::string explanation_of(const rules::Rule& rule) {
  return rule.detail.empty() ? rule.summary : rule.summary + " " + rule.detail;
}

std::string wrapped(std::string_view text) {
  constexpr std::size_t width = 100;
  std::string lines;
  std::size_t column = 0;
  for (const std::string_view word : core::split(text, ' ')) {
    const bool breaks = column + word.size() >= width;
    if (column > 0) lines += breaks ? '\n' : ' ';
    column = (breaks ? 0 : column) + word.size() + 1;
    lines += word;
  }
  return lines;
}

Json sarif_rule(const rules::Rule& rule) {
  Json entry{{"id", rule.id},
             {"shortDescription", {{"text", rule.summary}}},
             {"fullDescription", {{"text", explanation_of(rule)}}},
             {"defaultConfiguration", {{"level", name_of(rule.severity)}}}};
  if (!rule.source.empty()) entry["helpUri"] = rule.source;
  return entry;
}

Json sarif_result(const core::Diagnostic& diagnostic) {
  std::string text = diagnostic.message;
  if (!diagnostic.note.empty()) text += "\nnote: " + diagnostic.note;
  if (!diagnostic.help.empty()) text += "\nhelp: " + diagnostic.help;

  const std::string uri = (diagnostic.file.starts_with('/') ? "file://" : "") + http::escape_path(diagnostic.file);
  Json place{{"artifactLocation", {{"uri", uri}}}};
  if (const auto& [line, column, length, layer] = diagnostic.position; line > 0) {
    place["region"] = {{"startLine", line}, {"startColumn", column}, {"endColumn", column + length}};
  }
  return {{"ruleId", diagnostic.rule},
          {"level", name_of(diagnostic.severity)},
          {"message", {{"text", text}}},
          {"locations", Json::array({{{"physicalLocation", place}}})}};
}

}  // namespace

std::string rule_text(const rules::Rule& rule, const Style& style) {
  std::string text = fmt::format("{}: {}{}\n\n{}\n\n", style(Tone::Strong, rule.id), name_of(rule.severity),
                                 rule.stage == rules::Stage::Live     ? ", found by `check --live` and `apply`"
                                 : rule.stage == rules::Stage::Fit    ? ", found by `fit`"
                                 : rule.stage == rules::Stage::Review ? ", found by `review`"
                                                                      : "",
                                 wrapped(explanation_of(rule)));
  if (!rule.source.empty()) text += fmt::format("Source: {}\n", rule.source);
  if (rule.stage == rules::Stage::Review)
    return text + fmt::format("To waive it, add to the resource's first line: # azkctl:waive {}\n", rule.id);
  return text + (rule.can_be_waived() ? fmt::format("To waive it, add to the cluster's spec: waive: [{0}]\n"
                                                    "In Terraform, put a comment on the line: # azkctl:waive {0}\n",
                                                    rule.id)
                                      : "This rule cannot be waived.\n");
}

Json rule_json(const rules::Rule& rule) {
  return {{"id", rule.id},
          {"severity", name_of(rule.severity)},
          {"topic", rule.topic},
          {"explanation", explanation_of(rule)},
          {"source", rule.source.empty() ? Json() : Json(rule.source)},
          {"live", rule.stage == rules::Stage::Live},
          {"waivable", rule.can_be_waived()}};
}

std::string rule_list_text(const Style& style) {
  std::string text;
  std::string_view topic;
  for (const rules::Rule& rule : rules::rule_book()) {
    if (std::exchange(topic, rule.topic) != rule.topic) {
      text += fmt::format("{}{}\n", text.empty() ? "" : "\n", style(Tone::Strong, topic));
    }
    text += fmt::format("  {:<28}{:<9}{}\n", rule.id, name_of(rule.severity), rule.summary);
  }
  return text;
}

std::string tally_text(std::span<const core::Diagnostic> diagnostics, const Style& style) {
  std::vector<std::string> counts;
  for (const core::Severity severity : {core::Severity::Error, core::Severity::Warning, core::Severity::Note}) {
    const auto count = std::ranges::count(diagnostics, severity, &core::Diagnostic::severity);
    if (count > 0) counts.push_back(core::counted(count, name_of(severity)));
  }
  if (counts.empty()) return style(Tone::Good, "No problems.") + "\n";
  const bool failed = core::has_errors(diagnostics);
  return fmt::format(
      "{} `azkctl explain RULE` gives the reason for each.\n",
      style(failed ? Tone::Bad : Tone::Good, (failed ? "" : "No errors, ") + core::join(counts, ", ") + "."));
}

Json sarif(std::span<const core::Diagnostic> diagnostics, std::string_view version) {
  Json run{{"columnKind", "unicodeCodePoints"}, {"results", Json::array()}};
  Json& driver = run["tool"]["driver"] = {{"name", "azkctl"}, {"version", version}, {"rules", Json::array()}};
  for (const rules::Rule& rule : rules::rule_book()) {
    if (std::ranges::contains(diagnostics, rule.id, &core::Diagnostic::rule))
      driver["rules"].push_back(sarif_rule(rule));
  }
  for (const core::Diagnostic& diagnostic : diagnostics) run["results"].push_back(sarif_result(diagnostic));
  return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", Json::array({std::move(run)})}};
}

}  // namespace azkctl::report
