#include "planes/plane.h"

#include <nlohmann/json.hpp>

#include "planes/aks/access.h"
#include "planes/aks/plane.h"
#include "planes/hosted/plane.h"
#include "planes/kubeadm/plane.h"

namespace azkctl::planes {
namespace {

Result<std::optional<PlannedAction>> try_api(Job& job, const Session& session, const blueprint::Site& site) {
  const Json& record = plane_of(site.cluster).control_plane_record(site, job.state);
  if (record.is_null()) return PlannedAction{engine::Action::Create, "the cluster is new"};
  if (core::text_at(record, "/properties/provisioningState") == "Creating")
    return PlannedAction{engine::Action::Unknown, "the cluster is still being created"};
  if (engine::is_stopped(record)) return PlannedAction{engine::Action::Unknown, "the cluster is stopped"};

  const Result<std::string> answer = api_of(job, session, site)->client().and_then([&](const kube::Client& client) {
    if (uses_entra(record)) return why_not_admitted(client);
    return client.get("/version").transform([](const Json&) { return std::string(); });
  });
  if (answer && answer->empty()) return std::nullopt;
  if (answer) return PlannedAction{engine::Action::Unknown, *answer};
  if (answer.error().code == core::codes::interrupted) return std::unexpected(answer.error());
  return PlannedAction{engine::Action::Unknown, answer.error().message};
}

}  // namespace

void Egress::add_addresses(const Json& links) {
  for (const Json& link : links) addresses.emplace(core::text_at(link, "/id"));
}

Json text_or_null(const Json& body, std::string_view pointer) {
  const std::string text = core::text_at(body, pointer);
  return text.empty() ? Json() : Json(text);
}

const Plane& plane_of(const config::Cluster& cluster) {
  static const AksPlane aks;
  static const KubeadmPlane kubeadm;
  static const HostedPlane hosted;
  if (cluster.plane == config::Plane::Aks) return aks;
  if (cluster.plane == config::Plane::Kubeadm) return kubeadm;
  return hosted;
}

Target live_target(const Target& target, const engine::State& state) {
  return {plane_of(target.cluster).with_live_values(target.site(), state), target.subscription};
}

Target with_all_counts(Target target, const engine::State& state) {
  const rules::LiveCluster live = plane_of(target.cluster).live_cluster(target.site(), state);
  for (config::NodePool& pool : target.cluster.node_pools) {
    if (!pool.count && !pool.autoscale && live.pools.contains(pool.name)) pool.count = live.pools.at(pool.name).nodes;
  }
  return target;
}

std::shared_ptr<ClusterApi> api_of(Job& job, const Session& session, const blueprint::Site& site) {
  std::shared_ptr<ClusterApi>& known = job.apis[site.id];
  if (!known) known = plane_of(site.cluster).open_api(session, site);
  return known;
}

Result<std::optional<PlannedAction>> action_if_api_unreachable(Job& job, const Session& session,
                                                               const blueprint::Site& site) {
  if (!job.unreachable.contains(site.id)) job.unreachable[site.id] = TRY(try_api(job, session, site));
  return job.unreachable[site.id];
}

void require_lease(Job& job, const Session& session, const blueprint::Site& site) {
  if (engine::is_stopped(body_in(job.state, site.id))) return;  // No Kubernetes runs that could hold one.
  std::optional<std::string> planned_at;
  if (job.lease_revisions.contains(site.id)) planned_at = job.lease_revisions[site.id];
  // Later steps take the lease once they are let in.
  const bool may_be_denied = !job.has_changes() || plane_of(site.cluster).changes_access(job, site);
  job.steps.add(task_step(site, {site.id, "kubernetes", "lease"}, Phase::Lease, "lease of " + site.cluster.name), {},
                [api = api_of(job, session, site), planned_at, may_be_denied](const Work& work) {
                  std::ignore = api->sign_in();  // A step that needs Kubernetes will say why it cannot be had.
                  const Result<> taken = work.take_lease(*api, planned_at);
                  return !taken && may_be_denied && kube::is_denied(taken.error()) ? Result<>() : taken;
                });
}

}  // namespace azkctl::planes
