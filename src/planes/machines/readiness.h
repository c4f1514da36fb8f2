// Waiting until a self-managed cluster's machines are nodes that work.
#pragma once

#include <string>
#include <vector>

#include "planes/machines/live_machines.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// Until those that `choose` takes from `read_machines` work: all, or else an autoscaled pool's minimum.
Result<> await_group(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                     bool awaits_all, const std::function<std::vector<Machine>(const engine::State&)>& choose);

// The step `readiness_id`, for every group.
void add_machine_readiness(Job& job, const SharedCluster& cluster);

// Until the control planes are Ready and the cloud controller runs, which shows that it and Calico work.
Result<> await_foundation(const Work& work, const SelfManaged& cluster, bool has_cloud_controller);

}  // namespace azkctl::planes
