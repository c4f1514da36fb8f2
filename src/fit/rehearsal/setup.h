// What all plays of one rehearsal share: the scene, with every selector resolved.
#pragma once

#include "fit/rehearsal/move.h"

namespace azkctl::rehearsal {

// The object whose pods these are, such as a Deployment.
struct Owner {
  int workload = 0;  // The first of its own.
  int ready = 0;     // Before the change.
};

// It points into the scene.
struct Setup {
  Setup(const Scene& found, std::span<const Move> moves);

  const Scene& scene;
  scheduler::Roster roster;
  int lowest_priority = 0;

  std::vector<NodeType> types;          // The scene's, and those that its nodes become by a move of the kind Relabel.
  std::map<int, int> relabelled_types;  // From a type of the scene to the type that it becomes.

  // Two for each type: see `group_of`.
  std::vector<scheduler::Group> groups;
  std::vector<scheduler::FreshNode> fresh;

  std::vector<Owner> owners;
  std::vector<std::int64_t> kept;  // By budget: how many of its pods must stay ready.

  // By workload.
  std::vector<int> owner_of;
  std::vector<int> pod_counts;
  std::vector<std::vector<int>> budgets_of;

  static int group_of(int type, bool cordoned) { return (2 * type) + (cordoned ? 1 : 0); }
};

}  // namespace azkctl::rehearsal
