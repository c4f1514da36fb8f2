// Fills in omitted keys from the live AKS cluster, so that a default never changes a cluster that runs.

#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/core/resource_id.h"
#include "base/core/text.h"
#include "blueprint/aks/identities.h"
#include "blueprint/aks/managed_cluster.h"
#include "blueprint/aks/network_profile.h"
#include "blueprint/temporary_pool.h"
#include "config/defaults.h"
#include "config/tenants.h"

namespace azkctl::blueprint {
namespace {

void keep_live_subnet(const config::Cluster& cluster, config::NodePool& pool, const Json& managed_cluster) {
  for (const Json& profile : core::list_at(managed_cluster, "/properties/agentPoolProfiles")) {
    const bool is_temporary = core::text_at(profile, core::child_pointer("/tags", marks::replaces_tag)) == pool.name;
    if (!core::equals_ignoring_case(core::text_at(profile, "/name"), pool.name) && (!is_temporary || pool.subnet))
      continue;
    const std::string live = ResourceId(core::text_at(profile, "/vnetSubnetID")).name();
    for (const config::Subnet& subnet : config::subnets(cluster)) {
      if (core::equals_ignoring_case(subnet.name, live)) pool.subnet = subnet.name;
    }
  }
}

}  // namespace

config::Cluster with_live_values(config::Cluster cluster, const Json& managed_cluster) {
  keep_live_identities(cluster, managed_cluster);
  config::Network& network = cluster.network;
  if (!network.plugin) network.plugin = plugin_of(managed_cluster);
  if (!network.outbound.type) network.outbound.type = outbound_type_of(managed_cluster);

  // One that signs in as a service principal does not get the identity that kubenet would bring.
  if (core::Document& patch = cluster.control_plane.aks.arm;
      !managed_cluster.is_null() && !managed_cluster.contains("identity") && !cluster.identity.cluster &&
      !Site(cluster, "").identity.empty()) {
    Json without_identity = *patch;
    without_identity["identity"] = nullptr;
    patch = std::move(without_identity);
  }

  // The cluster keeps its zone, and with it the roles that it needs there.
  const std::string zone = core::text_at(managed_cluster, "/properties/apiServerAccessProfile/privateDNSZone");
  const bool has_own_identity = !core::at(managed_cluster, "/identity/userAssignedIdentities").empty() &&
                                !cluster.control_plane.aks.arm->contains("identity");
  if (!network.private_dns_zone && zone.starts_with('/') && has_own_identity) network.private_dns_zone = zone;

  const std::string node_group = core::text_at(managed_cluster, "/properties/nodeResourceGroup");
  auto& written_group = cluster.control_plane.aks.node_resource_group;
  if (!written_group && !node_group.empty()) written_group = node_group;

  // A management cluster gets this VNet unasked.
  const ResourceId vnet =
      ResourceId(core::text_at(managed_cluster, "/properties/agentPoolProfiles/0/vnetSubnetID")).parent();
  if (!config::vnet(cluster) && core::equals_ignoring_case(vnet.name(), *config::hosting_vnet(cluster).name) &&
      core::equals_ignoring_case(vnet.group().name(), cluster.resource_group))
    network.vnet = config::hosting_vnet(cluster);

  for (config::NodePool& pool : cluster.node_pools) {
    if (!pool.subnet) keep_live_subnet(cluster, pool, managed_cluster);
  }
  return cluster;
}

}  // namespace azkctl::blueprint
