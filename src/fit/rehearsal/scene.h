// A cluster as a rehearsal finds it: its nodes, the pods on them, and their disruption budgets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fit/placement/fit.h"

namespace azkctl::rehearsal {

// A replacement pod gets the health of the pod that it replaces.
enum class Health {
  Ready,
  Starting,  // Or Pending, or on a node that is down. It will be ready once it has a node.
  Unready,   // It runs.
  CannotStart
};

inline constexpr int no_node = -1;

struct Pod {
  int workload = 0;
  int node = no_node;
  Health health = Health::Ready;
  std::optional<int> previous;   // In a StatefulSet, the pod that must be ready before this one is made.
  std::optional<int> successor;  // The workload of the newer pods, while its Deployment's rollout waits for a place.
  bool is_pinned = false;        // It has an annotation against eviction, and never ends.
  bool preempts = true;
  std::optional<std::string> disk_zone;  // Of the disks that its workload does not name.
};

// Nodes that differ only in their names.
struct NodeType {
  int pool = 0;
  scheduler::Group group;
  std::vector<std::string> labels_by_hand;  // A fresh node lacks them.
};

struct Node {
  std::string name;
  int type = 0;
};

struct Pool {
  std::string name;
  std::vector<int> fresh_types;      // One for each zone.
  std::optional<int> temporary_for;  // Of a temporary pool.
  bool is_in_file = false;
  bool autoscales = false;
  bool takes_surge = false;
};

struct Budget {
  workload::Budget rule;
  std::int64_t expected = 0;    // The pods that it counts on, where some of them are missing.
  bool evicts_unready = false;  // unhealthyPodEvictionPolicy: AlwaysAllow.
  bool is_broken = false;       // Kubernetes cannot tell how many pods it counts on, and so allows no eviction.
};

// Its parts refer to each other by their places in these lists.
struct Scene {
  // One object's pods may differ, as a StatefulSet's do in their claims. Then several have its kind and name.
  std::vector<workload::Workload> workloads;
  std::vector<Pod> pods;
  std::vector<Budget> budgets;
  std::vector<Pool> pools;
  std::vector<NodeType> types;
  std::vector<Node> nodes;
  bool provisions_nodes = false;  // By node auto-provisioning.

  bool may_provision_for(const workload::Pod& pod) const;
  std::optional<int> find_pool(std::string_view name) const;
  int add_pool(const std::string& name);  // Unless it is there.
  bool has_budget(const workload::Pod& pod) const;
};

// With the pods where `fit` has put them.
Scene scene_of(const placement::Fit& fit);

inline workload::Taint cordon_taint() { return {"node.kubernetes.io/unschedulable", "", "NoSchedule"}; }

// Whether a node's label of this key holds the name of its pool.
bool is_pool_label(std::string_view key);

// Whether a label of this key depends on the node's size, disk or priority.
bool describes_machine(std::string_view key);

// Whether a rehearsal needs a node's label of this key, though no pod looks at it.
bool is_needed_label(std::string_view key);

}  // namespace azkctl::rehearsal
