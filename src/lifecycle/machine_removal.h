// Taking machines away, drained first.
#pragma once

#include "lifecycle/live_machines.h"
#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// First those that an earlier run began to drain, then those that do no work, then the newest.
void sort_by_dispensability(std::vector<Machine>& machines, const std::vector<kube::Node>& nodes);

// With their Nodes and NICs. Control planes go one at a time, and leave etcd first.
Result<> remove_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                         const std::vector<Machine>& machines);

// Removes those beyond the count, once the others work.
Result<> shrink(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group, int count);

// Those that `shrink` would remove, as the plan sees them. It refers to `group`.
NodePick surplus_of(const Job& job, const blueprint::MachineGroup& group, int count);

// Left to a lower capacity, Azure would delete instances of its own choice with their pods still on them.
void add_scale_in(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group);

// With --infra-only it does just that, and the plan says so.
void warn_of_scale_in(Job& job, const blueprint::Site& site);

// For the step that deletes a worker's VM or a pool's set. It takes the Nodes along, and with a set the pool's tokens.
Task machine_deletion(std::shared_ptr<ClusterApi> api, std::string pool);

// Deletes the pool's set, and whatever is in it, in the same way.
Result<> remove_set(const Work& work, ClusterApi& api, const blueprint::Site& site, const std::string& pool,
                    const ResourceId& set);

}  // namespace azkctl::lifecycle
