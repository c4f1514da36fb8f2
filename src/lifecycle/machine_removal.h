// Taking nodes away: drained first, and never by force.
#pragma once

#include <functional>

#include "kube/drain.h"
#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// Drains the nodes and then calls `remove`. If either fails, our cordons are lifted.
Result<> drain_then(const Work& work, ClusterApi& api, const kube::NodeChoice& chosen,
                    const std::function<Result<>()>& remove);

// Left to a lower capacity, Azure would delete instances of its own choice with their pods still on them.
void add_scale_in(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group);

// With --infra-only it does just that, and the plan says so.
void warn_of_scale_in(Job& job, const blueprint::Site& site);

// For the step that deletes a worker's VM or a pool's set. It takes the Nodes along, and with a set the pool's tokens.
Task machine_deletion(std::shared_ptr<ClusterApi> api, std::string pool);

}  // namespace azkctl::lifecycle
