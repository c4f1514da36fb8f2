// A rollout is AKS's work on the nodes of one pool: reimaging them, and taking away those beyond the count. This is
// Azure's record of it. Where Kubernetes runs, local/kubernetes/rollouts.h does the work and reports back.
// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
//
// A pool has the record until all is done, so the next write resumes a rollout that has failed. Its keys:
//   outdated   the instances that are still to be reimaged
//   extra      the instances beyond the count: surge nodes, and those that a lower count takes away
//   running    false once it has stopped
//   error      why it has failed, until its operation has reported that
//   atOnce     how many nodes are drained together
//   drainMs    the drain timeout, and `soakMs` the pause after a drain, at the cloud's pace
//   force      budgets are ignored
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "local/azure/types.h"

namespace azkctl::local::azure {

inline constexpr auto rollout_pointer = "/private/rollout";

// Of a stored pool. They take quota and addresses as the others do.
std::int64_t extra_machines(const Json& pool);

// After a write of a pool, or of a cluster: starts what the change needs, or resumes what has stopped.
Answer<> roll_out_pool_change(Subscription& subscription, const Draft& draft);
Answer<> roll_out_cluster_change(Subscription& subscription, const Draft& draft);

Answer<> reimage_pool(Subscription& subscription, const std::string& pool_id);

// For an operation on a pool or a cluster. The first says whether it must still wait for a rollout. The second closes
// its rollouts, and returns the failure of one, if any.
bool awaits_rollouts(const Subscription& subscription, const ResourceId& target);
std::optional<Refusal> conclude_rollouts(Subscription& subscription, const ResourceId& target, bool has_failed);

// For a change that leaves no old node.
void forget_rollouts(Store& store, const ResourceId& target);

// The reports. An instance is done once it is reimaged or, if it is an extra one, deleted.
void note_instance_done(Store& store, const std::string& pool_id, int instance);
void note_rollout_end(Store& store, const std::string& pool_id, const Result<>& outcome);

}  // namespace azkctl::local::azure
