// Sending a failed cluster again, without repeating what made it fail.
#pragma once

#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// A failed cluster is sent with its pools, and the pools' own steps wait for it. If a pool was too large to allocate,
// that would fail for ever. So the planned changes of the pools go into that request too, and a User pool that is
// about to be deleted or replaced goes in empty. Call it once the cluster's steps are all in the plan.
void carry_pool_changes(Job& job, const ResourceId& cluster);

}  // namespace azkctl::lifecycle
