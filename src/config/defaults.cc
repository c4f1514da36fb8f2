#include "config/defaults.h"

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::config {
namespace {

// 10.SECOND.0.0/PREFIX
constexpr core::Cidr private_range(std::uint32_t second, int prefix) {
  return {.address = {10U << 24U | second << 16U}, .prefix = prefix};
}

bool is_automatic(const Cluster& cluster) { return cluster.control_plane.aks.automatic == true; }

}  // namespace

bool is_private(const Cluster& cluster) { return cluster.control_plane.is_private.value_or(false); }
std::string ssh_user(const Cluster& cluster) { return cluster.ssh.user.value_or("azureuser"); }
core::Version kubeadm_version(const Cluster& cluster) {
  core::Version usual{1, 36};
  if (cluster.control_plane.hosted) usual = std::min(usual, newest_tenant(cluster.control_plane.hosted->operator_kind));
  return cluster.kubernetes_version.value_or(std::min(usual, cluster.mirrors.newest_kubernetes.value_or(usual)));
}

core::Version newest_tenant(Operator kind) { return {1, kind == Operator::Kamaji ? 36 : 35}; }

const PlaneSettings& plane_settings(const Cluster& cluster) {
  static const PlaneSettings none;
  const ControlPlane& plane = cluster.control_plane;
  return plane.kubeadm ? plane.kubeadm->settings : plane.hosted ? plane.hosted->settings : none;
}

bool has_backups(const Cluster& cluster) { return cluster.plane != Plane::Aks && cluster.backup.enabled; }

std::string dns_prefix(const Cluster& cluster) {
  constexpr std::size_t longest = 54;
  std::string derived = cluster.name.substr(0, longest);
  std::ranges::replace(derived, '_', '-');
  derived.erase(derived.find_last_not_of('-') + 1);
  return cluster.control_plane.aks.dns_prefix.value_or(derived);
}

std::string node_resource_group(const Cluster& cluster) {
  return cluster.control_plane.aks.node_resource_group.value_or(
      fmt::format("MC_{}_{}_{}", cluster.resource_group, cluster.name, cluster.location));
}

std::optional<Vnet> vnet(const Cluster& cluster) {
  const Network& network = cluster.network;
  const bool implied = cluster.plane == Plane::Kubeadm ||
                       (cluster.plane == Plane::Aks && (!network.subnets.empty() || !network.peerings.empty()));
  if (!network.vnet && !implied) return std::nullopt;
  Vnet result = network.vnet.value_or(Vnet{});
  if (!result.name) result.name = cluster.name + "-vnet";
  if (!result.resource_group) result.resource_group = cluster.resource_group;
  if (!result.cidr && !result.existing) result.cidr = private_range(224, 12);
  return result;
}

std::vector<Subnet> subnets(const Cluster& cluster) {
  if (!cluster.network.subnets.empty()) return cluster.network.subnets;
  // Its range is chosen from what is free in the live VNet.
  if (cluster.plane == Plane::Hosted) return {{.name = cluster.name + "-nodes"}};
  const std::optional<Vnet> network = vnet(cluster);
  if (!network || !network->cidr) return {};
  return {{.name = "nodes", .cidr = core::Cidr{network->cidr->address, std::max(network->cidr->prefix, 16)}}};
}

Plugin plugin(const Cluster& cluster) {
  return cluster.network.plugin.value_or(cluster.plane == Plane::Aks ? Plugin::AzureOverlay : Plugin::Calico);
}

Policy policy(const Cluster& cluster) {
  return cluster.network.policy.value_or(dataplane(cluster) == Dataplane::Cilium ? Policy::Cilium : Policy::None);
}

Dataplane dataplane(const Cluster& cluster) {
  return cluster.network.dataplane.value_or(is_automatic(cluster) ? Dataplane::Cilium : Dataplane::Azure);
}

OutboundType outbound_type(const Cluster& cluster) {
  const bool all_new =
      std::ranges::all_of(cluster.network.subnets, [](const Subnet& each) { return each.cidr.has_value(); });
  const bool by_gateway = cluster.plane != Plane::Aks ? all_new : is_automatic(cluster) && !vnet(cluster);
  return cluster.network.outbound.type.value_or(by_gateway ? OutboundType::NatGateway : OutboundType::LoadBalancer);
}

int outbound_ips(const Cluster& cluster) {
  const Outbound& outbound = cluster.network.outbound;
  return outbound.ips.value_or(std::max(1, static_cast<int>(outbound.addresses.size())));
}

bool has_pod_subnets(const Cluster& cluster) {
  return std::ranges::any_of(cluster.node_pools, [](const NodePool& pool) { return pool.pod_subnet.has_value(); });
}

std::optional<std::string> own_dns_zone(const Cluster& cluster) {
  const std::string word = core::lower(cluster.network.private_dns_zone.value_or("system"));
  return word == "system" || word == "none" ? std::nullopt : cluster.network.private_dns_zone;
}

std::optional<core::Cidr> pod_cidr(const Cluster& cluster) {
  const Plugin kind = plugin(cluster);
  if (kind == Plugin::Azure || (kind == Plugin::None && cluster.plane == Plane::Aks)) return cluster.network.pod_cidr;
  return cluster.network.pod_cidr.value_or(private_range(244, 16));
}

core::Cidr service_cidr(const Cluster& cluster) {
  return cluster.network.service_cidr.value_or(private_range(cluster.plane == Plane::Aks ? 0 : 96, 16));
}

core::Ipv4 dns_service_ip(const Cluster& cluster) {
  return cluster.network.dns_service_ip.value_or(service_cidr(cluster).at(10));
}

Mode mode(const Cluster& cluster, const NodePool& pool) {
  return pool.mode.value_or(&pool == cluster.node_pools.data() && cluster.plane == Plane::Aks ? Mode::System
                                                                                              : Mode::User);
}

int max_pods(const Cluster& cluster, const NodePool& pool) {
  const Plugin kind = plugin(cluster);
  if (cluster.plane != Plane::Aks || kind == Plugin::Kubenet || pool.pod_subnet) return pool.max_pods.value_or(110);
  return pool.max_pods.value_or(kind == Plugin::Azure ? 30 : 250);
}

std::optional<Subnet> subnet(const Cluster& cluster, const NodePool& pool) {
  for (const Subnet& each : subnets(cluster)) {
    if (!pool.subnet || each.name == *pool.subnet) return each;
  }
  return std::nullopt;
}

int initial_count(const NodePool& pool) { return pool.count.value_or(pool.autoscale ? pool.autoscale->min : 3); }

Os os(const NodePool& pool) { return pool.os.value_or(Os::Linux); }

std::optional<Surge> max_surge(const NodePool& pool) {
  if (pool.spot || pool.max_surge) return pool.max_surge;
  return pool.max_unavailable && pool.max_unavailable->amount > 0 ? Surge{.amount = 0, .percent = false} : Surge{};
}

bool provisions_nodes(const Cluster& cluster) {
  return cluster.control_plane.aks.node_auto_provisioning || is_automatic(cluster);
}

Cluster sent_defaults(const Cluster& cluster) {
  Cluster bare{.name = cluster.name, .location = cluster.location, .resource_group = cluster.resource_group};
  Aks& aks = bare.control_plane.aks;
  aks.dns_prefix = dns_prefix(bare);
  aks.node_resource_group = node_resource_group(bare);
  aks.automatic = false;
  bare.control_plane.is_private = false;
  Network& network = bare.network;
  network.plugin = plugin(cluster);
  network.pod_cidr = pod_cidr(bare);
  network.service_cidr = service_cidr(bare);
  network.dns_service_ip = dns_service_ip({.network = {.service_cidr = cluster.network.service_cidr}});
  return bare;
}

NodePool sent_defaults(const Cluster& cluster, const NodePool& pool) {
  NodePool bare{.pod_subnet = pool.pod_subnet, .max_unavailable = pool.max_unavailable};
  if (pool.spot) bare.spot = {.max_price = -1, .eviction_policy = EvictionPolicy::Delete};
  bare.os = os(bare);
  bare.max_pods = max_pods(cluster, bare);
  bare.max_surge = max_surge(bare);
  bare.max_unavailable.reset();
  return bare;
}

// learn.microsoft.com/azure/aks/intro-aks-automatic.
void add_automatic_defaults(Cluster& cluster) {
  if (!is_automatic(cluster)) return;
  Aks& aks = cluster.control_plane.aks;
  const auto lacks = [&](std::string_view key) {
    const std::string path = fmt::format("spec.controlPlane.aks.{}", key);
    return !cluster.source.is_written(path) && !cluster.source.is_patched(path);
  };
  if (lacks("tier")) aks.tier = Tier::Standard;
  if (lacks("upgradeChannel")) aks.upgrade_channel = UpgradeChannel::Stable;
  if (!aks.entra) aks.entra.emplace();
  if (lacks("entra.azureRbac")) aks.entra->azure_rbac = true;
  if (lacks("entra.disableLocalAccounts")) aks.entra->disable_local_accounts = true;
  if (!cluster.node_pools.empty() && !cluster.source.is_written("spec.nodePools[0].taints") &&
      cluster.node_pools[0].taints.empty())
    cluster.node_pools[0].taints.push_back({.key = "CriticalAddonsOnly", .value = "true"});
}

}  // namespace azkctl::config
