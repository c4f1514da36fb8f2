// What a plan can tell beforehand of the pods that it will move.
#pragma once

#include "catalog/catalog.h"
#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// Warns of budgets that allow no eviction, of pods that select a pool that is to be replaced, and of workloads that
// `fit` cannot place on the result. It asks Kubernetes only if nodes are to be drained, and then also notes the
// lease, since such a plan must not run once another run has come between.
Result<> add_drain_warnings(Job& job, const Session& session, const blueprint::Site& site,
                            const catalog::Catalog& catalog);

}  // namespace azkctl::lifecycle
