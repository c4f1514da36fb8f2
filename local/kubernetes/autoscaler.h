// Stands in for AKS's cluster autoscaler. https://learn.microsoft.com/azure/aks/cluster-autoscaler-overview
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "local/kubernetes/site.h"

namespace azkctl::local::kubernetes {

// What one scan sees.
struct Scan {
  core::Time time;
  core::Document cluster;
  std::vector<core::Document> nodes;
  std::vector<core::Document> pods;
  std::vector<core::Document> daemon_sets;
};

struct Resize {
  std::string pool;
  std::int64_t count = 0;
  std::vector<core::Document> pods;  // Those that it is for.
};

// It grows the first pool that can take unschedulable pods. It takes away a pool's last node once that has held only
// DaemonSets' pods for ten minutes, and never moves a pod.
class Autoscaler {
 public:
  // Scans if it is time to, and acts.
  Result<> step(Site& site);

  std::optional<Resize> decide(const Scan& scan);

 private:
  struct NodeState {
    core::Time ready_since;
    core::Time needed_at;
    bool is_empty = true;
  };

  void observe(const Scan& scan);
  const NodeState* state_of(const Scan& scan, const Json& pool, std::int64_t index) const;
  std::optional<Resize> growth(const Scan& scan, const Json& pool, std::vector<core::Document>& waiting) const;

  core::Time due_;
  std::map<std::string, NodeState> ready_nodes_;
};

}  // namespace azkctl::local::kubernetes
