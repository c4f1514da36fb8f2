// Address arithmetic that the offline and the live rules share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rules/review.h"

namespace azkctl::rules {

inline constexpr auto pods_path = "spec.network.podCidr";
inline constexpr auto services_path = "spec.network.serviceCidr";
inline constexpr auto vnet_range_path = "spec.network.vnet.cidr";

// A range that is used only inside the cluster: the pod or the service range, written or by default.
struct InnerRange {
  core::Cidr cidr;
  std::string path;
  std::string label;  // As "the default service range 10.0.0.0/16".
};

// Those that the cluster has and that are sound.
std::vector<InnerRange> inner_ranges(const Review& review);

// Azure keeps five addresses of every subnet.
inline std::int64_t usable_addresses(core::Cidr subnet) {
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(subnet.size()) - 5);
}

// The longest prefix whose range has this many addresses.
int prefix_holding(std::int64_t addresses);

// In one of the private ranges of RFC 1918.
bool is_private(core::Cidr range);

// A range that AKS keeps for itself and that this one overlaps.
std::optional<core::Cidr> reserved_overlap(core::Cidr range);

// Moves the pod or the service range to free private space. A written dnsServiceIP goes with its range.
Remedy move_range(Review& review, const KnownVnet& vnet, const std::string& path, int prefix);

// Moves a new subnet to free space in its VNet.
Remedy move_subnet(Review& review, const KnownVnet& vnet, const KnownSubnet& subnet, int prefix);

// "the subnet nodes (10.0.0.0/24)", with its cluster if that is another.
std::string describe(const Review& review, const KnownSubnet& subnet);

// The room in one subnet.
struct SubnetRoom {
  std::string name;
  std::string path;
  std::string label;  // As "10.0.0.0/24 has 251".
  std::int64_t room = 0;
  std::optional<KnownSubnet> movable;
};

// Reports the first of creation, full size and upgrade for which the subnet is too small. What live nodes
// hold is not counted again.
void check_subnet_room(Review& review, const SubnetRoom& subnet, const LiveCluster& live = {});

// Whether the file's own subnets hold the old and the new nodes of the pools that are renewed.
void check_room_for_overlaps(Review& review, const LiveCluster& live);

// The name of the subnet that the machines are in.
std::string_view subnet_of(const Review& review, const Machines& machines);

}  // namespace azkctl::rules
