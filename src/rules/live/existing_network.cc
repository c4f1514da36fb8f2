// Live rules for a VNet that is someone else's.
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/defaults.h"
#include "rules/live/live_review.h"
#include "rules/network/addresses.h"

namespace azkctl::rules {
namespace {

constexpr auto vnet_name_path = "spec.network.vnet.name";

// With what Azure has, and what the file adds to it.
KnownVnet merged(const Review& review, const LiveVnet& live) {
  KnownVnet vnet;
  if (!live.ranges.empty()) vnet.cidr = live.ranges.front();
  for (const auto& [name, subnet] : live.subnets) {
    for (const core::Cidr range : subnet.ranges) vnet.add({.name = name, .cidr = range});
  }
  for (KnownSubnet& subnet : new_subnets(review.cluster)) vnet.add(std::move(subnet));
  return vnet;
}

bool leads_out(const Route& route) {
  return core::equals_ignoring_case(route.next_hop, "VirtualAppliance") ||
         core::equals_ignoring_case(route.next_hop, "VirtualNetworkGateway");
}

void check_new_subnet(Review& review, const LiveVnet& live, const KnownVnet& vnet, const KnownSubnet& subnet) {
  if (live.subnets.contains(subnet.name)) return;
  const KnownSubnet* first = vnet.overlapping(subnet.cidr);
  if (std::ranges::none_of(live.ranges, [&](core::Cidr range) { return range.contains(subnet.cidr); })) {
    review.add("subnet-outside-vnet", subnet.path,
               fmt::format("{} lies outside the {} of {}", describe(review, subnet), fmt::join(live.ranges, " and "),
                           live.name),
               {move_subnet(review, vnet, subnet, subnet.cidr.prefix)});
  } else if (first->cluster == nullptr) {
    review.add("subnet-overlap", subnet.path,
               fmt::format("{} overlaps {}", describe(review, subnet), describe(review, *first)),
               {move_subnet(review, vnet, subnet, subnet.cidr.prefix)});
  }
}

void check_live_range(Review& review, const Facts& facts, const KnownVnet& vnet, const InnerRange& range) {
  const LiveVnet& live = **facts.vnet;
  const auto overlaps = [&](core::Cidr other) { return other.overlaps(range.cidr); };
  const auto report = [&](std::string_view rule, const std::string& what, core::Cidr other) {
    KnownVnet crowded = vnet;
    for (const Peering& peering : live.peerings) crowded.add({.cidr = peering.range});
    crowded.add({.cidr = other});
    review.add(rule, range.path, fmt::format("{} overlaps {}", range.label, what),
               {move_range(review, crowded, range.path, range.cidr.prefix)});
  };
  if (const KnownSubnet* subnet = vnet.overlapping(range.cidr)) {
    report(range.path == services_path ? "service-range-overlap" : "pod-range-overlap", describe(review, *subnet),
           subnet->cidr);
  } else if (const auto peer = std::ranges::find_if(live.peerings, overlaps, &Peering::range);
             peer != live.peerings.end()) {
    report("peered-range", fmt::format("{}, behind the peering {}", peer->range, peer->name), peer->range);
  } else if (const auto own = std::ranges::find_if(live.ranges, overlaps); own != live.ranges.end()) {
    report("range-inside-vnet", fmt::format("the VNet's {}, so no subnet can use those addresses", *own), *own);
  } else {
    for (const Result<RouteTable>& table : facts.route_tables | std::views::values) {
      for (const Route& route : table.value_or(RouteTable{}).routes) {
        // A route for all, or for a whole private block, names no network in particular.
        if (route.range.prefix <= 12 || !leads_out(route) || !overlaps(route.range)) continue;
        report("routed-range", fmt::format("{}, which the route {} sends elsewhere", route.range, route.name),
               route.range);
        return;
      }
    }
  }
}

void check_default_route(Review& review, const Facts& facts, const std::string& table_id, const std::string& path) {
  const Remedy other_type = use("spec.network.outbound.type", config::OutboundType::LoadBalancer);
  const auto found = facts.route_tables.find(table_id);
  if (found == facts.route_tables.end()) {
    review.add("default-route", path, "UserDefinedRouting needs a route table on this subnet",
               {advise("ask the subnet's owner to attach a route table"), other_type});
    return;
  }
  if (!found->second || !found->second->exists) return;
  const std::vector<Route>& routes = found->second->routes;
  const auto route = std::ranges::find(routes, core::Cidr{}, &Route::range);
  if (route != routes.end() ? leads_out(*route) : found->second->learns_routes) return;
  review.add(
      "default-route", path,
      fmt::format("UserDefinedRouting needs 0.0.0.0/0 to go to an appliance or a gateway, and this subnet's table {}",
                  route != routes.end() ? "sends it to " + route->next_hop : "has no such route"),
      {advise("ask the route table's owner to set that route"), other_type});
}

void check_free_addresses(Review& review, const LiveCluster& live, const LiveSubnet& subnet, const std::string& name,
                          const std::string& path) {
  std::int64_t usable = 0;
  for (const core::Cidr range : subnet.ranges) usable += usable_addresses(range);
  const std::int64_t left = std::max<std::int64_t>(0, usable - subnet.addresses_used);
  check_subnet_room(review, {name, path, fmt::format("{} of its {} are free", left, usable), left}, live);
}

void check_used_subnet(Review& review, const Facts& facts, const config::Subnet& wanted, const std::string& path) {
  const LiveVnet& vnet = **facts.vnet;
  const auto live = vnet.subnets.find(wanted.name);
  if (live == vnet.subnets.end() && !wanted.cidr) {
    review.add(
        "existing-network", path, fmt::format("the VNet {} has no subnet {}", vnet.name, wanted.name),
        {vnet.subnets.empty() ? Remedy{}
                              : advise(fmt::format("name one of {}", fmt::join(vnet.subnets | std::views::keys, ", "))),
         advise("give the subnet a cidr to create it")});
    return;
  }
  if (live != vnet.subnets.end()) check_free_addresses(review, *facts.cluster, live->second, wanted.name, path);
  const auto has_nodes = [&](const Machines& each) { return each.is_node && subnet_of(review, each) == wanted.name; };
  if (facts.cluster->exists || std::ranges::none_of(review.machines, has_nodes)) return;
  const config::OutboundType outbound = config::outbound_type(review.cluster);
  if (outbound == config::OutboundType::UserDefinedRouting && !wanted.route_table) {
    check_default_route(review, facts, wanted.cidr ? facts.named_route_table : live->second.route_table, path);
  } else if (outbound == config::OutboundType::NatGateway && !wanted.cidr && !live->second.has_nat_gateway) {
    review.add("subnet-nat-gateway", path, fmt::format("the subnet {} has no NAT gateway", wanted.name),
               {advise("ask the subnet's owner to attach a NAT gateway"),
                use("spec.network.outbound.type", config::OutboundType::LoadBalancer)});
  }
}

void check_route_tables(Review& review, const Facts& facts) {
  const std::string path = "spec.network.vnet.routeTable";
  for (const auto& [id, table] : facts.route_tables) {
    const std::string name = id.substr(id.rfind('/') + 1);
    if (!table) {
      report_unread(review, path, "the routes of " + name, table.error());
    } else if (!table->exists) {
      review.add("existing-network", path, fmt::format("there is no route table {}", name),
                 {advise("check the table's name, and that the table is in the VNet's resource group")});
    }
  }
}

}  // namespace

void check_existing_network(Review& review, const Facts& facts) {
  const config::Cluster& cluster = review.cluster;
  const LiveVnet* live = known(review, facts.vnet, vnet_name_path, "the existing network");
  if (live == nullptr) return;
  if (!live->exists) {
    if (review.context.neighbours.vnet_of(cluster).maker != nullptr) return;
    review.add("existing-network", vnet_name_path,
               fmt::format("the group {} has no VNet {}", *config::vnet(cluster)->resource_group, live->name),
               {advise("check name and resourceGroup"), advise("remove existing to create the VNet")});
    return;
  }
  if (!core::equals_ignoring_case(live->location, cluster.location)) {
    review.add("existing-network", "spec.location", fmt::format("the VNet {} is in {}", live->name, live->location),
               {use("spec.location", live->location)});
  }
  const KnownVnet vnet = merged(review, *live);
  check_route_tables(review, facts);
  for (const KnownSubnet& subnet : new_subnets(cluster)) check_new_subnet(review, *live, vnet, subnet);
  for (std::size_t i = 0; i < cluster.network.subnets.size(); ++i) {
    check_used_subnet(review, facts, cluster.network.subnets[i],
                      config::item_path("spec.network.subnets", i) + ".name");
  }
  // A live cluster's ranges are fixed, and an omitted one need not be the default.
  if (facts.cluster->exists) return;
  for (const InnerRange& range : inner_ranges(review)) check_live_range(review, facts, vnet, range);
}

}  // namespace azkctl::rules
