#include "resources/shared_roles.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "engine/diff.h"
#include "resources/unmanaged_roles.h"

namespace azkctl::resources {
namespace {

// By an identity's principal id in lower case, who else signs in as that identity.
using OtherUsers = std::map<std::string, std::string>;

bool is_deleted_with_its_scope(const Job& job, const ResourceId& id) {
  return std::ranges::any_of(job.steps, [&](const engine::Step& step) {
    return step.action == engine::Action::Delete && step.id != id && id.lies_within(step.id);
  });
}

bool is_deleted(const Job& job, const ResourceId& id) {
  const engine::Step* step = job.steps.find(id);
  return step != nullptr && step->action == engine::Action::Delete;
}

Result<> add_other_clusters(OtherUsers& users, const Job& job, const Session& session, const blueprint::Site& site,
                            IdentityUsers& clusters, const std::string& principal) {
  for (const ResourceId& id : TRY(clusters.of(principal, session, site.subscription))) {
    if (id != site.managed_cluster && !is_deleted(job, id)) users[principal] = "the cluster " + id.name();
  }
  return {};
}

// The identities of the cluster's workloads are known by the federated credentials that it has on them.
Result<> add_other_workloads(OtherUsers& users, const Job& job, const Session& session, const blueprint::Site& site) {
  std::set<ResourceId> identities;
  std::set<ResourceId> ours;
  for (const engine::Step& step : job.steps) {
    if (!step.id.is_a(types::federated_credential)) continue;
    if (step.resource.owner == site.owner || step.action == engine::Action::Delete) ours.insert(step.id);
    if (step.resource.owner == site.owner && !is_deleted(job, step.id.parent())) identities.insert(step.id.parent());
  }
  for (const ResourceId& id : identities) {
    const core::Document identity = TRY(session.arm.get(arm::path_of(id)));
    if (identity->is_null()) continue;
    for (const core::Document& credential : TRY(session.arm.list(arm::list_path(id, types::federated_credential)))) {
      if (!ours.contains(ResourceId(core::text_at(*credential, "/id"))) &&
          core::text_at(*credential, "/properties/subject").starts_with("system:serviceaccount:"))
        users[core::lower(core::text_at(*identity, "/properties/principalId"))] = "a workload of another cluster";
    }
  }
  return {};
}

// The cluster of this job that lists the same role for the same identity; empty if there is none.
std::string other_cluster_listing(const Job& job, const engine::Step& revoked) {
  const Json& live = body_in(job.state, revoked.id);
  for (const engine::Step& step : job.steps) {
    if (!step.id.is_a(types::role_assignment) || step.action == engine::Action::Delete ||
        step.resource.owner == revoked.resource.owner || step.id.parent() != revoked.id.parent())
      continue;
    const std::optional<engine::Resource> role = engine::resolve(step.resource, job.state);
    const Json wanted = role ? engine::creation_body(*role) : Json();
    if (role && principal_of(wanted) == principal_of(live) && role_guid_of(wanted) == role_guid_of(live))
      return step.resource.owner;
  }
  return {};
}

}  // namespace

Result<> keep_shared_roles(Job& job, const Session& session, const blueprint::Site& site, IdentityUsers& clusters) {
  const auto is_revoked = [&](const engine::Step& step) {
    return step.action == engine::Action::Delete && step.id.is_a(types::role_assignment) &&
           step.resource.owner == site.owner && !is_deleted_with_its_scope(job, step.id);
  };
  if (std::ranges::none_of(job.steps, is_revoked)) return {};
  OtherUsers users;
  if (!job.consent.deletes_data) {
    for (const engine::Step& step : job.steps | std::views::filter(is_revoked))
      TRY(add_other_clusters(users, job, session, site, clusters, principal_of(body_in(job.state, step.id))));
    TRY(add_other_workloads(users, job, session, site));
    users.erase("");
  }

  std::set<ResourceId> kept;
  for (const engine::Step& step : job.steps | std::views::filter(is_revoked)) {
    if (const std::string lister = other_cluster_listing(job, step); !lister.empty()) {
      job.notes.add(fmt::format("{} stays: the cluster {} has the same identity, and lists the role",
                                step.resource.label, lister));
    } else if (const auto user = users.find(principal_of(body_in(job.state, step.id))); user != users.end()) {
      job.notes.add(
          fmt::format("{} stays: {} uses the same identity, and may need the role; to remove it, run this "
                      "command again when that cluster is gone, or pass --delete-data",
                      step.resource.label, user->second));
    } else {
      continue;
    }
    kept.insert(step.id);
  }
  job.steps.erase_if([&](const engine::Step& step) { return kept.contains(step.id); });
  return {};
}

}  // namespace azkctl::resources
