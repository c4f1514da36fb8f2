// A network security group as nftables rules.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/core/cidr.h"
#include "base/core/json.h"

namespace azkctl::local::sandbox {

// Where Azure's health probes come from, and what the tag AzureLoadBalancer stands for.
inline constexpr core::Ipv4 probe_source{0xA83F'8110};  // 168.63.129.16

// The body of a chain that returns what the group allows in that direction, Inbound or Outbound, and drops the rest.
// `ranges` are the virtual network's. Only numbers get from the group into the text.
std::string security_chain(const Json& group, std::string_view direction, std::span<const core::Cidr> ranges);

// Matches a packet whose `field`, saddr or daddr, is on the internet.
std::string on_the_internet(std::string_view field, std::span<const core::Cidr> ranges);

}  // namespace azkctl::local::sandbox
