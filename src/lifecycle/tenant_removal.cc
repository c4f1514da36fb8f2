#include "lifecycle/tenant_removal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/creation_settings.h"
#include "blueprint/tenant.h"
#include "core/marks.h"
#include "engine/ownership.h"
#include "kube/contents.h"
#include "lifecycle/in_cluster.h"
#include "lifecycle/machine_api.h"
#include "lifecycle/tenant_home.h"

namespace azkctl::lifecycle {
namespace {

std::string owner_in(const Json& object) {
  return core::text_at(object, core::child_pointer("/metadata/labels", marks::owner_label));
}

// A private cluster's address swallows packets, so the first try is brief.
Result<kube::Client> reach_management(ClusterApi& api) {
  kube::Client client = TRY(api.client());
  TRY(client.certificate(probe_timeout));
  return client;
}

// The paths of what is left of a tenant. Its namespace counts once nothing else is in it, if a tenant made it.
Result<std::vector<std::string>> remains_of(const kube::Client& client, const Home& home, const std::string& owner) {
  std::vector<std::string> paths;
  for (const std::string& path : {home.public_service_path(), home.plane_path()}) {
    if (owner_in(TRY(find_object(client, path))) == owner) paths.push_back(path);
  }
  if (!paths.empty()) return paths;
  const Json space = TRY(find_object(client, home.namespace_path()));
  if (owner_in(space) != marks::shared_by_tenants || core::text_at(space, "/status/phase") == "Terminating")
    return paths;
  if (TRY(kube::contents_of(client, space)).empty()) paths.push_back(home.namespace_path());
  return paths;
}

Result<> remove_tenant(const Work& work, ClusterApi& api, const Home& home, const std::string& owner) {
  Result<> removed = work.wait_until(std::chrono::minutes(10), [&]() -> Result<std::string> {
    const kube::Client client = TRY(work.deleting_client(api));
    const std::vector<std::string> paths = TRY(remains_of(client, home, owner));
    for (const std::string& path : paths) TRY(client.remove(path));
    if (!paths.empty())
      return paths.back() == home.namespace_path() ? "its namespace is being deleted" : "it is being taken down";
    // The operator's own Service holds an address in the VNet.
    const Json service = TRY(find_object(client, fmt::format("{}/services/{}", home.namespace_path(), home.name)));
    const bool is_operators = core::text_at(service, "/metadata/ownerReferences/0/kind") == "TenantControlPlane";
    const bool is_orphan = is_operators && TRY(find_object(client, home.plane_path())).is_null();
    return is_orphan ? "its internal address is being released" : "";
  });
  if (!removed && removed.error().help.empty())
    removed.error().help = fmt::format("{} must answer, and {} run there", home.management.cluster.name, home.kind);
  return removed;
}

// Keep: there is nothing to remove, as far as can be told.
Result<PlannedAction> examine_remains(Job& job, const Session& session, const blueprint::Site& site, const Home& home) {
  const blueprint::Site management = home.management.site();
  // The default datastore lies within the management cluster.
  if (job.find(management.id) != nullptr && site.cluster.control_plane.hosted->data_store == "default")
    return PlannedAction();
  const engine::Phase phase = engine::phase_of(*TRY(session.arm.get(arm::path_of(management.id))));
  if (phase == engine::Phase::Absent || phase == engine::Phase::Deleting) return PlannedAction();

  const auto remains = reach_management(*job.api(session, management)).and_then([&](const kube::Client& client) {
    return remains_of(client, home, owner_label_value(site));
  });
  if (remains)
    return remains->empty() ? PlannedAction() : PlannedAction{engine::Action::Delete, "with all of the cluster's data"};
  if (remains.error().code == core::codes::interrupted) return std::unexpected(remains.error());
  if (!core::text_at(blueprint::creation_record(site, job.state), marks::authority_tag).empty())
    return PlannedAction{engine::Action::Delete,
                         fmt::format("with all of the cluster's data, if {} answers by then: {}",
                                     management.cluster.name, remains.error().message)};
  job.plan.notes.push_back(fmt::format("what {} may have in {} stays, since that cannot be asked: {}",
                                       site.cluster.name, management.cluster.name, remains.error().message));
  return PlannedAction();
}

// The control plane outlasts the machines and disks, so that a rerun can still ask which disks are retained. The
// identity, which says where it is, outlasts the control plane.
Result<> add_tenant_removal(Job& job, const Session& session, const Target& target) {
  const Target recorded{blueprint::as_recorded(target.site(), blueprint::creation_record(target.site(), job.state)),
                        target.subscription};
  const blueprint::Site site = recorded.site();
  const Home home(site);
  const PlannedAction planned = TRY(examine_remains(job, session, site, home));
  const ResourceId id = site.id.child("bootstrap", "tenant-control-plane");
  engine::Resource resource{
      .id = id, .label = fmt::format("TenantControlPlane {}/{}", home.space, home.name), .owner = site.owner};
  for (engine::Step& step : job.plan.steps) {
    const auto is_a = [&](std::string_view type) { return step.id.is_a(type); };
    if (step.id == site.identity || step.id == home.management.site().id) {
      step.resource.after.push_back(id);
    } else if (step.resource.owner == site.owner &&
               std::ranges::any_of(
                   std::array{types::vm, types::scale_set, types::nic, types::disk, types::load_balancer}, is_a)) {
      resource.after.push_back(step.id);
    }
  }
  job.add({.action = planned.action,
           .resource = resource,
           .id = id,
           .reason = planned.reason,
           .effects = {{engine::Harm::Cluster, resource.label, id}}},
          [api = job.api(session, home.management.site()), home, owner = owner_label_value(site)](const Work& work) {
            return remove_tenant(work, *api, home, owner);
          });
  return {};
}

}  // namespace

// Azure knows azkctl's tenants even if Kubernetes does not answer, and Kubernetes knows everyone's. Either may be
// closed to the caller.
Result<std::set<std::string>> staying_tenants(Job& job, const Session& session, const blueprint::Site& management,
                                              std::span<const Target> going) {
  std::set<std::string> known;  // As owner labels.
  for (const Target& target : going) {
    // A namesake in another subscription has the same label.
    if (target.site().subscription == management.subscription) known.insert(owner_label_value(target.site()));
  }
  std::set<std::string> names;
  const auto identities = session.arm.list(arm::list_path(management.subscription, types::identity));
  if (!identities && identities.error().code != "AuthorizationFailed") return std::unexpected(identities.error());
  for (const core::Document& identity : identities.value_or(std::vector<core::Document>())) {
    if (core::text_at(*identity, marks::management_tag) != management.owner) continue;
    const std::string owner =
        engine::owner_of(*identity, engine::Mark::TopTags, ResourceId(core::text_at(*identity, "/id"))).identity;
    const auto parts = core::split(owner, '/');
    const config::Cluster tenant{.name = std::string(parts.back()), .resource_group = std::string(parts.front())};
    if (known.insert(owner_label_value({tenant, management.subscription.name()})).second)
      names.insert(fmt::format("{} (group {})", tenant.name, tenant.resource_group));
  }

  const Result<kube::Client> client = reach_management(*job.api(session, management));
  if (session.stop.stop_requested()) return core::interrupted();
  if (!client) return names;
  for (const config::Operator kind : {config::Operator::Steward, config::Operator::Kamaji}) {
    const Result<Json> planes = client->list(operator_root(kind) + "/tenantcontrolplanes");
    if (!planes && planes.error().code != "NotFound" && planes.error().code != "Forbidden")
      return std::unexpected(planes.error());
    for (const Json& plane : planes.value_or(Json())) {
      if (!known.contains(owner_in(plane)))
        names.insert(fmt::format("{} (namespace {})", core::text_at(plane, "/metadata/name"),
                                 core::text_at(plane, "/metadata/namespace")));
    }
  }
  return names;
}

Result<> add_tenant_removals(Job& job, const Session& session, std::span<const Target> targets) {
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    if (target.cluster.plane == config::Plane::Hosted) TRY(add_tenant_removal(job, session, target));
    engine::Step* step = job.find(site.id);
    if (step == nullptr || step->action != engine::Action::Delete ||
        engine::phase_of(body_in(job.state, site.id)) == engine::Phase::Deleting)
      continue;
    if (const std::set<std::string> tenants = TRY(staying_tenants(job, session, site, targets)); !tenants.empty()) {
      step->action = engine::Action::Refuse;
      step->reason = fmt::format("it runs the control plane of {}; destroy {} first", fmt::join(tenants, ", "),
                                 tenants.size() == 1 ? "that tenant" : "those tenants");
    }
  }
  return {};
}

}  // namespace azkctl::lifecycle
