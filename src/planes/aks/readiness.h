// Waiting until an AKS cluster's nodes are Ready.
#pragma once

#include "job/work.h"

namespace azkctl::planes {

// Lifts our cordons from one pool, and waits for all of its nodes.
Result<> await_agent_pool(const Work& work, ClusterApi& api, const ResourceId& pool);

// Waits for the nodes of all the cluster's pools in `state`, and gives its API time to come up.
Result<> await_agent_pools(const Work& work, ClusterApi& api, const ResourceId& cluster, const engine::State& state);

}  // namespace azkctl::planes
