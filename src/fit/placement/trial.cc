#include "fit/placement/trial.h"

namespace azkctl::placement {

Outcome play(const Trial& trial) {
  Outcome outcome(lay_out(*trial.cluster, *trial.catalog, trial.estimate), *trial.roster);
  if (trial.traced) outcome.trace.emplace();
  for (const Pool& pool : outcome.layout.pools) {
    for (int index = 0; index < pool.initial; ++index)
      outcome.board.add_node(pool.first_group + (index % pool.group_count), node_name(pool, index));
  }
  outcome.initial_nodes = static_cast<int>(outcome.board.nodes().size());
  DaemonStarter starter(outcome);
  for (int node = 0; node < outcome.initial_nodes; ++node) starter.start_on(node);

  for (int number = 0; const workload::Workload& each : trial.roster->workloads) {
    if (!each.is_daemon())
      outcome.waiting.push_back({number, trial.peak && each.range ? each.range->max : each.replicas});
    ++number;
  }
  schedule(outcome);
  autoscale(outcome, trial.least_priority);
  if (trial.losses.empty()) return outcome;

  Outcome after = after_loss(outcome, trial.losses);
  autoscale(after, trial.least_priority);
  return after;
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
