#include "blueprint/site.h"

#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/defaults.h"

namespace azkctl::blueprint {

Site::Site(const config::Cluster& described, const std::string& subscription_id)
    : cluster(described),
      owner(core::lower(cluster.resource_group + "/" + cluster.name)),
      short_name(core::lower(cluster.name)),
      subscription(ResourceId::of_subscription(subscription_id)),
      group(subscription.child(types::group, cluster.resource_group)),
      managed_cluster(group.provided(types::managed_cluster, cluster.name)),
      id(cluster.plane == config::Plane::Aks ? managed_cluster : group.provided("azkctl/clusters", cluster.name)),
      node_group(subscription.child(types::group, config::node_resource_group(cluster))) {
  if (cluster.plane != config::Plane::Aks) {
    identity = named(types::identity, config::control_plane_pool);
    // A tenant's workers have the cluster's own.
    if (cluster.plane == config::Plane::Kubeadm &&
        std::ranges::contains(cluster.role_assignments, config::Identity::Kubelet, &config::RoleAssignment::identity))
      kubelet_identity = named(types::identity, "kubelet");
  }
  const auto written = [&](const config::IdentitySource& source, const char* suffix) {
    return source.id.empty() ? group.provided(types::identity, cluster.name + suffix) : ResourceId(source.id);
  };
  if (cluster.identity.cluster) identity = written(*cluster.identity.cluster, "-identity");
  if (cluster.identity.kubelet) kubelet_identity = written(*cluster.identity.kubelet, "-kubelet");
  const std::optional<config::Vnet> network = config::vnet(cluster);
  if (!network) return;
  const ResourceId network_group = subscription.child(types::group, *network->resource_group);
  vnet = network_group.provided(types::vnet, *network->name);
  if (network->route_table) route_table = network_group.provided(types::route_table, *network->route_table);

  // Kubenet writes routes into an existing subnet's route table while the cluster is made, so its identity and roles
  // must come first. AKS refuses a system-assigned one with CustomRouteTableWithUnsupportedMSIType.
  if (identity.empty() && network->existing && config::plugin(cluster) == config::Plugin::Kubenet &&
      !cluster.control_plane.aks.arm->contains("identity")) {
    identity = group.provided(types::identity, cluster.name + "-identity");
  }
}

ResourceId Site::named(std::string_view type, std::string_view suffix) const {
  return group.provided(type, short_name + "-" + std::string(suffix));
}

ResourceId Site::identity_of(const config::WorkloadIdentity& workload) const {
  return workload.identity.id.empty() ? named(types::identity, workload.name) : ResourceId(workload.identity.id);
}

ResourceId Site::scope(const config::Scope& written) const {
  if (const auto* text = std::get_if<std::string>(&written)) return ResourceId(*text);
  switch (std::get<config::ScopeKind>(written)) {
    case config::ScopeKind::NodeResourceGroup: return node_group;
    case config::ScopeKind::VNet: return vnet;
    case config::ScopeKind::Cluster: return managed_cluster;
    case config::ScopeKind::ResourceGroup: break;
  }
  return group;
}

}  // namespace azkctl::blueprint
