// The Azure resources of a cluster whose machines azkctl makes itself. A group of them is a scale set with a model, or
// a set with a NIC and a VM for each machine.
#pragma once

#include <vector>

#include "blueprint/blueprint.h"
#include "blueprint/machines/machine_group.h"
#include "blueprint/site.h"

namespace azkctl::blueprint {

// The group's set comes first, if it has one.
Result<engine::Graph> machines(const Site& site, const MachineGroup& group, const Inputs& inputs);

// Below /properties on a VM, and below /properties/virtualMachineProfile on a scale set. Its identity is there too.
std::vector<engine::Field> machine_profile(const Site& site, const MachineGroup& group, const Inputs& inputs);

// The fields of a NIC whose own properties lie at `properties`.
std::vector<engine::Field> nic_profile(const Site& site, const MachineGroup& group, const Inputs& inputs,
                                       const std::string& properties);

// What the fields of both refer to.
std::vector<ResourceId> profile_needs(const Site& site, const MachineGroup& group);

// All but its group and its network.
Result<engine::Graph> self_managed(const Site& site, const Inputs& inputs);

}  // namespace azkctl::blueprint
