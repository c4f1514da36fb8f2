#include "blueprint/grants.h"

#include <nlohmann/json.hpp>

#include "blueprint/aks/features.h"
#include "blueprint/aks/settings.h"
#include "blueprint/machines/backups.h"
#include "blueprint/machines/machine_group.h"
#include "blueprint/spoke.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

constexpr auto identity_principal = "/properties/principalId";

Principal principal_of(const Site& site, config::Identity identity) {
  const std::string key = core::lower(format_as(identity));
  const bool is_kubelet = identity == config::Identity::Kubelet;
  if (const ResourceId& own = is_kubelet ? site.kubelet_identity : site.identity; !own.empty())
    return {key, "the " + key, own, {identity_principal}};
  if (is_kubelet) return addon_principal(site, key, "/properties/identityProfile/kubeletidentity/objectId");
  return {key,
          "the " + key,
          site.managed_cluster,
          {"/identity/principalId", "/identity/userAssignedIdentities/*/principalId"}};
}

Grant cluster_grant(const Site& site, const std::string& role, const ResourceId& scope) {
  return {principal_of(site, config::Identity::Cluster), role, scope};
}

// The cluster's identity joins nodes and load balancers to the subnets, and kubenet writes routes:
// learn.microsoft.com/azure/aks/configure-kubenet. It also puts the kubelet's identity on the nodes:
// learn.microsoft.com/azure/aks/pre-created-kubelet-managed-identity.
std::vector<Grant> aks_grants(const Site& site) {
  std::vector<Grant> grants;
  for (const auto& [role, scope] : network_roles(site)) grants.push_back(cluster_grant(site, role, scope));
  for (const config::Subnet& subnet : config::subnets(site.cluster))
    grants.push_back(cluster_grant(site, "Network Contributor", site.subnet(subnet.name)));
  if (!site.route_table.empty() && config::plugin(site.cluster) == config::Plugin::Kubenet)
    grants.push_back(cluster_grant(site, "Network Contributor", site.route_table));
  if (!site.kubelet_identity.empty())
    grants.push_back(cluster_grant(site, "Managed Identity Operator", site.kubelet_identity));
  for (const auto& [role, scope] : roles_for_settings(site)) grants.push_back(cluster_grant(site, role, scope));
  grants.append_range(feature_grants(site));
  for (const std::string& registry : site.cluster.registries)
    grants.push_back({principal_of(site, config::Identity::Kubelet), "AcrPull", ResourceId(registry)});
  return grants;
}

// The narrowest built-in roles with which the cloud controller, the disk driver and the autoscaler work:
// cloud-provider-azure.sigs.k8s.io/topics/azure-permissions. They make resources, which only a role on the group
// allows. Of a VNet elsewhere they get the subnets that they join NICs and load balancers to.
std::vector<Grant> controller_grants(const Site& site) {
  std::vector<Grant> grants;
  for (const char* role : {"Network Contributor", "Virtual Machine Contributor", "Disk Snapshot Contributor"})
    grants.push_back(cluster_grant(site, role, site.group));
  for (const MachineGroup& group : machine_groups(site)) {
    if (group.duty == MachineRole::Worker) grants.push_back(cluster_grant(site, "Network Contributor", group.subnet));
  }
  for (const auto& [role, scope] : network_roles(site)) grants.push_back(cluster_grant(site, role, scope));
  grants.append_range(backup_grants(site));
  return grants;
}

Principal assignee_of(const Site& site, const config::RoleAssignment& written) {
  if (!written.principal) {
    const bool has_one_identity = site.cluster.plane == config::Plane::Hosted;
    return principal_of(site, has_one_identity || !written.identity ? config::Identity::Cluster : *written.identity);
  }
  return {.key = *written.principal,
          .name = *written.principal,
          .object_id = *written.principal,
          .type = written.principal_type ? std::string(format_as(*written.principal_type)) : ""};
}

std::vector<Grant> workload_grants(const Site& site) {
  std::vector<Grant> grants;
  if (!site.cluster.workload_identities) return grants;
  for (std::size_t i = 0; i < site.cluster.workload_identities->size(); ++i) {
    const config::WorkloadIdentity& workload = (*site.cluster.workload_identities)[i];
    const Principal principal{
        "workload-" + workload.name, "the workload " + workload.name, site.identity_of(workload), {identity_principal}};
    const std::string path = config::item_path("spec.workloadIdentities", i) + ".roles";
    for (std::size_t j = 0; j < workload.roles.size(); ++j) {
      grants.push_back({principal, workload.roles[j].role, site.scope(workload.roles[j].scope),
                        config::item_path(path, j) + ".role"});
    }
  }
  return grants;
}

}  // namespace

Principal addon_principal(const Site& site, const std::string& addon, const std::string& pointer) {
  return {addon, "the " + addon, site.managed_cluster, {pointer}};
}

std::vector<Grant> backup_grants(const Site& site) {
  if (!config::has_backups(site.cluster)) return {};
  Grant grant = cluster_grant(site, "Storage Blob Data Contributor", backup_scope(site));
  if (const ResourceId sender = backup_identity(site); sender != site.identity)
    grant.principal = {"backups", "the backups", sender, {identity_principal}};
  return {grant};
}

std::vector<Grant> written_grants(const Site& site) {
  std::vector<Grant> grants;
  grants.reserve(site.cluster.role_assignments.size());
  for (const config::RoleAssignment& written : site.cluster.role_assignments) {
    grants.push_back({assignee_of(site, written), written.role, site.scope(written.scope),
                      config::item_path("spec.roleAssignments", grants.size()) + ".role"});
  }
  grants.append_range(workload_grants(site));
  return grants;
}

std::vector<Grant> grants_of(const Site& site) {
  std::vector<Grant> grants = written_grants(site);
  grants.append_range(site.cluster.plane == config::Plane::Aks ? aks_grants(site) : controller_grants(site));
  return grants;
}

}  // namespace azkctl::blueprint
