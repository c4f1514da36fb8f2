// The load balancers of a self-managed cluster: one in front of its API, and one for egress with that outbound type.
#pragma once

#include <vector>

#include "blueprint/machines/machine_group.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// A tenant's first group is no control plane, and its API is behind its management cluster's.
engine::Graph load_balancers(const Site& site, const MachineGroup& first);

// Those that the group's machines are in.
std::vector<ResourceId> backend_pools(const Site& site, const MachineGroup& group);

// The public addresses of ours that the nodes' traffic leaves from.
std::vector<ResourceId> egress_addresses(const Site& site);

// The resource that has the API's address, and where in it.
engine::Reference api_address(const Site& site);

// The cloud controller's, for public Services.
ResourceId service_balancer(const Site& site);

}  // namespace azkctl::blueprint
