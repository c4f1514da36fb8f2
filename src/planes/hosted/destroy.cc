// Taking a tenant's control plane out of its management cluster.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/machines/creation_settings.h"
#include "blueprint/machines/tenant.h"
#include "clients/arm/api.h"
#include "clients/kube/contents.h"
#include "incluster/steps.h"
#include "planes/hosted/home.h"
#include "planes/hosted/jobs.h"
#include "planes/hosted/plane.h"
#include "planes/hosted/secrets.h"

namespace azkctl::planes {
namespace {

// The paths of what is left of a tenant. Its namespace counts once nothing else is in it, if a tenant made it.
Result<std::vector<std::string>> remains_of(const kube::Client& client, const blueprint::Site& site) {
  const Home home(site);
  const std::string owner = incluster::owner_label_value(site);
  std::vector<std::string> paths = TRY(backup_remains(client, site));
  for (const std::string& path : {home.public_service_path(), home.plane_path()}) {
    if (incluster::owner_label_of(TRY(client.find(path))) == owner) paths.push_back(path);
  }
  if (paths.empty()) paths = TRY(unused_secrets(client, home, owner, Json()));
  if (!paths.empty()) return paths;
  const Json live = TRY(client.find(home.namespace_path()));
  if (incluster::owner_label_of(live) != marks::shared_by_tenants ||
      core::text_at(live, "/status/phase") == "Terminating")
    return paths;
  if (TRY(kube::contents_of(client, live)).empty()) paths.push_back(home.namespace_path());
  return paths;
}

Result<> remove_tenant(const Work& work, ClusterApi& api, const blueprint::Site& site) {
  const Home home(site);
  Result<> removed = work.wait_until(std::chrono::minutes(10), [&]() -> Result<std::string> {
    const kube::Client client = TRY(work.deleting_client(api));
    const std::vector<std::string> paths = TRY(remains_of(client, site));
    for (const std::string& path : paths) TRY(client.remove(path));
    if (!paths.empty())
      return paths.back() == home.namespace_path() ? "its namespace is being deleted"
                                                   : "the control plane is being deleted";
    // The operator's own Service holds an address in the VNet.
    const Json service = TRY(client.find(fmt::format("{}/services/{}", home.namespace_path(), home.name)));
    const bool is_operators = core::text_at(service, "/metadata/ownerReferences/0/kind") == "TenantControlPlane";
    const bool is_orphan = is_operators && TRY(client.find(home.plane_path())).is_null();
    return is_orphan ? "its internal address is being released" : "";
  });
  if (!removed && removed.error().help.empty())
    removed.error().help = fmt::format("the API of {} must answer, and {} must run in that cluster",
                                       home.management.cluster.name, home.kind);
  return removed;
}

// Keep: there is nothing to remove, as far as can be told.
Result<PlannedAction> examine_remains(Job& job, const Session& session, const blueprint::Site& site, const Home& home) {
  const blueprint::Site management = home.management.site();
  // The default datastore lies within the management cluster.
  if (job.steps.find(management.id) != nullptr && site.cluster.control_plane.hosted->data_store == "default")
    return PlannedAction();
  const engine::Status status = engine::status_of(*TRY(session.arm.get(arm::path_of(management.id))));
  if (status == engine::Status::Absent || status == engine::Status::Deleting) return PlannedAction();

  const auto remains = api_of(job, session, management)->probed_client().and_then([&](const kube::Client& client) {
    return remains_of(client, site);
  });
  if (remains)
    return remains->empty() ? PlannedAction() : PlannedAction{engine::Action::Delete, "with all of the cluster's data"};
  if (remains.error().code == core::codes::interrupted) return std::unexpected(remains.error());
  if (!core::text_at(blueprint::creation_record(site, job.state), marks::authority_tag).empty())
    return PlannedAction{engine::Action::Delete,
                         fmt::format("with all of the cluster's data, if {} answers by then: {}",
                                     management.cluster.name, remains.error().message)};
  job.notes.add(fmt::format("any objects of {} in {} stay, because the management cluster cannot be read: {}",
                            site.cluster.name, management.cluster.name, remains.error().message));
  return PlannedAction();
}

}  // namespace

// The control plane outlasts the machines and disks, so that a rerun can still ask which disks are retained. The
// identity, which says where it is, outlasts the control plane.
Result<> HostedPlane::plan_unlinking(Job& job, const Session& session, const Target& target,
                                     const Destruction& /*found*/) const {
  const Target recorded{blueprint::as_recorded(target.site(), blueprint::creation_record(target.site(), job.state)),
                        target.subscription};
  const blueprint::Site site = recorded.site();
  const Home home(site);
  PlannedAction planned = TRY(examine_remains(job, session, site, home));

  const StepId id = tenant_plane_id(site);
  for (const engine::Step& step : job.steps) {
    const auto is_a = [&](std::string_view type) { return step.id.is_a(type); };
    if (step.id == site.identity || step.id == home.management.site().id) {
      job.steps.order({id}, step.key());
    } else if (step.resource.owner == site.owner &&
               std::ranges::any_of(
                   std::array{types::vm, types::scale_set, types::nic, types::disk, types::load_balancer}, is_a)) {
      job.steps.order({step.key()}, id);
    }
  }
  planned.losses = {{engine::Harm::Cluster, home.plane_label(), id.path()}};
  job.steps.add(task_step(site, id, Phase::Cleanup, home.plane_label(), planned), {},
                [api = api_of(job, session, home.management.site()), recorded](const Work& work) {
                  return remove_tenant(work, *api, recorded.site());
                });
  return {};
}

}  // namespace azkctl::planes
