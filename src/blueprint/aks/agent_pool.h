// AKS node pools.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/site.h"

namespace azkctl::blueprint {

// In the file's order.
Result<engine::Graph> agent_pools(const Site& site, const Inputs& inputs);

}  // namespace azkctl::blueprint
