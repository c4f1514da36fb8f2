// The VNet, its subnets and their NAT gateway.
#pragma once

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

inline constexpr auto gateway_pointer = "/properties/natGateway";  // In a subnet.

// Empty when AKS manages the network.
engine::Graph network(const Site& site);

// Of the NAT gateway that azkctl makes, and its addresses and prefixes. There are none if it makes none.
ResourceId gateway_id(const Site& site);
std::vector<ResourceId> gateway_addresses(const Site& site);

// Stands for the value of a public address or a prefix.
engine::Reference address_reference(const ResourceId& address);

}  // namespace azkctl::blueprint
