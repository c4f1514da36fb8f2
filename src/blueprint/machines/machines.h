// A group of machines as Azure resources: a scale set with a model, or a set with a NIC and a VM for each machine.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/machines/machine_group.h"

namespace azkctl::blueprint {

// The group's set comes first, if it has one.
Result<engine::Graph> machines(const Site& site, const MachineGroup& group, const Inputs& inputs);

}  // namespace azkctl::blueprint
