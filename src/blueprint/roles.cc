#include "blueprint/roles.h"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/declare.h"
#include "blueprint/machine_group.h"
#include "config/defaults.h"
#include "config/scalars.h"
#include "core/azure_types.h"

namespace azkctl::blueprint {
namespace {

struct BuiltInRole {
  std::string_view name;
  std::string_view guid;
};

// The same in every cloud: learn.microsoft.com/azure/role-based-access-control/built-in-roles.
constexpr BuiltInRole network_contributor{"Network Contributor", "4d97b98b-1d4f-4787-a291-c67834d212e7"};
constexpr BuiltInRole vm_contributor{"Virtual Machine Contributor", "9980e02c-c2be-4d73-94e8-173b1dc7cf3c"};
constexpr BuiltInRole snapshot_contributor{"Disk Snapshot Contributor", "7efff54f-a5b4-42b5-a1c5-5411624893ce"};
constexpr auto built_in_roles = std::to_array<BuiltInRole>({
    {"Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"},
    {"Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c"},
    {"Reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7"},
    {"AcrPull", "7f951dda-4ed3-4680-a7ca-43fe172d538d"},
    {"Managed Identity Operator", "f1a07417-d97a-45cb-824c-7a7467783830"},
    vm_contributor,
    snapshot_contributor,
    network_contributor,
});

struct Grant {
  config::Identity identity = config::Identity::Cluster;
  std::string role;
  std::string guid;
  ResourceId scope;

  bool covers(const Grant& other) const {
    return identity == other.identity && guid == other.guid && other.scope.lies_within(scope);
  }
};

engine::Reference principal_of(const Site& site, config::Identity identity) {
  constexpr auto pointer = "/properties/principalId";
  if (identity == config::Identity::Kubelet && !site.kubelet_identity.empty())
    return {site.kubelet_identity, {"/properties/principalId"}, pointer};
  if (identity == config::Identity::Kubelet)
    return {site.managed_cluster, {"/properties/identityProfile/kubeletidentity/objectId"}, pointer};
  if (!site.identity.empty()) return {site.identity, {"/properties/principalId"}, pointer};
  return {site.managed_cluster, {"/identity/principalId", "/identity/userAssignedIdentities/*/principalId"}, pointer};
}

engine::Resource assignment(const Site& site, const Grant& grant) {
  const std::string identity = core::lower(format_as(grant.identity));
  const ResourceId definition = grant.scope.subscription().provided(types::role_definition, grant.guid);
  return {.id = grant.scope.provided(types::role_assignment,
                                     fmt::format("{{{}-{}-{}}}", site.cluster.name, identity, grant.guid)),
          .label = fmt::format("role {} for the {} on {}", grant.role, identity, grant.scope.name()),
          .owner = site.owner,
          .tenure = engine::Tenure::OwnedIfAbsent,
          .mark = engine::Mark::Description,
          // With the type given, Azure does not look for a principal that may not have replicated yet.
          .fields = {creation_field("/properties/roleDefinitionId", definition.text()),
                     creation_field("/properties/principalType", "ServicePrincipal")},
          .references = {principal_of(site, grant.identity)},
          .name_seed = core::lower(fmt::format("azkctl {} {} {}", site.id, grant.scope, grant.guid)),
          .after = {grant.scope}};
}

Grant cluster_grant(const BuiltInRole& role, const ResourceId& scope) {
  return {.role = std::string(role.name), .guid = std::string(role.guid), .scope = scope};
}

// The cluster's identity joins nodes and load balancers to the subnets, and kubenet writes routes:
// learn.microsoft.com/azure/aks/configure-kubenet.
std::vector<Grant> aks_grants(const Site& site) {
  std::vector<ResourceId> scopes;
  for (const config::Subnet& subnet : config::subnets(site.cluster)) scopes.push_back(site.subnet(subnet.name));
  if (!site.route_table.empty() && config::plugin(site.cluster) == config::Plugin::Kubenet)
    scopes.push_back(site.route_table);

  std::vector<Grant> grants;
  grants.reserve(scopes.size());
  for (const ResourceId& scope : scopes) grants.push_back(cluster_grant(network_contributor, scope));
  return grants;
}

// The narrowest built-in roles with which the cloud controller, the disk driver and the autoscaler work:
// cloud-provider-azure.sigs.k8s.io/topics/azure-permissions. They make resources, which only a role on the group
// allows. Of a VNet elsewhere they get the subnets that they join NICs and load balancers to.
std::vector<Grant> controller_grants(const Site& site) {
  std::vector<Grant> grants;
  for (const BuiltInRole& role : {network_contributor, vm_contributor, snapshot_contributor})
    grants.push_back(cluster_grant(role, site.group));
  for (const MachineGroup& group : machine_groups(site)) {
    if (group.duty == Duty::Worker) grants.push_back(cluster_grant(network_contributor, group.subnet));
  }
  return grants;
}

Result<std::vector<Grant>> written_grants(const Site& site, const Inputs& inputs) {
  std::vector<Grant> grants;
  for (const config::RoleAssignment& written : site.cluster.role_assignments) {
    std::optional<std::string> guid = known_role_guid(written.role);
    if (!guid && inputs.role_guids.contains(written.role)) guid = core::lower(inputs.role_guids.at(written.role));
    if (!guid) {
      return fail(fmt::format("{}.role: the subscription has no role named '{}'",
                              config::item_path("spec.roleAssignments", grants.size()), written.role),
                  "`az role definition list --query [].roleName` lists them");
    }
    const bool has_one_identity = site.cluster.plane == config::Plane::Hosted;
    grants.push_back({has_one_identity ? config::Identity::Cluster : written.identity, written.role, *guid,
                      site.scope(written.scope)});
  }
  return grants;
}

}  // namespace

Result<Grants> role_assignments(const Site& site, const Inputs& inputs) {
  std::vector<Grant> grants = TRY(written_grants(site, inputs));
  const bool on_aks = site.cluster.plane == config::Plane::Aks;
  for (const Grant& needed : on_aks ? aks_grants(site) : controller_grants(site)) {
    if (std::ranges::none_of(grants, [&](const Grant& other) { return other.covers(needed); }))
      grants.push_back(needed);
  }

  Grants result;
  for (const ResourceId& identity : {site.identity, site.kubelet_identity}) {
    if (!identity.empty()) result.before_cluster.push_back(located(site, identity, "identity"));
  }
  for (const Grant& grant : grants) {
    const bool needs_cluster = site.identity.empty() || grant.identity == config::Identity::Kubelet ||
                               grant.scope.lies_within(site.node_group) ||
                               grant.scope.lies_within(site.managed_cluster);
    const bool early = !on_aks || !needs_cluster;
    engine::Graph& graph = early ? result.before_cluster : result.after_cluster;
    engine::Resource resource = assignment(site, grant);
    if (!early) resource.after.push_back(site.managed_cluster);
    if (!std::ranges::contains(graph, resource.id, &engine::Resource::id)) graph.push_back(std::move(resource));
  }
  return result;
}

std::optional<std::string> known_role_guid(const std::string& role) {
  if (config::is_guid(role)) return core::lower(role);
  for (const BuiltInRole& known : built_in_roles) {
    if (core::equals_ignoring_case(known.name, role)) return std::string(known.guid);
  }
  return std::nullopt;
}

std::string role_name(const std::string& guid) {
  for (const BuiltInRole& known : built_in_roles) {
    if (core::equals_ignoring_case(known.guid, guid)) return std::string(known.name);
  }
  return guid;
}

}  // namespace azkctl::blueprint
