// What a peering needs beyond one request. It has two sides, and each follows what befalls the other.
#pragma once

#include "job/job.h"

namespace azkctl::resources {

// Refuses the peerings that Azure would, and warns of ranges that they would put out of reach.
void check_peerings(Job& job, const blueprint::Site& site);

// Makes anew a side that is disconnected, and syncs one whose far range has changed. Call it after `add_leftovers`.
void add_peering_repairs(Job& job, const blueprint::Site& site);

}  // namespace azkctl::resources
