// AKS takes one minor at a time, so a longer jump gets a stage for each minor between: the control plane, then the
// pools.
#pragma once

#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// Also refuses what would leave a pool ahead of the control plane, or too far behind it.
void add_aks_upgrade(Job& job, const blueprint::Site& site);

}  // namespace azkctl::lifecycle
