// Taking machines away, drained first.
#pragma once

#include "planes/machines/live_machines.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// First those that an earlier run began to drain, then those that do no work, then the newest.
void sort_by_dispensability(std::vector<Machine>& machines, const std::vector<kube::Node>& nodes);

// With their Nodes and NICs. Control planes go one at a time, and leave etcd first.
Result<> remove_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                         const std::vector<Machine>& machines);

// Removes those beyond the count, once the others work.
Result<> shrink_group(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group, int count);

// Those that `shrink_group` would remove, as the plan sees them. It refers to `group`.
NodePick surplus_of(const Job& job, const blueprint::MachineGroup& group, int count);

// Deletes the pool's set, and whatever is in it, in the same way.
Result<> remove_set(const Work& work, ClusterApi& api, const blueprint::Site& site, const std::string& pool,
                    const ResourceId& set);

}  // namespace azkctl::planes
