#include "rules/neighbours.h"

#include <ranges>

#include <fmt/format.h>

#include "config/defaults.h"
#include "config/tenants.h"

namespace azkctl::rules {
namespace {

// What AKS makes when it is given no network.
// https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay
constexpr core::Cidr managed_vnet{.address = {0x0AE00000}, .prefix = 12};
constexpr core::Cidr managed_subnet{.address = managed_vnet.address, .prefix = 16};

bool has_known_network(const config::Cluster& cluster) {
  const config::Source& source = cluster.source;
  return !source.is_broken("spec.network.vnet") && !source.is_lost("spec.network.subnets");
}

bool has_managed_network(const config::Cluster& cluster) {
  return cluster.plane == config::Plane::Aks && !config::vnet(cluster);
}

std::optional<core::Cidr> new_vnet_range(const config::Cluster& cluster) {
  if (!has_known_network(cluster)) return std::nullopt;
  return has_managed_network(cluster) ? managed_vnet : config::vnet(cluster).value_or(config::Vnet{}).cidr;
}

}  // namespace

std::vector<KnownSubnet> new_subnets(const config::Cluster& cluster) {
  if (cluster.network.subnets.empty() && !has_known_network(cluster)) return {};
  if (has_managed_network(cluster)) return {{.name = "aks-subnet", .cidr = managed_subnet, .cluster = &cluster}};
  std::vector<KnownSubnet> found;
  const std::vector<config::Subnet> subnets = config::subnets(cluster);
  for (std::size_t i = 0; i < subnets.size(); ++i) {
    if (!subnets[i].cidr) continue;
    const std::string path = cluster.network.subnets.empty() ? "spec.network.vnet.cidr"
                                                             : config::item_path("spec.network.subnets", i) + ".cidr";
    found.push_back({subnets[i].name, *subnets[i].cidr, path, &cluster});
  }
  return found;
}

void KnownVnet::add(KnownSubnet subnet) {
  const core::Ipv4 last = subnet.cidr.at(subnet.cidr.size() - 1);
  if (overlapping(subnet.cidr) == nullptr) subnets_.emplace(last, std::move(subnet));
}

const KnownSubnet* KnownVnet::overlapping(core::Cidr range) const {
  const auto found = subnets_.lower_bound(range.address);
  return found != subnets_.end() && found->second.cidr.overlaps(range) ? &found->second : nullptr;
}

std::optional<core::Cidr> KnownVnet::free_range(core::Cidr space, int prefix, std::span<const core::Cidr> avoid,
                                                const KnownSubnet* moving) const {
  const auto obstacle = [&](core::Cidr range) -> std::optional<core::Cidr> {
    for (auto each = subnets_.lower_bound(range.address); each != subnets_.end(); ++each) {
      const KnownSubnet& subnet = each->second;
      if (!subnet.cidr.overlaps(range)) break;
      if (moving == nullptr || subnet.cluster != moving->cluster || subnet.path != moving->path) return subnet.cidr;
    }
    const auto found = std::ranges::find_if(avoid, [&](core::Cidr each) { return each.overlaps(range); });
    return found == avoid.end() ? std::nullopt : std::optional(*found);
  };
  const std::uint64_t step = core::Cidr{.prefix = prefix}.size();
  for (std::uint64_t start = space.address.bits; start + step <= space.address.bits + space.size();) {
    const core::Cidr range{.address = {static_cast<std::uint32_t>(start)}, .prefix = prefix};
    const auto blocked = obstacle(range);
    if (!blocked) return range;
    start = std::max(start + step, blocked->address.bits + blocked->size());
  }
  return std::nullopt;
}

Neighbours::Neighbours(std::span<const config::Cluster> clusters) {
  for (const config::Cluster& cluster : clusters) by_name_.emplace(cluster.name, &cluster);
  for (const config::Cluster& cluster : clusters) {
    const auto range = new_vnet_range(cluster);
    KnownVnet* vnet = &vnets_[vnet_key(cluster)];
    // A second maker is reported once, by its VNet's name, and not again for each subnet.
    if (range && vnet->maker != nullptr) vnet = &vnets_[fmt::to_string(vnet_by_cluster_.size())];
    if (range) {
      vnet->cidr = range;
      vnet->maker = &cluster;
    }
    for (KnownSubnet& subnet : new_subnets(cluster)) vnet->add(std::move(subnet));
    vnet_by_cluster_[&cluster] = vnet;
    tenants_.emplace(management_of(cluster), &cluster);
  }
}

const config::Cluster* Neighbours::management_of(const config::Cluster& cluster) const {
  const auto& hosted = cluster.control_plane.hosted;
  const auto found = hosted ? by_name_.find(hosted->management_cluster) : by_name_.end();
  return found != by_name_.end() && config::hosts(*found->second, cluster) ? found->second : nullptr;
}

std::vector<const config::Cluster*> Neighbours::tenants_of(const config::Cluster& management) const {
  const auto [first, last] = tenants_.equal_range(&management);
  return std::ranges::subrange(first, last) | std::views::values | std::ranges::to<std::vector>();
}

const config::Cluster* Neighbours::claim(const config::Cluster& cluster, std::string_view name) {
  const config::Cluster* first =
      claims_.emplace(fmt::format("{}/{}", cluster.subscription.value_or(""), name), &cluster).first->second;
  // Two clusters of one name are the decoder's finding.
  return core::equals_ignoring_case(first->name, cluster.name) ? nullptr : first;
}

std::string Neighbours::vnet_key(const config::Cluster& cluster) const {
  if (const auto vnet = config::vnet(cluster)) {
    return fmt::format("{}/{}/{}", cluster.subscription.value_or(""), *vnet->resource_group, *vnet->name);
  }
  const config::Cluster* management = management_of(cluster);
  if (management != nullptr && management->plane == config::Plane::Aks) return vnet_key(*management);
  const auto& hosted = cluster.control_plane.hosted;
  return fmt::format("of {}", hosted ? hosted->management_cluster : cluster.name);
}

}  // namespace azkctl::rules
