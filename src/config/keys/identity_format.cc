// The parts of the field table that say who a cluster is, who gets into it, and who has which role.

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
  rows.push_back(row("role", &Owner::role, text(), {.meaning = "A role's name or GUID.", .required = true}));
  rows.push_back(
      row("scope", &Owner::scope, scope(),
          {.meaning = "ResourceGroup, NodeResourceGroup, VNet, Cluster, or an Azure id.", .required = true}));
  return rows;
}

}  // namespace

Codec<Entra> entra_table() {
  return object<Entra>({
      row("adminGroups", &Entra::admin_groups, list(guid()),
          {"Object ids of the groups whose members are administrators.", "none"}),
      row("azureRbac", &Entra::azure_rbac, boolean(), {"Lets Azure roles grant rights in Kubernetes.", "false"}),
      row("disableLocalAccounts", &Entra::disable_local_accounts, boolean(),
          {"Azure hands out no administrator's certificate. Only `false` undoes it.", "false"}),
  });
}

Codec<Identities> identities_table() {
  return object<Identities>({
      row("cluster", &Identities::cluster, identity_source(),
          {"The control plane's, with which it manages Azure resources.", "a system-assigned one"}),
      row("kubelet", &Identities::kubelet, identity_source(),
          {"The nodes', with which they pull images.", "one that AKS makes"}),
  });
}

Codec<WorkloadIdentity> workload_identity_table() {
  return object<WorkloadIdentity>({
      row("name", &WorkloadIdentity::name, name(), {.meaning = "The workload's name.", .required = true}),
      row("namespace", &WorkloadIdentity::namespace_name, name(),
          {"The service account's namespace. Created if absent.", "default"}),
      row("serviceAccount", &WorkloadIdentity::service_account, name(),
          {"The service account whose pods may sign in.", "the name"}),
      row("identity", &WorkloadIdentity::identity, identity_source(),
          {"The user-assigned identity that they sign in as.", "Create, as CLUSTER-NAME"}),
      row("roles", &WorkloadIdentity::roles, list(object<WorkloadRole>(with_role_rows<WorkloadRole>({}))),
          {"Its Azure roles."}),
  });
}

Codec<RoleAssignment> role_assignment_table() {
  return object<RoleAssignment>(with_role_rows<RoleAssignment>({
      row("identity", &RoleAssignment::identity, choice<Identity>(), {"Whose role it is: Cluster or Kubelet."}),
      row("principal", &RoleAssignment::principal, guid(),
          {"In place of identity, the object id of any user, group or service principal."}),
      row("principalType", &RoleAssignment::principal_type, choice<PrincipalType>(),
          {"Which of those it is.", "Azure looks it up"}),
  }));
}

Codec<std::string> registry_id() {
  return scalar<std::string>({.noun = "an Azure id"}, std::bind_back(parse_id_of, types::registry));
}

}  // namespace azkctl::config
