// Who may reach an AKS cluster's API. Its nodes come from their egress addresses, of which AKS admits only those of its
// own load balancer unasked: learn.microsoft.com/azure/aks/api-server-authorized-ip-ranges.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/site.h"

namespace azkctl::blueprint {

// The file's ranges, and with them the addresses of the subnets' NAT gateways.
void declare_authorized_ranges(engine::Resource& cluster, const Site& site, const Inputs& inputs);

// Of a range, or of a single address.
Result<core::Cidr> range_in(const Json& value);

// The live ranges without those that stand for the addresses of azkctl's own gateway, unless no other would be left.
Json ranges_without_gateway(const Site& site, const Json& live_cluster, const engine::State& state);

}  // namespace azkctl::blueprint
