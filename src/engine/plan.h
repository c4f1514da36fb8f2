// The graph against the state: what `plan` prints and `apply` runs.
#pragma once

#include "engine/step_graph.h"

namespace azkctl::engine {

struct Plan {
  StepGraph steps;
  std::vector<std::string> notes;  // What stays as it is, though a reader might expect otherwise.

  std::vector<std::string> warnings;  // What may go wrong, or hurt.

  bool has(Action action) const;
  bool has_changes() const;
  bool has_drift() const;  // A change beyond sending secrets again.
};

// One step for each resource of the graph, in its order.
Plan make_plan(const Graph& graph, const State& state);

// Why this live resource may not be written as ours; empty if it may.
std::string ownership_conflict(const Resource& resource, const Json& live, const State& state);

// The state without what is being deleted and what lies within that.
State surviving(const State& state);

}  // namespace azkctl::engine
