#include "blueprint/aks/identities.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/pki/digest.h"
#include "blueprint/claims.h"
#include "blueprint/declare.h"
#include "blueprint/guards.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

constexpr auto assigned_pointer = "/identity/userAssignedIdentities";
constexpr std::string_view kubelet_pointer = "/properties/identityProfile/kubeletidentity";

ResourceId only_key_of(const Json& assigned) {
  return ResourceId(assigned.is_object() && !assigned.empty() ? assigned.begin().key() : "");
}

// Azure respells the id, and fills in what stands under it.
engine::Verdict same_identity(const Json& wanted, const Json& live) {
  return {only_key_of(wanted) == only_key_of(live)};
}

std::vector<engine::Field> own_identity_fields(const Site& site) {
  if (site.identity.empty()) return {creation_field("/identity/type", "SystemAssigned")};
  const Json assigned{{site.identity.text(), Json::object()}};
  if (!site.cluster.identity.cluster)
    return {creation_field("/identity/type", "UserAssigned"), creation_field(assigned_pointer, assigned)};
  return {mutable_field("/identity/type", "UserAssigned", "spec.identity.cluster"),
          compared(mutable_field(assigned_pointer, assigned, "spec.identity.cluster"), same_identity)};
}

void declare_kubelet(engine::Resource& cluster, const ResourceId& identity) {
  cluster.fields.push_back(
      fixed_field(fmt::format("{}/resourceId", kubelet_pointer), identity.text(), true, "spec.identity.kubelet"));
  for (const auto& [key, source] : {std::pair{"clientId", "clientId"}, {"objectId", "principalId"}}) {
    const std::string placeholder = fmt::format("{{the kubelet's {}}}", key);
    cluster.fields.push_back(creation_field(fmt::format("{}/{}", kubelet_pointer, key), placeholder));
    cluster.references.push_back(
        {.target = identity, .sources = {fmt::format("/properties/{}", source)}, .placeholder = placeholder});
  }
}

std::vector<engine::Field> local_account_fields(const config::Cluster& cluster) {
  const std::optional<config::Entra>& entra = cluster.control_plane.aks.entra;
  if (!entra) return {};
  return {entra->disable_local_accounts || cluster.source.is_written(local_accounts_path)
              ? mutable_field(local_accounts_pointer, entra->disable_local_accounts)
              : creation_field(local_accounts_pointer, false)};
}

// The issuer cannot be turned off again: learn.microsoft.com/azure/aks/use-oidc-issuer. Tenants' backups mount their
// tokens themselves, and so need no webhook.
std::vector<engine::Field> federation_fields(const config::Cluster& cluster) {
  constexpr auto webhook = "/properties/securityProfile/workloadIdentity/enabled";
  std::vector<engine::Field> fields;
  if (cluster.workload_identities || cluster.control_plane.aks.runs_backups)
    fields.push_back(mutable_field("/properties/oidcIssuerProfile/enabled", true));
  fields.push_back(
      cluster.workload_identities
          ? undoable_field(webhook, true, true, "spec.workloadIdentities")
          : engine::Field{.pointer = webhook, .value = Json(false), .update_policy = engine::UpdatePolicy::Undo});
  return fields;
}

// An identity takes one credential for an issuer and a subject, so these decide the name, and not the entry's own.
engine::Resource federated_credential(const Site& site, const config::WorkloadIdentity& workload) {
  const ResourceId identity = site.identity_of(workload);
  const std::string account = workload.service_account.value_or(workload.name);
  const std::string subject = fmt::format("system:serviceaccount:{}:{}", workload.namespace_name, account);
  std::string name = fmt::format("{:.100}-{}", workload.namespace_name + "-" + account,
                                 pki::short_hash(core::lower(site.id.text()) + subject, 4));
  std::ranges::replace(name, '.', '-');

  constexpr auto issuer = "{the cluster's issuer}";
  engine::Resource credential =
      claimed(site, identity.child("federatedIdentityCredentials", name), "federated credential");
  credential.label = fmt::format("federated credential for {}/{}", workload.namespace_name, account);
  credential.fields = {compared(mutable_field("/properties/issuer", issuer), engine::exactly),
                       compared(mutable_field("/properties/subject", subject), engine::exactly),
                       mutable_field("/properties/audiences", Json::array({"api://AzureADTokenExchange"}))};
  credential.references = {
      {.target = site.managed_cluster, .sources = {"/properties/oidcIssuerProfile/issuerURL"}, .placeholder = issuer}};
  // Azure refuses two writes under one identity at a time: github.com/Azure/bicep/issues/10928.
  credential.exclusion = identity.text();
  return credential;
}

}  // namespace

void declare_identities(engine::Resource& cluster, const Site& site) {
  cluster.fields.append_range(own_identity_fields(site));
  if (!site.kubelet_identity.empty()) declare_kubelet(cluster, site.kubelet_identity);
  cluster.fields.append_range(local_account_fields(site.cluster));
  cluster.fields.append_range(federation_fields(site.cluster));
}

engine::Graph workload_identities(const Site& site) {
  engine::Graph graph;
  if (!site.cluster.workload_identities) return graph;
  for (const config::WorkloadIdentity& workload : *site.cluster.workload_identities) {
    const ResourceId id = site.identity_of(workload);
    const bool is_known =
        id == site.identity || id == site.kubelet_identity || std::ranges::contains(graph, id, &engine::Resource::id);
    if (!is_known)
      graph.push_back(workload.identity.id.empty() ? located(site, id, "identity") : borrowed(site, id, "identity"));
    graph.push_back(federated_credential(site, workload));
  }
  return graph;
}

void keep_live_identities(config::Cluster& cluster, const Json& managed_cluster) {
  const Json& patch = *cluster.control_plane.aks.arm;
  if (patch.contains("identity") || !core::at(patch, "/properties/identityProfile").is_null()) return;
  // The one that azkctl makes needs no naming: the cluster's body tells its principal.
  const ResourceId own = only_key_of(core::at(managed_cluster, assigned_pointer));
  if (!cluster.identity.cluster && !own.empty() && !core::equals_ignoring_case(own.name(), cluster.name + "-identity"))
    cluster.identity.cluster = config::IdentitySource{own.text()};

  const ResourceId kubelet(core::text_at(managed_cluster, fmt::format("{}/resourceId", kubelet_pointer)));
  const std::string node_group = core::text_at(managed_cluster, "/properties/nodeResourceGroup");
  if (!cluster.identity.kubelet && !kubelet.empty() && !core::equals_ignoring_case(kubelet.group().name(), node_group))
    cluster.identity.kubelet = config::IdentitySource{kubelet.text()};
}

}  // namespace azkctl::blueprint
