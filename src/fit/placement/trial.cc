#include "fit/placement/trial.h"

#include <algorithm>

namespace azkctl::placement {
namespace {

void add_batches(Outcome& outcome, int workload, int pods) {
  std::map<std::string, int> by_zone;
  for (const std::string& zone : outcome.workload(workload).disk_zones | std::views::take(pods)) ++by_zone[zone];
  for (const auto& [zone, count] : by_zone) {
    outcome.waiting.push_back({workload, count, zone});
    pods -= count;
  }
  outcome.waiting.push_back({workload, pods});
}

}  // namespace

Layout layout_for(const Trial& trial) {
  Layout layout = lay_out(*trial.cluster, *trial.catalog, trial.estimate);
  for (const Provision& each : trial.provisions)
    add_provision(*trial.cluster, each, *trial.catalog, trial.estimate, layout);
  for (const Pool& pool : layout.pools) {
    const auto asks = [&](const workload::Workload& each) {
      return each.pod.requests.contains(pool.partition_resource);
    };
    if (pool.partition_resource.empty() || pool.has_strategy || std::ranges::none_of(trial.roster->workloads, asks))
      continue;
    for (const int group : pool.groups()) layout.groups[group].gpu_resource = pool.partition_resource;
  }
  return layout;
}

Outcome play(const Trial& trial) {
  Outcome outcome(layout_for(trial), *trial.roster);
  if (trial.traced) outcome.trace.emplace();
  for (const Pool& pool : outcome.layout.pools) {
    for (int index = 0; index < pool.initial; ++index)
      outcome.board.add_node(pool.first_group + (index % pool.group_count), node_name(pool, index));
  }
  outcome.initial_nodes = static_cast<int>(outcome.board.nodes().size());
  DaemonStarter starter(outcome);
  for (int node = 0; node < outcome.initial_nodes; ++node) starter.start_on(node);

  for (int number = 0; const workload::Workload& each : trial.roster->workloads) {
    if (!each.is_daemon()) add_batches(outcome, number, trial.peak && each.range ? each.range->max : each.replicas);
    ++number;
  }
  schedule(outcome);
  autoscale(outcome, trial.least_priority);
  if (trial.losses.empty()) return outcome;

  Outcome after = after_loss(outcome, trial.losses);
  autoscale(after, trial.least_priority);
  return after;
}

Outcome play_without_losses(Trial trial) {
  trial.losses = {};
  return play(trial);
}

std::int64_t effort_of(const Outcome& outcome) {
  constexpr std::int64_t nodes_seen_for_one_pod = 100;
  const std::int64_t workloads = std::ssize(outcome.board.roster().workloads);
  std::int64_t effort = (std::ssize(outcome.board.nodes()) * workloads / nodes_seen_for_one_pod) +
                        (std::ssize(outcome.board.groups()) * (workloads + 20));
  for (const scheduler::Node& node : outcome.board.nodes()) effort += node.used[scheduler::Pods];
  return effort;
}

}  // namespace azkctl::placement
