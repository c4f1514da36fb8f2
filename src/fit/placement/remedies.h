// The smallest change to one pool that gives a pending pod a node.
#pragma once

#include "fit/placement/trial.h"

namespace azkctl::placement {

// For each pool of the file, the sizes that it could be given, cheapest first.
using OtherSizes = std::vector<std::vector<catalog::Listing>>;

// It has none for a cluster with node auto-provisioning, whose pools are not what gives a pod its node.
class Remedies {
 public:
  Remedies(const Trial& trial, const Outcome& outcome, const OtherSizes& sizes)
      : trial_(trial), outcome_(outcome), sizes_(sizes) {}

  // For a pod that is too large for a fresh node: "Standard_D4s_v5 fits". Empty if nothing does.
  std::string larger_node(int pool, int workload) const;

  // For a pod that needs GPUs where no pool has any: the cheapest size in the region that holds it.
  std::string gpu_pool(int workload) const;

  // For a pod that would fit a further node: "count: 5 places all pods". Each figure is tried out, so on a very large
  // cluster only the first workloads get one.
  std::string more_nodes(int pool, int workload);

 private:
  bool has_fixed_pools() const;

  // By workload, with that many nodes at most. Null when the effort is spent.
  const std::vector<std::int64_t>* pending_with(int pool, int nodes);

  const Trial& trial_;
  const Outcome& outcome_;
  const OtherSizes& sizes_;
  std::map<std::pair<int, int>, std::vector<std::int64_t>> tried_;
  std::int64_t effort_left_ = 1'000'000;
};

}  // namespace azkctl::placement
