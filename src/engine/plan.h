// The graph against the state: what `plan` prints and `apply` runs.
#pragma once

#include <span>

#include "engine/step_graph.h"

namespace azkctl::engine {

// The clusters that are changed together.
struct Wave {
  int number = 0;
  std::vector<std::string> owners;

  // Of the step that it waits for, if it has one.
  ResourceId barrier() const { return ResourceId("/waves/" + std::to_string(number)); }
};

// A plan's notes, or its warnings, each with the cluster that it is about.
class Remarks {
 public:
  struct Remark {
    std::string text;
    std::string owner;  // Empty if it is about no single cluster.

    bool operator==(const Remark&) const = default;
  };

  void add(std::string text) { remarks_.push_back({std::move(text), owner_}); }
  void add_once(std::string text);  // Unless the same cluster has it already.
  void add_all(std::span<const std::string> texts);

  const std::vector<Remark>& all() const { return remarks_; }
  std::vector<std::string> texts() const;

 private:
  friend class ClusterScope;

  std::vector<Remark> remarks_;
  std::string owner_;
};

struct Plan {
  StepGraph steps;
  Remarks notes;     // What stays as it is, though a reader might expect otherwise.
  Remarks warnings;  // What may go wrong, or hurt.

  std::vector<Wave> waves;  // In the order in which they run. Empty unless there are several.

  bool has(Action action) const;
  bool has_changes() const;
  bool has_drift() const;  // A change beyond sending secrets again.
};

// The notes and warnings that a plan gets while this lives are about one cluster.
class ClusterScope {
 public:
  ClusterScope(Plan& plan, std::string owner) : plan_(plan), outer_(plan.notes.owner_) { set(std::move(owner)); }
  ClusterScope(const ClusterScope&) = delete;
  ClusterScope& operator=(const ClusterScope&) = delete;
  ~ClusterScope() { set(std::move(outer_)); }

 private:
  void set(std::string owner) {
    plan_.notes.owner_ = owner;
    plan_.warnings.owner_ = std::move(owner);
  }

  Plan& plan_;
  std::string outer_;
};

// One step for each resource of the graph, in its order.
void add_steps(Plan& plan, const Graph& graph, const State& state);
Plan make_plan(const Graph& graph, const State& state);

// Why this live resource may not be written as ours; empty if it may.
std::string ownership_conflict(const Resource& resource, const Json& live, const State& state);

// The state without what is being deleted and what lies within that.
State surviving(const State& state);

}  // namespace azkctl::engine
