// A cluster with pods on it, and the steps that bring that about.
#pragma once

#include <map>
#include <set>

#include "fit/placement/layout.h"
#include "fit/scheduler/filter.h"

namespace azkctl::placement {

// Pods of one workload that have no node.
struct Batch {
  int workload = 0;
  std::int64_t pods = 0;
  std::optional<std::string> disk_zone;  // Where their disks already are.
};

// One attempt to schedule one of the user's pods.
struct Step {
  int workload = 0;
  std::vector<int> feasible;
  std::optional<int> node;
  std::optional<int> tied_to;  // The node that a DaemonSet made it for.
};

inline constexpr std::size_t most_steps = 1000;

// Where chance decides how the autoscaler adds nodes for one workload.
struct Chance {
  std::set<int> pools;        // Those that it could have grown.
  std::set<int> zonal_pools;  // Those that it grew, where a node in another zone would not have helped.
};

// The autoscaler adds no node for a pod of lower priority.
inline constexpr int least_priority_for_growth = -10;

struct Outcome {
  Outcome(Layout laid_out, const scheduler::Roster& roster);

  Layout layout;  // Its groups have moved to the board.
  scheduler::Board board;
  std::vector<int> daemons;                 // The DaemonSets, by falling priority.
  std::vector<scheduler::FreshNode> fresh;  // One for each group.

  std::vector<Batch> waiting;
  std::map<int, std::vector<int>> stranded;  // By DaemonSet: the nodes that have no room for its pod.
  std::map<int, Chance> chances;             // By workload.
  std::optional<std::vector<Step>> trace;    // The first `most_steps`.
  int initial_nodes = 0;                     // The others are the autoscaler's.

  // After a loss, by workload.
  std::vector<std::int64_t> survivors;
  std::vector<std::int64_t> never_remade;  // Pods without a controller.

  const workload::Workload& workload(int number) const { return board.roster().workloads[number]; }
  const Site& site_of(int node) const { return layout.sites[board.nodes()[node].group]; }
  int size_of(int group) const { return static_cast<int>(board.members(group).size()); }
  int size_of(const Pool& pool) const;

  // A fresh node of the pool, outside any lost zone if there is such a one.
  const scheduler::FreshNode& sample_of(const Pool& pool) const;

  bool has_provisions() const { return !layout.pools.empty() && layout.pools.back().provisioner; }

  // By workload.
  std::vector<std::int64_t> pending() const;
};

// Gives nodes their DaemonSet pods.
class DaemonStarter {
 public:
  explicit DaemonStarter(Outcome& outcome);
  void start_on(int node);

 private:
  Outcome& outcome_;
  std::vector<scheduler::Filter> filters_;
};

// Places what waits on the nodes that there are, by falling priority, until nothing more fits.
void schedule(Outcome& outcome);

// Places what waits, and adds nodes for it as the cluster autoscaler would.
void autoscale(Outcome& outcome, int least_priority);

}  // namespace azkctl::placement
