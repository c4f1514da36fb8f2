// Adding machines to a group in the middle of a run, on every kind of compute.
#pragma once

#include <functional>

#include "planes/machines/live_machines.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// The group's resources, as if the file gave it this count.
Result<engine::Graph> graph_at(const SelfManaged& cluster, blueprint::MachineGroup group, int count);

// Makes machines until it has so many, and joins them. Those that exist are not written.
Result<> grow(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group, int count);

// All of the set's, once none is being deleted.
Result<std::vector<Machine>> settled_machines(const Work& work, const ResourceId& set);

// Until each has a Node that works, with the pool's labels and taints.
Result<> await_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                        const std::function<bool(const Machine&)>& is_awaited);

}  // namespace azkctl::planes
