// What a plan can tell beforehand of the pods that it will move.
#pragma once

#include "job/job.h"

namespace azkctl::pools {

// Warns of budgets that allow no eviction, of pods that select a pool that is to be replaced, and of workloads that
// `fit` cannot place on the result. It asks Kubernetes only if nodes are to be drained, and then also notes the
// lease, since such a plan must not run once another run has come between. `site` must have
// the count of every pool.
Result<> add_drain_warnings(Job& job, const blueprint::Site& site, ClusterApi& api, const catalog::Catalog& catalog);

}  // namespace azkctl::pools
