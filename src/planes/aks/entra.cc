// Getting into a cluster that uses Microsoft Entra ID.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/web_token.h"
#include "blueprint/roles.h"
#include "clients/arm/api.h"
#include "planes/aks/access.h"
#include "planes/aks/plane.h"
#include "resources/unmanaged_roles.h"
#include "rules/live/replies.h"

namespace azkctl::planes {
namespace {

constexpr auto one_node = "/api/v1/nodes?limit=1";

// Azure says up to five: learn.microsoft.com/azure/aks/entra-id-authorization.
constexpr auto role_timeout = std::chrono::minutes(6);

bool is_kubernetes_role(const std::string& guid) {
  return blueprint::role_name(guid).starts_with("Azure Kubernetes Service RBAC ");
}

bool changes_entra(const engine::Step& step, const blueprint::Site& site) {
  return step.id == site.id && step.changes_within("/properties/aadProfile");
}

// The caller's object id, and those of its groups.
using Principals = std::set<std::string, core::LessIgnoringCase>;

// The roles on the cluster that these have now and keep, and that the file gives them.
Result<std::set<ResourceId>> roles_of(const Session& session, const blueprint::Site& site, const Job* job,
                                      const Principals& principals) {
  std::set<ResourceId> definitions;
  for (const blueprint::Grant& grant : blueprint::written_grants(site)) {
    const std::optional<std::string> guid = blueprint::known_role_guid(grant.role);
    if (site.cluster.manage_roles && guid && principals.contains(grant.principal.object_id) &&
        site.id.lies_within(grant.scope))
      definitions.insert(site.subscription.provided(types::role_definition, *guid));
  }
  engine::State listed;
  if (job == nullptr) listed = TRY(resources::assignments_at(session, site.subscription));
  for (const auto& [id, body] : job != nullptr ? job->state : listed) {
    const auto deletes_it = [&](const engine::Step& step) {
      return step.action == engine::Action::Delete && step.id == id;
    };
    if (id.is_a(types::role_assignment) && principals.contains(core::text_at(*body, "/properties/principalId")) &&
        resources::reaches(*body, site.id) && (job == nullptr || std::ranges::none_of(job->steps, deletes_it)))
      definitions.insert(site.subscription.provided(types::role_definition, resources::role_guid_of(*body)));
  }
  return definitions;
}

// A role of the user's own does as well, if it allows as much.
Result<bool> makes_administrator(const Session& session, const ResourceId& definition) {
  if (const std::string name = blueprint::role_name(definition.name()); name != definition.name())
    return name.ends_with("RBAC Cluster Admin");
  const core::Document role = TRY(session.arm.get(arm::path_of(definition)));
  std::vector<core::Document> permissions;
  for (const Json& each : core::list_at(*role, "/properties/permissions")) {
    permissions.emplace_back(
        Json{{"actions", core::at(each, "/dataActions")}, {"notActions", core::at(each, "/notDataActions")}});
  }
  return std::ranges::all_of(config::words("nodes/write", "namespaces/write"), [&](std::string_view action) {
    return rules::permits(permissions, fmt::format("{}/{}", types::managed_cluster, action));
  });
}

// Bindings within Kubernetes let people in too, and only the cluster knows of those.
bool is_in_and_stays(const Session& session, const blueprint::Site& site, const Job& job) {
  const auto alters_entra = [&](const engine::Step& step) {
    const bool drops_role = step.action == engine::Action::Delete && step.id.is_a(types::role_assignment) &&
                            is_kubernetes_role(resources::role_guid_of(body_in(job.state, step.id)));
    return drops_role || changes_entra(step, site);
  };
  if (!uses_entra(body_in(job.state, site.id)) || std::ranges::any_of(job.steps, alters_entra)) return false;
  const Result<kube::Client> client = plane_of(site.cluster).open_api(session, site)->client();
  return client && client->get(one_node);
}

Result<rules::Admittance> admittance_of(const Session& session, const blueprint::Site& site, const Job* job) {
  const config::Entra& entra = *site.cluster.control_plane.aks.entra;
  const Json claims = pki::token_claims(TRY(session.entra.token()).text.reveal());
  const std::string caller = core::text_at(claims, "/oid");
  if (caller.empty()) return fail("your token does not say who you are");
  Principals principals{caller};
  for (const Json& group : core::list_at(claims, "/groups")) principals.insert(core::text_at(group, ""));

  bool admitted =
      std::ranges::any_of(entra.admin_groups, [&](const std::string& group) { return principals.contains(group); });
  if (!admitted && entra.azure_rbac) {
    const std::set<ResourceId> roles = TRY(roles_of(session, site, job, principals));
    for (const ResourceId& role : roles) admitted = admitted || TRY(makes_administrator(session, role));
  }
  admitted = admitted || (job != nullptr && is_in_and_stays(session, site, *job));
  if (!admitted && (claims.contains("_claim_names") || claims.contains("hasgroups")))
    return fail("you are in more groups than an access token can list");
  return rules::Admittance{admitted, caller};
}

// Whether the step is that of a role in this cluster's Kubernetes.
bool opens_kubernetes(const engine::Step& step, const blueprint::Site& site) {
  return step.id.is_a(types::role_assignment) && site.id.lies_within(step.id.parent()) &&
         is_kubernetes_role(resources::role_guid_of(engine::creation_body(step.resource)));
}

}  // namespace

bool uses_entra(const Json& cluster) { return core::flag_at(cluster, "/properties/aadProfile/managed"); }

rules::Fact<rules::Admittance> AksPlane::admittance(const Session& session, const blueprint::Site& site,
                                                    const engine::State& state, const Job* job) const {
  if (!site.cluster.control_plane.aks.entra) return std::nullopt;
  // A look at a cluster that has Entra already may be a Reader's, who is not meant to get in.
  if (job == nullptr ? uses_entra(body_in(state, site.id)) : job->steps.find(readiness_id(site)) == nullptr)
    return std::nullopt;
  return admittance_of(session, site, job);
}

bool AksPlane::changes_access(const Job& job, const blueprint::Site& site) const {
  return std::ranges::any_of(job.steps, [&](const engine::Step& step) {
    return changes_entra(step, site) || (step.action == engine::Action::Create && opens_kubernetes(step, site));
  });
}

// Helm keeps its releases in secrets, and of the built-in roles those that may read them may also write.
Result<std::string> why_not_admitted(const kube::Client& client) {
  const Json review =
      TRY(client.create("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                        {{"apiVersion", "authorization.k8s.io/v1"},
                         {"kind", "SelfSubjectAccessReview"},
                         {"spec", {{"resourceAttributes", {{"verb", "list"}, {"resource", "secrets"}}}}}}));
  return core::flag_at(review, "/status/allowed") ? "" : "this login has no right to compare objects in Kubernetes";
}

void order_after_access(Job& job, const blueprint::Site& site) {
  StepIds roles;
  StepIds credentials;
  for (const engine::Step& step : job.steps) {
    if (step.resource.owner != site.owner || step.action == engine::Action::Delete) continue;
    if (step.id.is_a(types::federated_credential)) credentials.push_back(step.key());
    if (opens_kubernetes(step, site)) roles.push_back(step.key());
  }
  for (const engine::Step& step : job.steps) {
    const bool is_readiness = step.key() == readiness_id(site);
    if (is_readiness) job.steps.order(credentials, step.key());
    if (is_readiness || (step.nodes > 0 && step.id.parent() == site.id)) job.steps.order(roles, step.key());
  }
}

Result<> await_admittance(const Work& work, const kube::Client& client, bool is_new) {
  Error refusal;
  const Result<> admitted = work.wait_until(is_new ? role_timeout : core::Duration(), [&]() -> Result<std::string> {
    const Result<Json> nodes = client.get(one_node);
    refusal = nodes ? Error() : nodes.error();
    if (!nodes && !kube::is_denied(refusal)) return std::unexpected(refusal);
    return nodes ? "" : "waiting for Kubernetes to let this login in";
  });
  if (admitted || !kube::is_denied(refusal) || admitted.error().code == core::codes::interrupted) return admitted;
  return fail(
      "Kubernetes does not let this login in: " + refusal.message,
      "the login must be in a group of entra.adminGroups or, with azureRbac, have the role Azure Kubernetes Service "
      "RBAC Cluster Admin; either needs up to five minutes to take effect. --infra-only leaves Kubernetes alone");
}

bool grants_kubernetes_roles(const blueprint::Site& site) {
  return std::ranges::any_of(site.cluster.role_assignments, [](const config::RoleAssignment& each) {
    return is_kubernetes_role(blueprint::known_role_guid(each.role).value_or(""));
  });
}

}  // namespace azkctl::planes
