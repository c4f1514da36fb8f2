#include "fit/scheduler/match.h"

#include <algorithm>

namespace azkctl::scheduler {
namespace {

bool admits_all(const workload::Selector& selector, const Group& group, const std::string& host) {
  return std::ranges::all_of(selector, [&](const workload::Requirement& each) { return admits(each, group, host); });
}

bool admits_any(const workload::Alternatives& terms, const Group& group, const std::string& host) {
  return terms.empty() ||
         std::ranges::any_of(terms, [&](const workload::Selector& each) { return admits_all(each, group, host); });
}

}  // namespace

bool admits(const workload::Requirement& requirement, const Group& group, const std::string& host) {
  return accepts(requirement,
                 requirement.key == workload::host_label ? &host : workload::find_label(group.labels, requirement.key));
}

// A pod that names its node bypasses the scheduler, and the kubelet checks only NoExecute taints.
bool repels(const workload::Taint& taint, const workload::Pod& pod) {
  const bool binds = taint.effect == "NoExecute" || (taint.effect == "NoSchedule" && pod.node_name.empty());
  return binds && !tolerates(pod, taint);
}

std::string_view missing_device(const workload::Pod& pod, const Group& group) {
  for (const auto& [name, amount] : pod.requests) {
    if (resource_named(name) == Gpus && name != group.gpu_resource) return name;
  }
  return {};
}

bool names_host(const workload::Selector& selector) {
  return std::ranges::contains(selector, workload::host_label, &workload::Requirement::key);
}

bool names_hosts(const workload::Pod& pod) {
  return !pod.node_name.empty() || names_host(pod.node_selector) || std::ranges::any_of(pod.node_terms, names_host) ||
         std::ranges::any_of(pod.node_preferences, names_host, &workload::Preference::selector) ||
         std::ranges::any_of(pod.volumes,
                             [&](const workload::Volume& each) { return std::ranges::any_of(each.nodes, names_host); });
}

Match match(const workload::Pod& pod, const Group& group, const std::string& host) {
  using enum Obstacle::Kind;
  const auto taint = std::ranges::find_if(group.taints, [&](const workload::Taint& each) { return repels(each, pod); });
  Match found{.selected = admits_all(pod.node_selector, group, host) && admits_any(pod.node_terms, group, host),
              .tolerated = taint == group.taints.end() && !group.unreachable};
  if (!pod.node_name.empty() && pod.node_name != host) {
    found.obstacle = {Name};
  } else if (!found.selected) {
    found.obstacle = {Selector};
  } else if (taint != group.taints.end()) {
    found.obstacle = {Taint, static_cast<int>(taint - group.taints.begin())};
  } else if (!missing_device(pod, group).empty()) {
    found.obstacle = {Device};
  } else if (group.unreachable) {
    found.obstacle = {Unreachable};
  } else if (!std::ranges::all_of(pod.volumes,
                                  [&](const workload::Volume& each) { return admits_any(each.nodes, group, host); })) {
    found.obstacle = {VolumeZone};
  }
  for (const auto& [weight, selector] : pod.node_preferences)
    found.preference += admits_all(selector, group, host) ? weight : 0;
  for (const workload::Taint& each : group.taints)
    found.soft_taints += each.effect == "PreferNoSchedule" && !tolerates(pod, each) ? 1 : 0;
  return found;
}

}  // namespace azkctl::scheduler
