// Waiting until a self-managed cluster's machines are nodes that work.
#pragma once

#include <string>
#include <vector>

#include "lifecycle/live_machines.h"
#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// Until those that `choose` takes from `read_machines` work: all, or else an autoscaled pool's minimum.
Result<> await_group(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                     bool awaits_all, const std::function<std::vector<Machine>(const engine::State&)>& choose);

// The step `readiness_id`, for every group.
void add_machine_readiness(Job& job, const SharedCluster& cluster, std::vector<ResourceId> after);

// Until the control planes are Ready and the cloud controller runs, which shows that it and Calico work.
Result<> await_foundation(const Work& work, const SelfManaged& cluster, bool has_cloud_controller);

}  // namespace azkctl::lifecycle
