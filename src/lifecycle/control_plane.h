// Bringing up a self-managed control plane: its first machine, the way in, and then the others.
#pragma once

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// Once this step is done, Kubernetes answers.
ResourceId sign_in_id(const blueprint::Site& site);

// Once this one is, its membership no longer changes.
ResourceId control_plane_id(const SelfManaged& cluster);

void add_control_plane(Job& job, const SharedCluster& cluster);

}  // namespace azkctl::lifecycle
