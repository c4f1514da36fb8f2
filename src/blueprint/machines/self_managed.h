// The resources of a cluster whose machines azkctl makes itself: one with kubeadm's control plane, or a tenant.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/site.h"

namespace azkctl::blueprint {

// All but its group and its network.
Result<engine::Graph> self_managed(const Site& site, const Inputs& inputs);

}  // namespace azkctl::blueprint
