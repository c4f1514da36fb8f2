// Waiting until a self-managed cluster's machines are nodes that work.
#pragma once

#include <string>
#include <vector>

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// The step `readiness_id`, for every group.
void add_machine_readiness(Job& job, const SharedCluster& cluster, std::vector<ResourceId> after);

// Until the control planes are Ready and the cloud controller runs, which shows that it and Calico work.
Result<> await_foundation(const Work& work, const SelfManaged& cluster, bool has_cloud_controller);

}  // namespace azkctl::lifecycle
