// The pods that a set of Kubernetes objects would bring about.
#pragma once

#include <optional>
#include <span>

#include "fit/workload/document.h"
#include "fit/workload/node_pools.h"
#include "fit/workload/platform.h"

namespace azkctl::workload {

// Where an object was written.
struct Origin {
  std::string file;
  core::Position position;
};

struct Range {
  int min = 1;
  int max = 1;
};

// Pods that are all alike.
struct Workload {
  std::string kind;
  std::string name;
  Origin origin;
  int replicas = 1;            // Within `range`. Not used for a DaemonSet.
  std::optional<Range> range;  // Its autoscaler's.
  bool ordered = false;        // A pod is made only once the one before it runs.
  bool system = false;         // It comes with the cluster.
  Pod pod;
  bool on_each_node = false;  // It is a custom object, of which its operator makes a DaemonSet.

  // Of a StatefulSet: where the disks of its first pods already lie.
  std::vector<std::string> disk_zones;

  bool is_daemon() const { return on_each_node || kind == "DaemonSet"; }
  bool is_bare() const { return kind == "Pod"; }  // Nothing makes it again.
  bool is_batch() const { return kind.ends_with("Job"); }
};

// As "Deployment shop/web".
std::string format_as(const Workload& workload);

// A number of pods, or a percentage of them.
struct Share {
  int amount = 0;
  bool percent = false;

  std::int64_t of(std::int64_t pods) const { return percent ? ((pods * amount) + 99) / 100 : amount; }
};

// A PodDisruptionBudget.
struct Budget {
  std::string name;
  Origin origin;
  PodTerm pods;
  std::optional<Share> min_available;
  std::optional<Share> max_unavailable;

  // How many must stay ready, of the pods that it counts on.
  std::int64_t kept_of(std::int64_t expected) const {
    return max_unavailable ? std::max(expected - max_unavailable->of(expected), 0L)
                           : min_available.value_or(Share()).of(expected);
  }
};

struct Inventory {
  std::vector<Workload> workloads;
  std::vector<Budget> budgets;
  std::vector<core::Diagnostic> diagnostics;  // With an error among them, the other members are not valid.
  std::vector<std::string> uncounted;         // Objects that may make further pods, as "HelmRelease shop/web".
  std::vector<NodePool> node_pools;           // Karpenter's, where that runs.
};

Inventory take_inventory(std::span<const Document> documents, const Platform& platform);

// The scheduler's own constraints, for a pod that has none: its siblings are spread over nodes and zones.
std::vector<Spread> default_spreads(const Selector& siblings);

}  // namespace azkctl::workload
