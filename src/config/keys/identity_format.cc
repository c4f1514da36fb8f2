// The parts of the field table that say who a cluster is, who gets into it, and who has which role.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

Result<IdentitySource> parse_identity_source(std::string_view written) {
  if (core::equals_ignoring_case(written, "Create")) return IdentitySource{};
  Result<std::string> id = parse_id_of(written, types::identity);
  if (!id) return fail(id.error().message, id.error().help + ", or Create");
  return IdentitySource{*std::move(id)};
}

Codec<IdentitySource> identity_source() {
  return scalar<IdentitySource>({.noun = "Create or an Azure id"}, parse_identity_source);
}

template <typename Owner>
std::vector<Row<Owner>> with_role_rows(std::vector<Row<Owner>> rows) {
  rows.push_back(
      row("role", &Owner::role, text(), {.meaning = "The name or GUID of an Azure role.", .required = true}));
  rows.push_back(
      row("scope", &Owner::scope, scope(),
          {.meaning = "Where the role applies: ResourceGroup, NodeResourceGroup, VNet, Cluster, or an Azure id.",
           .required = true}));
  return rows;
}

}  // namespace

Codec<Entra> entra_table() {
  const auto arguments = [](std::string_view name) {
    return fmt::format(
        "azure_active_directory_role_based_access_control.{0} role_based_access_control.azure_active_directory.{0}",
        name);
  };
  return object<Entra>({
      row("adminGroups", &Entra::admin_groups, list(guid()),
          {.meaning = "Object ids of the Entra groups whose members are cluster administrators.",
           .fallback = "none",
           .arm = {"aadProfile/adminGroupObjectIDs", arguments("admin_group_object_ids")}}),
      row("azureRbac", &Entra::azure_rbac, boolean(),
          {.meaning = "Uses Azure RBAC for Kubernetes authorization.",
           .arm = {"aadProfile/enableAzureRBAC", arguments("azure_rbac_enabled")}}),
      row("disableLocalAccounts", &Entra::disable_local_accounts, boolean(),
          {.meaning = "Azure issues no administrator certificate. To enable local accounts again, write `false`.",
           .arm = {.path = "disableLocalAccounts", .azurerm = "local_account_disabled", .by_hand = true}}),
  });
}

Codec<Identities> identities_table() {
  return object<Identities>({
      row("cluster", &Identities::cluster, identity_source(),
          {.meaning = "The identity with which the control plane manages Azure resources.",
           .fallback = "a system-assigned identity",
           .change = {in_place("the new identity gets its roles first; deleting the line keeps the identity")}}),
      row("kubelet", &Identities::kubelet, identity_source(),
          {.meaning = "The identity with which the nodes pull images.",
           .fallback = "an identity that AKS creates",
           .change = {refused("delete the line to keep the nodes' current identity, or change it with `az aks update "
                              "--assign-kubelet-identity` first")}}),
  });
}

Codec<WorkloadIdentity> workload_identity_table() {
  return object<WorkloadIdentity>({
      row("name", &WorkloadIdentity::name, name(), {.meaning = "The workload's name.", .required = true}),
      row("namespace", &WorkloadIdentity::namespace_name, name(),
          {"The service account's namespace. azkctl creates it if it is missing."}),
      row("serviceAccount", &WorkloadIdentity::service_account, name(),
          {"The service account whose pods may sign in as the identity.", "the workload's name"}),
      row("identity", &WorkloadIdentity::identity, identity_source(),
          {"The user-assigned identity that the pods sign in as.",
           "Create, which makes an identity named CLUSTER-NAME"}),
      row("roles", &WorkloadIdentity::roles, list(object<WorkloadRole>(with_role_rows<WorkloadRole>({}))),
          {"The Azure roles of the identity."}),
  });
}

Codec<RoleAssignment> role_assignment_table() {
  return object<RoleAssignment>(with_role_rows<RoleAssignment>({
      row("identity", &RoleAssignment::identity, choice<Identity>(),
          {"Which of the cluster's identities gets the role."}),
      row("principal", &RoleAssignment::principal, guid(),
          {"The object id of the user, group or service principal that gets the role. Write it instead of identity."}),
      row("principalType", &RoleAssignment::principal_type, choice<PrincipalType>(),
          {"The type of the principal.", "Azure looks it up"}),
  }));
}

}  // namespace azkctl::config
