// Who may reach a self-managed cluster's machines.
//
// Each kind of machine has a security group on its NICs. So control planes, workers and the bastion keep rules of their
// own though they share a subnet, and an existing subnet is never written.
#pragma once

#include "blueprint/machines/machine_group.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

ResourceId security_group_of(const Site& site, MachineRole duty);

engine::Resource security_group(const Site& site, MachineRole duty);

}  // namespace azkctl::blueprint
