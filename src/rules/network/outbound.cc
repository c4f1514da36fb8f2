// Rules for the nodes' egress.
#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "blueprint/spoke.h"
#include "config/defaults.h"
#include "rules/network/addresses.h"

namespace azkctl::rules {
namespace {

constexpr auto outbound_type_path = "spec.network.outbound.type";
constexpr auto ips_path = "spec.network.outbound.ips";
constexpr auto ports_path = "spec.network.outbound.portsPerNode";
constexpr int ports_per_address = 64000;
constexpr int most_balancer_addresses = 100;

void check_ports(Review& review, int ports) {
  Demand nodes;
  for (const Machines& each : review.machines) {
    if (each.is_node && review.has_sound_count(each)) nodes.add(each);
  }
  const std::int64_t ips = config::outbound_ips(review.cluster);
  const std::int64_t fitting =
      std::min<std::int64_t>(ports_per_address, ips * ports_per_address / std::max<std::int64_t>(1, nodes.in_upgrade)) /
      8 * 8;
  const std::int64_t needed = ports * nodes.in_upgrade;
  // How many addresses a prefix has, only Azure knows.
  const bool has_own = !review.cluster.network.outbound.addresses.empty();
  const bool has_prefixes = has_own && !blueprint::own_addresses({review.cluster, ""}, types::public_ip_prefix).empty();
  if (ports % 8 != 0 || ports > ports_per_address) {
    review.add("outbound-ports", ports_path,
               fmt::format("portsPerNode must be a multiple of 8 up to {}, not {}", ports_per_address, ports),
               {use(ports_path, std::min<std::int64_t>(fitting, std::max(8, ports / 8 * 8)))});
  } else if (needed > ips * ports_per_address && review.is_sound(ips_path) && !has_prefixes &&
             !review.cluster.source.is_broken("spec.network.outbound.addresses")) {
    const std::int64_t enough = (needed + ports_per_address - 1) / ports_per_address;
    review.add(
        "outbound-ports", ports_path,
        fmt::format("{} ports x {} nodes is {}, and {} x {} ports is {}", ports, nodes.in_upgrade, needed,
                    core::counted(ips, "IP"), ports_per_address, ips * ports_per_address),
        {enough <= most_balancer_addresses && !has_own ? use(ips_path, enough) : Remedy{}, use(ports_path, fitting)},
        fmt::format("this counts {} with every pool at its maximum, and {} for surge",
                    core::counted(nodes.at_maximum, "node"), nodes.in_upgrade - nodes.at_maximum));
  }
}

void check_own_routing(Review& review) {
  const config::Network& network = review.cluster.network;
  if (!review.is_sound("spec.network.vnet") || review.cluster.source.is_broken("spec.network.subnets")) return;
  const auto lacks_one = [&](const config::Subnet& each) {
    const auto is_in_it = [&](const Machines& machines) { return subnet_of(review, machines) == each.name; };
    return each.cidr && !each.route_table && std::ranges::any_of(review.machines, is_in_it);
  };
  const bool has_table = network.vnet && network.vnet->route_table;
  if (!network.subnets.empty() && (has_table || std::ranges::none_of(network.subnets, lacks_one))) return;
  review.add("user-defined-routing", outbound_type_path,
             "UserDefinedRouting needs subnets of your own with a route table, and a new subnet has none",
             {use(outbound_type_path, config::OutboundType::LoadBalancer),
              advise("give each subnet of nodes a routeTable, or name subnets that exist")});
}

}  // namespace

void check_outbound(Review& review) {
  if (!review.is_sound(outbound_type_path)) return;
  const config::OutboundType type = config::outbound_type(review.cluster);
  const int ips = review.cluster.network.outbound.ips.value_or(1);
  if (const int most = type == config::OutboundType::NatGateway ? 16 : most_balancer_addresses; ips > most) {
    review.add("outbound-ips", ips_path, fmt::format("{} takes up to {} addresses, not {}", type, most, ips),
               {use(ips_path, most)});
  }
  if (const int ports = review.cluster.network.outbound.ports_per_node.value_or(0); ports != 0)
    check_ports(review, ports);
  if (type == config::OutboundType::UserDefinedRouting) check_own_routing(review);
}

}  // namespace azkctl::rules
