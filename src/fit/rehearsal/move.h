// What a change does to a cluster's nodes, as a list of moves.
#pragma once

#include "fit/rehearsal/scene.h"

namespace azkctl::rehearsal {

// How nodes are emptied.
struct Manner {
  bool drains = true;  // Otherwise they go all at once, with their pods on them.
  bool by_azure = false;
  bool heeds_budgets = true;
  bool heeds_pins = true;
  bool may_lose_bare_pods = false;  // The user has agreed to lose pods that have no controller.
};

// The labels and taints that a pool gives its nodes.
struct LabelsAndTaints {
  workload::Labels labels;
  std::vector<workload::Taint> taints;
};

struct Move {
  enum class Kind {
    Grow,     // To `count`. From then on, the autoscaler may take it to `most`.
    Relabel,  // Its nodes lose the labels and taints `before`, and get those `after`.
    Remove,   // Its nodes go, but for `count` of them.
    Upgrade,  // AKS's: surge nodes come, each node is drained and reimaged, and the surge nodes go again.
    Renew,    // New machines come and old ones go, a surge at a time, until it has `count` new ones.
    Restart   // Each node in turn is drained, and comes back as it was.
  };

  Kind kind = Kind::Grow;
  std::string pool;
  std::optional<std::vector<std::string>> nodes;  // By name, in the order of their going. None: all of the pool's.
  std::optional<int> count;
  int most = 0;
  std::string temporary_for;  // If a temporary pool grows.
  workload::Share surge;
  workload::Share unavailable;
  LabelsAndTaints before;
  LabelsAndTaints after;
  Manner manner;
  int step = 0;  // The caller's own number for it.

  bool removes_pool() const { return kind == Kind::Remove && !nodes && !count; }
};

using Moves = std::vector<Move>;

// A node's labels and taints, after a move of the kind Relabel.
LabelsAndTaints relabelled(LabelsAndTaints labelling, const Move& move);

LabelsAndTaints labelling_of(const config::NodePool& pool);
workload::Share share_of(const std::optional<config::Surge>& surge);

// What an upgrade over so many minors does to the cluster's pools, as they are.
Moves upgrade_of(const config::Cluster& cluster, int minors);

// Tells the scene what fresh nodes of each pool will be like: as the file says, and in all that it leaves open like
// the pool's present nodes. Returns the moves, after one that grows each pool for which they have none. The catalog
// must know every size.
Moves add_pools(Scene& scene, const config::Cluster& cluster, const catalog::Catalog& catalog, Moves moves);

}  // namespace azkctl::rehearsal
