// A default never moves a live cluster, so a group's later machines have what the file leaves out from its present
// ones.
#pragma once

#include "blueprint/machines/machine_group.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// Fills in the group's part of `cluster`, which is a copy of the site's.
void inherit_from_machines(config::Cluster& cluster, const Site& site, const MachineGroup& group,
                           const engine::State& state);

}  // namespace azkctl::blueprint
