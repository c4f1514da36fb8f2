// The graph against the state: what `plan` prints and `apply` runs.
#pragma once

#include "engine/step_graph.h"

namespace azkctl::engine {

// The clusters that are changed together.
struct Wave {
  int number = 0;
  std::vector<std::string> owners;

  // Of the step that it waits for, if it has one.
  ResourceId barrier() const { return ResourceId("/waves/" + std::to_string(number)); }
};

struct Plan {
  StepGraph steps;
  std::vector<std::string> notes;  // What stays as it is, though a reader might expect otherwise.

  std::vector<std::string> warnings;  // What may go wrong, or hurt.

  // Whom each of the first so many notes and warnings is about: see `Remarking`.
  std::vector<std::string> note_owners;
  std::vector<std::string> warning_owners;

  std::vector<Wave> waves;  // In the order in which they run. Empty unless there are several.

  bool has(Action action) const;
  bool has_changes() const;
  bool has_drift() const;  // A change beyond sending secrets again.
};

// The notes and warnings that a plan gets while this lives are about one cluster.
class Remarking {
 public:
  Remarking(Plan& plan, std::string owner) : plan_(plan), owner_(std::move(owner)) { sign({}); }
  Remarking(const Remarking&) = delete;
  Remarking& operator=(const Remarking&) = delete;
  ~Remarking() { sign(owner_); }

 private:
  void sign(const std::string& owner) {
    plan_.note_owners.resize(plan_.notes.size(), owner);
    plan_.warning_owners.resize(plan_.warnings.size(), owner);
  }

  Plan& plan_;
  std::string owner_;
};

// One step for each resource of the graph, in its order.
void add_steps(Plan& plan, const Graph& graph, const State& state);
Plan make_plan(const Graph& graph, const State& state);

// Why this live resource may not be written as ours; empty if it may.
std::string ownership_conflict(const Resource& resource, const Json& live, const State& state);

// The state without what is being deleted and what lies within that.
State surviving(const State& state);

}  // namespace azkctl::engine
