// A set of machines as a pool: shrinking it, and replacing one that cannot take a change.
#pragma once

#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// If the group needs that, the set's own step becomes the replacement, after `after`, and its other steps do nothing.
Result<> add_set_replacement(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             const StepIds& after);

// If the file lowers the capacity of its set.
void add_scale_in(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group);

}  // namespace azkctl::planes
