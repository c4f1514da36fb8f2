// The steps of Microsoft.Network's types, and the addresses that they hand out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/core/cidr.h"
#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> check_virtual_network(const Subscription& subscription, const std::string& id);
Answer<> shape_subnet(Subscription& subscription, const Draft& draft);
Answer<> shape_public_address(Subscription& subscription, const Draft& draft);
Answer<> check_nat_gateway(const Subscription& subscription, const std::string& id);

// Refuses a public address that anything but this frontend, IP configuration or NAT gateway holds.
Answer<> check_sole_holder(const Store& store, const std::string& address, const std::string& holder);

// These add the references that lead back to a resource's users.
void show_subnet(const Subscription& subscription, Json& subnet);
void show_subnets_served(const Subscription& subscription, Json& resource);
void show_security_group(const Subscription& subscription, Json& group);
void show_public_address(const Subscription& subscription, Json& address);

// {virtual network}/usages.
Answer<Reply> list_subnet_usages(Subscription& subscription, const Call& call);

// A subnet's ranges of both families, from whichever of its two fields has them.
Json prefixes_of(const Json& subnet);

// An IPv4 range, which may have bits set beyond its prefix, or a single address. Nothing for any other text.
std::optional<core::Cidr> parse_address_or_range(std::string_view text);

// A subnet's first IPv4 range.
std::optional<core::Cidr> range_of(const Json& subnet);

// Azure keeps five addresses of each subnet for itself.
std::int64_t usable_addresses(const Json& subnet);

// How many of them one user of the subnet holds.
std::int64_t addresses_held(const Json& user);

}  // namespace azkctl::local::azure
