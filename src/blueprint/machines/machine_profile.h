// What a VM and a scale set's model have in common: image, disks, account, first boot and Spot.
#pragma once

#include <vector>

#include "blueprint/blueprint.h"
#include "blueprint/machines/machine_group.h"

namespace azkctl::blueprint {

// Below /properties on a VM, and below /properties/virtualMachineProfile on a scale set. Its identity is there too.
std::vector<engine::Field> machine_profile(const Site& site, const MachineGroup& group, const Inputs& inputs);

// The fields of a NIC whose own properties lie at `properties`.
std::vector<engine::Field> nic_profile(const Site& site, const MachineGroup& group, const Inputs& inputs,
                                       const std::string& properties);

// What the fields of both refer to.
std::vector<ResourceId> profile_needs(const Site& site, const MachineGroup& group);

}  // namespace azkctl::blueprint
