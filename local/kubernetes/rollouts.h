// Does the work of AKS's rollouts, which local/azure/aks/rollout.h records. Once the surge nodes are Ready, the old
// nodes are drained and reimaged a batch at a time. Then the nodes beyond the count are drained and deleted.
// https://learn.microsoft.com/azure/aks/upgrade-conceptual
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "local/kubernetes/drain.h"

namespace azkctl::local::kubernetes {

// Of one pool. Azure knows what is left to do, so after a restart a new one goes on where the last has stopped.
class Rollout {
 public:
  // `pool` is its profile in the site's cluster. Returns whether the rollout has ended.
  Result<bool> step(Site& site, const Json& pool);

 private:
  struct NodeWork {
    int instance = 0;
    bool is_extra = false;
    Drain drain;
    std::optional<core::Time> emptied;
  };

  Result<bool> may_go_on(const Site& site, const Json& pool);
  std::vector<int> next_batch(const Json& pool) const;
  Result<> begin_batch(const Site& site, const Json& pool, const std::vector<int>& instances);
  Result<bool> advance(Site& site, const Json& pool, NodeWork& work);
  Result<> handle_blocked_drain(const Site& site, const Json& pool, const NodeWork& work);

  core::Time due_;
  std::optional<core::Time> waiting_since_;  // For new nodes.
  bool nodes_were_ready_ = false;
  std::vector<NodeWork> batch_;
  std::set<int> blocked_;
  std::ptrdiff_t quarantined_ = 0;
  bool has_stopped_ = false;  // No further node is reimaged.
  Result<> outcome_;
};

class Rollouts {
 public:
  // Takes each running rollout a little further. The pools go side by side.
  Result<> step(Site& site);

  bool is_busy() const { return !by_pool_.empty(); }

 private:
  std::map<std::string, Rollout> by_pool_;
};

}  // namespace azkctl::local::kubernetes
