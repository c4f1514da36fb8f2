// Replacing a self-managed pool whose set cannot take the change, by way of a temporary pool.
#pragma once

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// If the group needs that, the set's own step becomes the replacement, after `after`, and its other steps do nothing.
Result<> add_set_replacement(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             const std::vector<ResourceId>& after);

}  // namespace azkctl::lifecycle
