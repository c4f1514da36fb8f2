// What a management cluster needs to host tenants: cert-manager, and the operator with its default datastore.
//
// Each is installed once, by whichever tenant comes first. From then on only the management cluster's `addons` change
// it.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "incluster/addons.h"
#include "incluster/release_losses.h"
#include "planes/hosted/home.h"
#include "planes/hosted/plane.h"

namespace azkctl::planes {
namespace {

// Its CustomResourceDefinitions do not show whether it is installed: they come before the rest, and stay when it is
// uninstalled.
Result<PlannedAction> examine_installation(const incluster::Releases& releases, const helm::Release& release) {
  const kube::Client client = TRY(releases.api->client());
  const std::string ours = fmt::format("name={},{}={}", release.name, marks::owner_label, releases.owner);
  const Json revisions = TRY(incluster::list_release_secrets(client, release.namespace_name, ours));
  const auto succeeded = [](const Json& each) { return core::text_at(each, "/metadata/labels/status") == "deployed"; };
  if (!revisions.empty() && std::ranges::none_of(revisions, succeeded))
    return PlannedAction{engine::Action::Update, "its installation was not finished"};
  if (!TRY(incluster::deployments_of(client, release.name)).empty()) return PlannedAction();
  if (revisions.empty()) return PlannedAction{engine::Action::Create, "tenants need it, and it is not installed"};
  return PlannedAction{engine::Action::Refuse,
                       fmt::format("its Deployment was deleted; bring it back with `helm rollback {} 1 --namespace {}`",
                                   release.name, release.namespace_name)};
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

Result<StepId> add_operator(Job& job, const Session& session, const blueprint::Site& tenant,
                            const std::optional<PlannedAction>& api_unreachable) {
  const Home home(tenant);
  const blueprint::Site management = home.management.site();
  const incluster::Releases releases{session, api_of(job, session, management), marks::shared_by_tenants};
  // The management cluster's own add-ons may be these very ones.
  StepIds after = incluster::in_cluster_steps(job, management);

  const std::vector<helm::Release> needed = TRY(operator_releases(tenant));
  for (const helm::Release& release : needed) {
    const StepId id(management.id, "operators", release.name);
    if (job.steps.find(id) == nullptr) {
      PlannedAction planned = api_unreachable ? *api_unreachable : TRY(examine_installation(releases, release));
      const std::string label = fmt::format("{} in {}", release.name, management.cluster.name);
      planned.losses = {{.what = "what its chart no longer has", .id = id.path()}};
      job.steps.add(task_step(management, id, Phase::Workloads, label, planned), after,
                    [releases, release](const Work& work) -> Result<> {
                      // Another tenant's run may be installing it right now.
                      TRY(work.take_lease(*releases.api));
                      return work.retry([&]() -> Result<> {
                        const PlannedAction now = TRY(examine_installation(releases, release));
                        if (now.action == engine::Action::Refuse) return fail(now.reason);
                        return now.action == engine::Action::Keep
                                   ? Result<>()
                                   : incluster::converge_release(work, releases, release);
                      });
                    });
    }
    after = {id};
  }
  return after[0];
}

}  // namespace azkctl::planes
