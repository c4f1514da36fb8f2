// The graph against the state: what `plan` prints and `apply` runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/clock.h"
#include "engine/diff.h"
#include "engine/effect.h"
#include "engine/resource.h"

namespace azkctl::engine {

enum class Action {
  Keep,     // As it should be. It runs nothing, and only passes on its dependencies.
  Confirm,  // Changes nothing in the cloud, but runs: waiting for nodes, for one.
  Create,
  Update,
  Roll,     // An update after which the nodes are renewed, a few at a time.
  Replace,  // Another takes its place.
  Delete,
  Refuse,
  Unknown,  // Cannot be seen from here. It runs, and finds out.
};
std::string_view format_as(Action action);

struct Step {
  Action action = Action::Keep;
  Resource resource;  // As declared. Other steps name this one by `resource.id` in their `resource.after`.
  ResourceId id;      // The real id, where that is known by now.
  std::string reason;
  std::vector<FieldChange> fields;
  core::Duration usual{};  // How long it tends to take; zero if unknown.
  int nodes = 0;           // How many it drains.
  Effects effects;         // It can delete nothing else.

  bool only_resends = false;  // Nothing is known to differ, but it has secrets that cannot be compared.

  bool is_change() const { return action != Action::Keep && action != Action::Confirm; }
};

void refuse(Step& step, std::string reason);

struct Plan {
  std::vector<Step> steps;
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
