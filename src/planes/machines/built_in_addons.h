// What makes a self-managed cluster work on Azure: the cloud controller, Calico, the disk driver and the autoscaler.
//
// A new node is tainted until the cloud's node manager has described it and Calico has made it Ready, and the cloud
// controller tolerates neither taint. So those two charts are installed without waiting, and awaited together.
#pragma once

#include <vector>

#include "incluster/local_files.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// Returns the ids of the steps.
Result<StepIds> add_built_in_addons(Job& job, const SharedCluster& cluster, const incluster::LocalFiles& files,
                                    const StepId& after);

// Between two upgrades: for those that must not fall behind the control plane.
Result<> follow_minor(const Work& work, const SelfManaged& cluster, std::span<const helm::Release> releases);

}  // namespace azkctl::planes
