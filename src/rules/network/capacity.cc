// Rules for whether the subnets and the pod range have addresses enough.
#include <fmt/format.h>

#include "config/defaults.h"
#include "rules/network/addresses.h"

namespace azkctl::rules {
namespace {

bool pods_use_subnet(const Review& review) {
  const auto may_have_own = [&](const Machines& each) { return review.cluster.source.is_broken(each.at("podSubnet")); };
  return config::plugin(review.cluster) == config::Plugin::Azure && !config::has_pod_subnets(review.cluster) &&
         std::ranges::none_of(review.machines, may_have_own);
}

// A private API takes an address in the control plane's subnet.
bool holds_api_address(const Review& review, std::string_view subnet) {
  return review.cluster.control_plane.is_private.value_or(false) && review.cluster.plane != config::Plane::Hosted &&
         !review.machines.empty() && subnet_of(review, review.machines.front()) == subnet;
}

std::int64_t addresses_of_each(const Review& review, const std::string& subnet, const LivePool& pool) {
  if (!pool.subnet.empty() && !core::equals_ignoring_case(pool.subnet, subnet)) return 0;
  return pods_use_subnet(review) ? pool.max_pods + 1 : 1;
}

void check_pod_range(Review& review, const InnerRange& pods) {
  const config::Plugin plugin = config::plugin(review.cluster);
  if (plugin != config::Plugin::AzureOverlay && plugin != config::Plugin::Kubenet) return;
  Demand nodes;
  for (const Machines& each : review.machines) {
    if (review.has_sound_count(each)) nodes.add(each);
  }
  const auto room = static_cast<std::int64_t>(pods.cidr.size() / 256);
  if (nodes.in_upgrade <= room) return;
  // Only the overlay is known to be refused for a maximum that it has not reached.
  const bool refused = (plugin == config::Plugin::Kubenet ? nodes.at_creation : nodes.at_maximum) > room;
  const KnownVnet& vnet = review.context.neighbours.vnet_of(review.cluster);
  review.add(refused ? "pod-range-size" : "pod-range-headroom", pods_path,
             fmt::format("{} has a /24 for {}, and the pools reach {}, or {} in an upgrade", pods.label,
                         core::counted(room, "node"), nodes.at_maximum, nodes.in_upgrade),
             {move_range(review, vnet, pods_path, prefix_holding(nodes.in_upgrade * 256))});
}

}  // namespace

void check_subnet_room(Review& review, const SubnetRoom& subnet, const LiveCluster& live) {
  const std::string_view name = review.cluster.network.subnets.empty() ? "" : std::string_view(subnet.name);
  const std::int64_t fixed = !live.exists && holds_api_address(review, name) ? 1 : 0;
  Demand need{fixed, fixed, fixed};
  std::vector<std::string> sums;
  for (const Machines& each : review.machines) {
    const bool is_here = name.empty() || subnet_of(review, each) == name;
    if (!is_here || !review.is_sound(each, {"count", "autoscale", "maxPods", "subnet"})) continue;
    const auto pool = live.pools.find(each.name);
    const bool keeps_its_pods = pool != live.pools.end() && (each.pool == nullptr || !each.pool->max_pods);
    const int pods = keeps_its_pods ? pool->second.max_pods : each.max_pods;
    const int per_node = pods_use_subnet(review) ? pods + 1 : 1;
    need.add(added_demand(live, each, per_node, std::bind_front(addresses_of_each, std::cref(review), subnet.name)));
    if (const auto overlap = live.overlaps.find(each.name); overlap != live.overlaps.end())
      sums.push_back(fmt::format("{} is renewed, with up to {} at once", each.name,
                                 core::counted(overlap->second.at_most, "node")));
    sums.push_back(fmt::format(
        "{}: {} at first, {} at most, {} for surge, {} each", each.name, core::counted(each.initial, "node"), each.most,
        each.surge(), per_node == 1 ? "1 address" : fmt::format("{} pods + 1 = {} addresses", pods, per_node)));
  }
  if (need.in_upgrade <= subnet.room) return;
  if (fixed > 0) sums.emplace_back("the private API: 1 address");

  const KnownVnet& vnet = review.context.neighbours.vnet_of(review.cluster);
  const int prefix = prefix_holding(need.in_upgrade + 5);
  const auto report = [&](std::string_view rule, std::int64_t addresses, std::string_view when) {
    review.add(rule, subnet.path,
               fmt::format("the subnet {} needs {} {}addresses {}, and {}", subnet.name, addresses,
                           live.exists ? "more " : "", when, subnet.label),
               {subnet.movable ? move_subnet(review, vnet, *subnet.movable, prefix) : advise("choose a larger subnet"),
                pods_use_subnet(review) ? advise("lower maxPods, or choose plugin: AzureOverlay") : Remedy{}},
               core::join(sums, "; "));
  };
  if (need.at_creation > subnet.room) {
    report("subnet-size", need.at_creation, "for its nodes");
  } else if (need.at_maximum > subnet.room) {
    report("subnet-size-at-maximum", need.at_maximum, "with every pool at its maximum");
  } else {
    report("subnet-size-in-upgrade", need.in_upgrade, "for an upgrade");
  }
}

void check_room_for_overlaps(Review& review, const LiveCluster& live) {
  if (live.overlaps.empty() || review.cluster.network.vnet.value_or(config::Vnet()).existing) return;
  for (const KnownSubnet& subnet : new_subnets(review.cluster)) {
    std::int64_t left = usable_addresses(subnet.cidr);
    for (const auto& [name, pool] : live.pools) left -= pool.nodes * addresses_of_each(review, subnet.name, pool);
    const std::string path = subnet.path.empty() ? "spec.network.subnets" : subnet.path;
    check_subnet_room(review, {subnet.name, path, fmt::format("{} has {} free", subnet.cidr, left), left}, live);
  }
}

void check_capacity(Review& review) {
  if (!review.is_sound("spec.network.plugin")) return;
  for (const KnownSubnet& subnet : new_subnets(review.cluster)) {
    const std::string path = subnet.path.empty() ? "spec.network.subnets" : subnet.path;
    if (!review.is_sound(path)) continue;
    const std::int64_t room = usable_addresses(subnet.cidr);
    check_subnet_room(review, {subnet.name, path, fmt::format("{} has {}", subnet.cidr, room), room, subnet});
  }
  for (const InnerRange& range : inner_ranges(review)) {
    if (range.path == pods_path) check_pod_range(review, range);
  }
}

}  // namespace azkctl::rules
