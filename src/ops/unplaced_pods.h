// The pods that no node can take, for `status`.
#pragma once

#include <string_view>

#include "planes/health.h"

namespace azkctl::ops {

// System workloads are judged by their ready pods and not by their Pending ones, since
// some charts ask for more pods than a small cluster holds.
inline bool is_judged_by_ready_pods(std::string_view namespace_name) {
  return namespace_name == "kube-system" || namespace_name == "calico-system";
}

struct Circumstances {
  core::Time now;
  bool is_being_changed = false;  // By a run that holds the lease.
  bool provisions_nodes = false;  // Beyond its pools.
};

// A line for each workload, with the scheduler's reason: a problem, or a note while a node may be on its way. `health`
// must have its pools. Only the pods without a node are read, a page at a time.
Result<> add_unplaced_pods(const kube::Client& client, const Circumstances& circumstances, planes::Health& health);

}  // namespace azkctl::ops
