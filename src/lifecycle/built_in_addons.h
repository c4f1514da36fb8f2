// What makes a self-managed cluster work on Azure: the cloud controller, Calico, the disk driver and the autoscaler.
//
// A new node is tainted until the cloud's node manager has described it and Calico has made it Ready, and the cloud
// controller tolerates neither taint. So those two charts are installed without waiting, and awaited together.
#pragma once

#include <vector>

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// Returns the ids of the steps.
Result<std::vector<ResourceId>> add_built_in_addons(Job& job, const SharedCluster& cluster, const LocalFiles& files,
                                                    const ResourceId& after);

// Between two upgrades: for those that must not fall behind the control plane.
Result<> follow_minor(const Work& work, const SelfManaged& cluster, std::span<const helm::Release> releases);

}  // namespace azkctl::lifecycle
