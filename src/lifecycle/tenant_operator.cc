#include "lifecycle/tenant_operator.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/marks.h"
#include "http/url.h"
#include "lifecycle/addons.h"
#include "lifecycle/readiness.h"
#include "lifecycle/tenant_home.h"

namespace azkctl::lifecycle {
namespace {

// Its definitions tell nothing: they come before the rest, and stay when it is uninstalled.
Result<PlannedAction> examine_installation(const Releases& releases, const helm::Release& release) {
  const kube::Client client = TRY(releases.api->client());
  const std::string ours = fmt::format("owner=helm,name={},{}={}", release.name, marks::owner_label, releases.owner);
  const Json revisions = TRY(
      client.list(fmt::format("/api/v1/namespaces/{}/secrets?labelSelector={}", release.space, http::escape(ours))));
  const auto succeeded = [](const Json& each) { return core::text_at(each, "/metadata/labels/status") == "deployed"; };
  if (!revisions.empty() && std::ranges::none_of(revisions, succeeded))
    return PlannedAction{engine::Action::Update, "its installation was not finished"};
  if (!TRY(deployments_of(client, release.name)).empty()) return PlannedAction();
  if (revisions.empty()) return PlannedAction{engine::Action::Create, "tenants need it, and it is not installed"};
  return PlannedAction{engine::Action::Refuse,
                       fmt::format("its Deployment was deleted; bring it back with `helm rollback {} 1 --namespace {}`",
                                   release.name, release.space)};
}

// The operator's own pod and its etcd start side by side with the tenant's other steps, which wait for what they need.
Result<std::vector<helm::Release>> operator_releases(const blueprint::Site& tenant) {
  const std::string name = core::lower(format_as(tenant.cluster.control_plane.hosted->operator_kind));
  std::vector<helm::Release> releases =
      TRY(helm::releases_of({.addons = {{.name = "cert-manager"}, {.name = name}}, .mirrors = tenant.cluster.mirrors}));
  releases.back().waits = false;
  return releases;
}

}  // namespace

Result<ResourceId> add_operator(Job& job, const Session& session, const blueprint::Site& tenant,
                                const std::optional<PlannedAction>& api_unreachable) {
  const Home home(tenant);
  const blueprint::Site management = home.management.site();
  const Releases releases{session, job.api(session, management), marks::shared_by_tenants};
  // The management cluster's own add-ons may be these very ones.
  std::vector<ResourceId> after = in_cluster_steps(job, management);
  after.push_back(job.if_planned(readiness_id(management)));

  const std::vector<helm::Release> needed = TRY(operator_releases(tenant));
  for (const helm::Release& release : needed) {
    const ResourceId id = management.id.child("operators", release.name);
    if (job.find(id) == nullptr) {
      const PlannedAction planned = api_unreachable ? *api_unreachable : TRY(examine_installation(releases, release));
      const std::string label = fmt::format("{} in {}", release.name, management.cluster.name);
      job.add({.action = planned.action,
               .resource = {.id = id, .label = label, .owner = management.owner, .after = after},
               .id = id,
               .reason = planned.reason,
               .effects = {{.what = "what its chart no longer has", .id = id}}},
              [releases, release](const Work& work) -> Result<> {
                // Another tenant's run may be installing it right now.
                TRY(work.take_lease(*releases.api));
                return work.persist([&]() -> Result<> {
                  const PlannedAction now = TRY(examine_installation(releases, release));
                  if (now.action == engine::Action::Refuse) return fail(now.reason);
                  return now.action == engine::Action::Keep ? Result<>() : converge_release(work, releases, release);
                });
              });
    }
    after = {id};
  }
  return after[0];
}

}  // namespace azkctl::lifecycle
