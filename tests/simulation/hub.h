// A platform team's hub in a subscription of its own, as examples/baseline expects it.
#pragma once

#include "tests/simulation/world.h"

namespace azkctl::simulation {

inline const std::string hub_group = "/subscriptions/10ca1000-0000-4000-8000-0000000000f2/resourceGroups/hub";
inline const std::string hub_vnet = hub_group + "/providers/Microsoft.Network/virtualNetworks/hub";

void lay_hub(World& world);

// All resources in the hub's subscription, by id, without ETags.
Json hub_state(World& world);

}  // namespace azkctl::simulation
