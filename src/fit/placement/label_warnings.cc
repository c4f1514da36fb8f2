#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"
#include "fit/placement/explanations.h"
#include "fit/placement/obstacles.h"

namespace azkctl::placement {
namespace {

// Every label that some node has or could have.
class LabelIndex {
 public:
  explicit LabelIndex(const Outcome& outcome) : outcome_(outcome) {
    for (const scheduler::Group& group : outcome.board.groups()) {
      for (const auto& [key, value] : group.labels) values_[key].insert(value);
    }
    auto& names = values_[std::string(workload::host_label)];
    for (const Pool& pool : outcome.layout.pools) names.insert(node_name(pool, 0));
    for (const auto& [key, values] : values_) keys_.push_back(key);
  }

  bool has_key(const std::string& key) const { return values_.contains(key); }

  bool can_meet(const workload::Requirement& requirement) const {
    for (int node = 0; requirement.key == workload::host_label && node < std::ssize(outcome_.board.nodes()); ++node) {
      if (accepts(requirement, &outcome_.board.name_of(node))) return true;
    }
    return std::ranges::any_of(outcome_.board.groups(),
                               [&](const scheduler::Group& each) { return admits(requirement, each, ""); });
  }

  std::string nearest_to(const workload::Requirement& wanted) const {
    const std::string value = wanted.values.empty() ? "" : wanted.values.front();
    if (!has_key(wanted.key)) {
      const std::optional<std::string> key = nearest_key(wanted.key, value);
      if (!key) return outcome_.has_provisions() ? "add the label to a NodePool" : "add the label to a pool";
      return fmt::format("the nearest label is {}={}", *key,
                         nearest_value(*key, value).value_or(*values_.at(*key).begin()));
    }
    const auto is_zonal = [](const Site& site) { return site.zone != 0; };
    if (wanted.key.ends_with("/zone") && std::ranges::none_of(outcome_.layout.sites, is_zonal))
      return fmt::format("give a pool `zones`: without them a node has {}={}", wanted.key,
                         *values_.at(wanted.key).begin());
    if (const auto meant = nearest_value(wanted.key, value); meant && wanted.test == workload::Operator::In)
      return fmt::format("the nearest label is {}={}", wanted.key, *meant);
    return fmt::format("the nodes have {}={}", wanted.key, fmt::join(values_.at(wanted.key), " or "));
  }

  // One that is spelt alike, or has another prefix, or else has that value.
  std::optional<std::string> nearest_key(const std::string& key, const std::string& value) const {
    // A long prefix in common would make any two names look alike.
    const auto name_in = [](const std::string& whole) { return whole.substr(whole.find('/') + 1); };
    std::vector<std::string> names;
    names.reserve(keys_.size());
    for (const std::string& each : keys_) names.push_back(name_in(each));
    if (const std::optional<std::string> name = core::nearest(name_in(key), names)) {
      std::vector<std::string> having = keys_;
      std::erase_if(having, [&](const std::string& each) { return name_in(each) != *name; });
      return core::nearest(key, having).value_or(having.back());
    }
    for (const auto& [each, values] : values_) {
      if (!value.empty() && values.contains(value)) return each;
    }
    return std::nullopt;
  }

 private:
  std::optional<std::string> nearest_value(const std::string& key, const std::string& value) const {
    return core::nearest(value, std::vector(values_.at(key).begin(), values_.at(key).end()));
  }

  const Outcome& outcome_;
  std::map<std::string, std::set<std::string>> values_;
  std::vector<std::string> keys_;
};

void warn_of_selectors(const Outcome& outcome, const LabelIndex& labels, const workload::Workload& workload,
                       std::vector<core::Diagnostic>& found) {
  const workload::Pod& pod = workload.pod;
  const auto check = [&](const workload::Selector& selector, std::string_view verb) {
    for (const workload::Requirement& each : selector) {
      if (each.key.empty() || labels.can_meet(each)) continue;
      found.push_back(warning_on(workload, "unmatched-selector", fmt::format("{} {}, which no pool has", verb, each),
                                 labels.nearest_to(each), each.position));
    }
  };
  if (std::ranges::none_of(outcome.layout.pools, [&](const Pool& pool) { return is_selected(outcome, pool, pod); })) {
    const std::size_t before = found.size();
    check(pod.node_selector, "selects");
    for (const workload::Selector& term : pod.node_terms) check(term, "selects");
    if (found.size() == before)
      found.push_back(warning_on(workload, "unmatched-selector", "selects labels that no one pool has together"));
  }
  // Only the sizes that some pod needs are known here, and a NodePool may allow others.
  if (outcome.has_provisions()) return;
  for (const workload::Preference& preference : pod.node_preferences) check(preference.selector, "prefers");
}

void warn_of_topology_keys(const LabelIndex& labels, const workload::Workload& workload,
                           std::vector<core::Diagnostic>& found) {
  std::set<std::string> keys;
  for (const auto* terms : {&workload.pod.affinity, &workload.pod.anti_affinity, &workload.pod.preferences}) {
    for (const workload::PodTerm& term : *terms) keys.insert(term.topology_key);
  }
  for (const workload::Spread& spread : workload.pod.spreads) keys.insert(spread.topology_key);
  for (const std::string& key : keys) {
    if (labels.has_key(key)) continue;
    const std::optional<std::string> meant = labels.nearest_key(key, "");
    found.push_back(warning_on(workload, "unmatched-selector",
                               fmt::format("has the topologyKey {}, which no node has as a label", key),
                               meant ? "the nearest label is " + *meant : ""));
  }
}

}  // namespace

std::vector<core::Diagnostic> label_warnings(const Outcome& outcome) {
  const LabelIndex labels(outcome);
  std::vector<core::Diagnostic> found;
  for (const workload::Workload& workload : outcome.board.roster().workloads) {
    if (workload.system) continue;
    warn_of_selectors(outcome, labels, workload, found);
    warn_of_topology_keys(labels, workload, found);
  }
  return found;
}

}  // namespace azkctl::placement
