#include "rules/rule_book.h"

#include "base/core/text.h"
#include "base/yaml/parse.h"

namespace azkctl::rules {
namespace {

constexpr std::string_view decoding_rules =
#include "rules/decoding_rules.yaml.inc"
    ;
constexpr std::string_view machine_rules =
#include "rules/machine_rules.yaml.inc"
    ;
constexpr std::string_view lifecycle_rules =
#include "rules/lifecycle_rules.yaml.inc"
    ;
constexpr std::string_view cluster_rules =
#include "rules/cluster_rules.yaml.inc"
    ;
constexpr std::string_view review_rules =
#include "rules/review_rules.yaml.inc"
    ;
constexpr std::string_view live_rules =
#include "rules/live_rules.yaml.inc"
    ;
constexpr std::string_view fit_rules =
#include "rules/fit_rules.yaml.inc"
    ;

core::Severity severity_named(std::string_view word) {
  return word == "error" ? core::Severity::Error : word == "warning" ? core::Severity::Warning : core::Severity::Note;
}

// A table maps topics to ids to rules. A rule's first key is its severity, whose text opens with the summary.
void read_table(std::string_view table, Stage stage, std::vector<Rule>& rules) {
  const std::vector<yaml::Node> documents = yaml::parse(table, "").value();
  for (const yaml::Entry& topic : documents.front().entries) {
    for (const yaml::Entry& rule : topic.value.entries) {
      const yaml::Entry& first = rule.value.entries.front();
      const std::string_view text = first.value.text;
      const std::size_t summary_length = std::min(text.find(". "), text.size() - 1) + 1;
      rules.push_back({.id = rule.key,
                       .severity = severity_named(first.key),
                       .stage = stage,
                       .topic = topic.key,
                       .summary = std::string(text.substr(0, summary_length)),
                       .detail = std::string(core::trim(text.substr(summary_length))),
                       .source = rule.value.text_of("source")});
    }
  }
}

}  // namespace

const std::vector<Rule>& rule_book() {
  static const std::vector<Rule> book = [] {
    std::vector<Rule> rules;
    read_table(decoding_rules, Stage::Decoding, rules);
    read_table(machine_rules, Stage::Offline, rules);
    read_table(lifecycle_rules, Stage::Offline, rules);
    read_table(cluster_rules, Stage::Offline, rules);
    read_table(review_rules, Stage::Review, rules);
    read_table(live_rules, Stage::Live, rules);
    read_table(fit_rules, Stage::Fit, rules);
    return rules;
  }();
  return book;
}

const Rule* find_rule(std::string_view id) {
  const auto found =
      std::ranges::find_if(rule_book(), [&](const Rule& rule) { return core::equals_ignoring_case(rule.id, id); });
  return found == rule_book().end() ? nullptr : &*found;
}

core::Severity severity_of(std::string_view id) {
  const std::string heading = "\n  " + std::string(id) + ":\n";
  for (const std::string_view table :
       {machine_rules, lifecycle_rules, cluster_rules, review_rules, live_rules, fit_rules}) {
    const auto found = table.find(heading);
    if (found == std::string_view::npos) continue;
    const std::string_view rule = table.substr(found + heading.size());
    return severity_named(core::trim(rule.substr(0, rule.find(':'))));
  }
  return core::Severity::Error;
}

bool waives(const config::Cluster& cluster, std::string_view id) {
  return std::ranges::any_of(cluster.waive,
                             [&](const std::string& waived) { return core::equals_ignoring_case(waived, id); });
}

std::optional<std::string> nearest_rule(std::string_view id) {
  std::vector<std::string> ids;
  for (const Rule& rule : rule_book()) ids.push_back(rule.id);
  return core::nearest(id, ids);
}

}  // namespace azkctl::rules
