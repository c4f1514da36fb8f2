#include "blueprint/roles.h"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/pki/digest.h"
#include "blueprint/declare.h"
#include "blueprint/grants.h"
#include "config/scalars.h"

namespace azkctl::blueprint {
namespace {

struct BuiltInRole {
  std::string_view name;
  std::string_view guid;
};

// The same in every cloud: learn.microsoft.com/azure/role-based-access-control/built-in-roles.
constexpr auto built_in_roles = std::to_array<BuiltInRole>({
    {"Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"},
    {"Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c"},
    {"Reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7"},
    {"AcrPull", "7f951dda-4ed3-4680-a7ca-43fe172d538d"},
    {"Azure Kubernetes Service Cluster User Role", "4abbcc35-e782-43d8-92c5-2d3f1bd2253f"},
    {"Azure Kubernetes Service RBAC Admin", "3498e952-d568-435e-9b2c-8d77e338d7f7"},
    {"Azure Kubernetes Service RBAC Cluster Admin", "b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b"},
    {"Azure Kubernetes Service RBAC Reader", "7f6c6a51-bcf8-42ba-9220-52d62157d7db"},
    {"Azure Kubernetes Service RBAC Writer", "a7ffa36f-339b-4b5c-8bdf-e2c188b2c0eb"},
    {"Disk Snapshot Contributor", "7efff54f-a5b4-42b5-a1c5-5411624893ce"},
    {"DNS Zone Contributor", "befefa01-2a29-4197-83a8-272ff33ce314"},
    {"Key Vault Contributor", "f25e0fa2-a7c8-4377-a976-54943a77a395"},
    {"Key Vault Crypto User", "12338af0-0e69-4776-bea7-57ae8d297424"},
    {"Managed Identity Operator", "f1a07417-d97a-45cb-824c-7a7467783830"},
    {"Network Contributor", "4d97b98b-1d4f-4787-a291-c67834d212e7"},
    {"Private DNS Zone Contributor", "b12aa53e-6015-4669-85d0-8515ebb3ae7f"},
    {"Storage Blob Data Contributor", "ba92f5b4-2d11-453d-a403-e96b0029c9fe"},
    {"Virtual Machine Contributor", "9980e02c-c2be-4d73-94e8-173b1dc7cf3c"},
});

struct Assignment {
  Grant grant;
  std::string guid;

  // Two entries of the file may name one identity.
  bool is_for(const Principal& other) const {
    const Principal& own = grant.principal;
    return own.source == other.source && own.sources == other.sources && own.object_id == other.object_id;
  }

  // One that the file names is made even where a wider one would do.
  bool makes_needless(const Assignment& other) const {
    return is_for(other.grant.principal) && guid == other.guid &&
           (other.grant.origin.empty() ? other.grant.scope.lies_within(grant.scope) : other.grant.scope == grant.scope);
  }
};

// The principal's id is added once it is known.
std::string assignment_seed(const Site& site, const ResourceId& scope, const std::string& guid) {
  return core::lower(fmt::format("azkctl {} {} {}", site.id, scope, guid));
}

engine::Resource resource_of(const Site& site, const Assignment& assignment) {
  const auto& [principal, role, scope, origin] = assignment.grant;
  const ResourceId definition = scope.subscription().provided(types::role_definition, assignment.guid);
  engine::Resource resource{.id = scope.provided(types::role_assignment, fmt::format("{{{}-{}-{}}}", site.cluster.name,
                                                                                     principal.key, assignment.guid)),
                            .label = fmt::format("role {} for {} on {}", role, principal.name, scope.name()),
                            .owner = site.owner,
                            .ownership = engine::Ownership::OwnedIfAbsent,
                            .mark = engine::Mark::Description,
                            .fields = {creation_field("/properties/roleDefinitionId", definition.text())},
                            .name_seed = assignment_seed(site, scope, assignment.guid),
                            .needs = {scope}};
  // With the type given, Azure does not look for a principal that may not have replicated yet.
  if (!principal.type.empty()) resource.fields.push_back(creation_field("/properties/principalType", principal.type));
  if (principal.object_id.empty()) {
    resource.references = {{principal.source, principal.sources, "/properties/principalId"}};
  } else {
    resource.fields.push_back(creation_field("/properties/principalId", principal.object_id));
    resource.name_seed += " " + principal.object_id;
  }
  return resource;
}

Result<std::vector<Assignment>> distinct_assignments(const Site& site, const Inputs& inputs) {
  std::vector<Assignment> assignments;
  for (const Grant& grant : grants_of(site)) {
    std::optional<std::string> guid = known_role_guid(grant.role);
    if (!guid && inputs.role_guids.contains(grant.role)) guid = core::lower(inputs.role_guids.at(grant.role));
    if (!guid) {
      return fail(fmt::format("{}: the subscription has no role named '{}'", grant.origin, grant.role),
                  "`az role definition list --query [].roleName` lists the roles");
    }
    const Assignment next{grant, *guid};
    if (std::ranges::none_of(assignments, [&](const Assignment& each) { return each.makes_needless(next); }))
      assignments.push_back(next);
  }
  return assignments;
}

engine::Graph own_identities(const Site& site) {
  const config::Identities& written = site.cluster.identity;
  engine::Graph graph;
  for (const auto& [id, source] :
       {std::pair{site.identity, written.cluster}, {site.kubelet_identity, written.kubelet}}) {
    if (id.empty() || std::ranges::contains(graph, id, &engine::Resource::id)) continue;
    graph.push_back(source && !source->id.empty() ? borrowed(site, id, "identity") : located(site, id, "identity"));
  }
  return graph;
}

}  // namespace

Result<Grants> role_assignments(const Site& site, const Inputs& inputs) {
  Grants result{.before_cluster = own_identities(site)};
  const bool on_aks = site.cluster.plane == config::Plane::Aks;
  const std::vector<Assignment> assignments = TRY(distinct_assignments(site, inputs));
  for (const Assignment& assignment : assignments) {
    const ResourceId& source = assignment.grant.principal.source;
    const ResourceId& scope = assignment.grant.scope;
    const bool needs_cluster = on_aks && (source == site.managed_cluster || scope.lies_within(site.node_group) ||
                                          scope.lies_within(site.managed_cluster));
    const bool is_for_cluster = !source.empty() && (source == site.identity || source == site.kubelet_identity);
    engine::Resource resource = resource_of(site, assignment);
    if (needs_cluster) resource.needs.push_back(site.managed_cluster);
    const bool early = !on_aks || (is_for_cluster && !needs_cluster);
    (early ? result.before_cluster : result.after_cluster).push_back(std::move(resource));
  }
  return result;
}

bool is_named_by(const Site& site, const ResourceId& id, const Json& assignment) {
  const std::string guid = ResourceId(core::text_at(assignment, "/properties/roleDefinitionId")).name();
  const std::string principal = core::lower(core::text_at(assignment, "/properties/principalId"));
  return core::equals_ignoring_case(id.name(),
                                    pki::name_uuid(assignment_seed(site, id.parent(), guid) + " " + principal));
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
