// Giving a group of machines new ones in its own set, a few at a time: for a new version or size, for `roll`, and in
// place of dead ones. New ones are Ready before old ones are drained. A control plane also shrinks this way.
//
// The write that outdates a set's machines also tags it `azkctl-renew: COUNT`. Once its model is final, the tag becomes
// COUNT@TIME, and the machines that were made up to that time go. The time is Azure's, so no clock of ours matters.
#pragma once

#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// Adds the step, if the group needs it, and takes over from the group's own steps what they cannot do. Returns it, if
// any.
StepIds add_renewal(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group, StepIds after);

}  // namespace azkctl::planes
