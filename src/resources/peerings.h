// What a peering needs beyond one request. It has two sides, and a change to one side affects the other.
#pragma once

#include "job/job.h"

namespace azkctl::resources {

// Refuses the peerings that Azure would refuse, and warns of peered ranges that pods could not reach.
void check_peerings(Job& job, const blueprint::Site& site);

// Recreates a disconnected side, and syncs a side whose remote range has changed. Call it after `add_leftovers`.
void add_peering_repairs(Job& job, const blueprint::Site& site);

}  // namespace azkctl::resources
