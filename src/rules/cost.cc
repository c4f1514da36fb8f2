#include "rules/cost.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "config/defaults.h"
#include "rules/machines.h"

namespace azkctl::rules {
namespace {

// For the Standard SKUs, and a load balancer's first five rules. data/README.md has the sources.
constexpr double load_balancer_hourly = 0.025;
constexpr double nat_gateway_hourly = 0.045;
using placement::address_hourly;

// https://azure.microsoft.com/pricing/details/kubernetes-service/
double tier_hourly(config::Tier tier) {
  switch (tier) {
    case config::Tier::Standard: return 0.10;
    case config::Tier::Premium: return 0.60;
    case config::Tier::Free: break;
  }
  return 0;
}

// Addresses that the user brings are paid for where they are made.
int new_outbound_addresses(const config::Cluster& cluster) {
  const Json& patched = core::at(*cluster.control_plane.aks.arm, "/properties/networkProfile/loadBalancerProfile");
  const bool has_own = !cluster.network.outbound.addresses.empty() ||
                       !core::list_at(patched, "/outboundIPs/publicIPs").empty() ||
                       !core::list_at(patched, "/outboundIPPrefixes/publicIPPrefixes").empty();
  return has_own ? 0 : config::outbound_ips(cluster);
}

// What AKS makes, or a tenant's management cluster for its API.
NetworkParts managed_parts(const config::Cluster& cluster) {
  if (cluster.plane != config::Plane::Aks)
    return {.addresses = cluster.plane == config::Plane::Hosted && !config::is_private(cluster) ? 1 : 0};
  const config::OutboundType type = config::outbound_type(cluster);
  if (type == config::OutboundType::LoadBalancer)
    return {.load_balancers = 1, .addresses = new_outbound_addresses(cluster)};
  if (type == config::OutboundType::NatGateway && !config::vnet(cluster))
    return {.nat_gateways = 1, .addresses = config::outbound_ips(cluster)};
  return {};
}

// A tenant's subnet gets its range later, from what is free.
bool makes_a_subnet(const config::Cluster& cluster) {
  return (cluster.plane == config::Plane::Hosted && cluster.network.subnets.empty()) ||
         std::ranges::any_of(config::subnets(cluster),
                             [](const config::Subnet& each) { return each.cidr.has_value(); });
}

config::NodePool as_pool(const Machines& machines) {
  if (machines.pool != nullptr) return *machines.pool;
  return {.name = std::string(machines.is_node ? config::control_plane_pool : config::bastion_pool),
          .os_disk = machines.os_disk,
          .image = machines.image,
          .image_disk = machines.image_disk};
}

PoolCost pool_cost(const config::Cluster& cluster, const Machines& machines, const catalog::Catalog& catalog) {
  const auto size = catalog.size(machines.vm_size);
  const auto offer = catalog.offer(cluster.location, machines.vm_size);
  const auto is_known = [&](std::string_view key) { return !cluster.source.is_broken(machines.at(key)); };
  const bool is_counted =
      is_known("autoscale") && (is_known("count") || (machines.pool != nullptr && machines.pool->autoscale));
  const bool is_described = is_counted && is_known("os") && is_known("spot");
  auto node =
      size && offer && is_described ? placement::node_cost(cluster, as_pool(machines), {*size, *offer}) : std::nullopt;
  if (node && !is_known("osDisk")) *node = {.machine_hourly = node->machine_hourly, .has_unpriced_disk = true};
  const double each = node ? node->monthly() : 0;
  return {.name = machines.name,
          .vm_size = machines.vm_size,
          .is_node = machines.is_node,
          .windows = machines.windows,
          .spot = machines.spot,
          .is_counted = is_counted,
          .min_nodes = machines.least,
          .max_nodes = machines.most,
          .node = node,
          .monthly = {each * machines.least, each * machines.most}};
}

}  // namespace

void NetworkParts::add(std::string_view type) {
  if (core::equals_ignoring_case(type, types::load_balancer)) ++load_balancers;
  if (core::equals_ignoring_case(type, types::nat_gateway)) ++nat_gateways;
  if (core::equals_ignoring_case(type, types::public_ip)) ++addresses;
}

double NetworkParts::monthly() const {
  return hours_a_month *
         ((load_balancers * load_balancer_hourly) + (nat_gateways * nat_gateway_hourly) + (addresses * address_hourly));
}

// It counts what blueprint/network.cc and blueprint/machines/ declare, at a small part of their cost in time.
NetworkParts own_parts(const config::Cluster& cluster) {
  const config::OutboundType type = config::outbound_type(cluster);
  NetworkParts parts;
  if (type == config::OutboundType::NatGateway && makes_a_subnet(cluster))
    parts = {.nat_gateways = 1, .addresses = new_outbound_addresses(cluster)};
  if (type == config::OutboundType::LoadBalancer && cluster.plane != config::Plane::Aks)
    parts = {.load_balancers = 1, .addresses = new_outbound_addresses(cluster)};
  if (cluster.plane == config::Plane::Kubeadm) {
    parts.add(types::load_balancer);
    if (!config::is_private(cluster)) parts.add(types::public_ip);
  }
  if (cluster.bastion) parts.add(types::public_ip);
  for (const config::ArmResource& entry : cluster.resources) parts.add(entry.type);
  return parts;
}

double Cost::beside_nodes() const {
  double sum = 0;
  for (const Charge& each : charges) sum += each.monthly;
  for (const PoolCost& each : pools) sum += each.is_node ? 0 : each.monthly.min;
  return sum;
}

std::vector<std::string> Cost::unpriced(std::string_view prefix) const {
  std::vector<std::string> names;
  for (const PoolCost& each : pools) {
    if (!each.node || each.node->has_unpriced_disk)
      names.push_back(fmt::format("{}{}{}", each.node ? "a disk of " : "", prefix, each.name));
  }
  for (const std::string& charge : unknown_charges)
    names.push_back(fmt::format("{}{}", prefix.empty() ? "the " : prefix, charge));
  return names;
}

Cost cost_of(const config::Cluster& cluster, const catalog::Catalog& catalog, const NetworkParts& own) {
  Cost cost;
  for (const Machines& each : machines_of(cluster)) {
    cost.pools.push_back(pool_cost(cluster, each, catalog));
    cost.total = cost.total + cost.pools.back().monthly;
  }
  const auto charge = [&](std::string name, int count, double hourly) {
    const double monthly = count * hourly * hours_a_month;
    if (monthly <= 0) return;
    cost.charges.push_back({std::move(name), count, monthly});
    cost.total = cost.total + Monthly{monthly, monthly};
  };
  const config::Tier tier = cluster.control_plane.aks.tier;
  const NetworkParts managed = managed_parts(cluster);
  charge(fmt::format("{} tier", tier), 1, tier_hourly(tier));
  if (cluster.source.is_lost(config::item_path("spec.nodePools", cluster.node_pools.size())))
    cost.unknown_charges.emplace_back("rest of the pools");
  if (cluster.source.is_broken("spec.controlPlane.aks.tier")) cost.unknown_charges.emplace_back("tier");
  if (std::ranges::any_of(config::words("spec.network.outbound.type", "spec.network.outbound.ips"),
                          [&](std::string_view path) { return cluster.source.is_broken(path); })) {
    cost.unknown_charges.emplace_back("outbound connection");
    return cost;
  }
  charge("load balancer", own.load_balancers + managed.load_balancers, load_balancer_hourly);
  charge("NAT gateway", own.nat_gateways + managed.nat_gateways, nat_gateway_hourly);
  charge("public address", own.addresses + managed.addresses, address_hourly);
  return cost;
}

}  // namespace azkctl::rules
