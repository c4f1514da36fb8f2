// Stopping and starting an AKS cluster.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "planes/aks/access.h"
#include "planes/aks/plane.h"
#include "pools/departures.h"

namespace azkctl::planes {
namespace {

struct PowerSwitch {
  bool stops = false;
  std::string_view action;
  std::string_view state;
  int usual_seconds = 0;  // The median in the test recordings of Azure/azure-cli.
  std::string_view reason;
};

constexpr PowerSwitch switch_off{true, "/stop", "Stopped", 105,
                                 "its nodes are drained, and they and its control plane are stopped"};
constexpr PowerSwitch switch_on{false, "/start", "Running", 253, "its control plane and its nodes are started"};

bool has_switched(const Json& cluster, const PowerSwitch& wanted) {
  return engine::is_stopped(cluster) == wanted.stops && engine::status_of(cluster) == engine::Status::Succeeded;
}

// AKS refuses to stop what is stopped, which is also how a request ends that was repeated after a lost reply.
Result<> switch_power(const Work& work, const PowerSwitch& wanted) {
  arm::Client& client = work.session.arm;
  const engine::Resource& cluster = work.step.resource;
  const core::Document before = TRY(client.settle(arm::path_of(cluster.id)));
  if (before->is_null() || !engine::ownership_conflict(cluster, *before, {}).empty())
    return fail("the cluster has been deleted or replaced since the plan was made");
  if (has_switched(*before, wanted)) return {};
  const Result<core::Document> sent = client.run({.method = "POST", .path = arm::path_of(cluster.id, wanted.action)});
  const core::Document after = TRY(client.settle(arm::path_of(cluster.id)));
  if (has_switched(*after, wanted)) return {};
  if (!sent) return std::unexpected(sent.error());
  return fail(fmt::format("the cluster is not {} after the operation", wanted.state));
}

Result<engine::Step> power_step(Job& job, const Session& session, const blueprint::Site& site,
                                const PowerSwitch& wanted) {
  engine::Step step = whole_cluster(site);
  const core::Document live = TRY(session.arm.get(arm::path_of(site.id)));
  if (live->is_null() || engine::status_of(*live) == engine::Status::Deleting) {
    engine::refuse(step,
                   fmt::format("it does not exist in the group {}; `azkctl apply` creates it", site.group.name()));
    return step;
  }
  job.state[site.id] = live;
  if (!engine::ownership_conflict(step.resource, *live, {}).empty()) {
    engine::refuse(step, "it does not have this file's ownership tag; `azkctl plan` names its owner");
  } else if (has_switched(*live, wanted)) {
    job.notes.add(fmt::format("{} is {} already", step.resource.label, core::lower(wanted.state)));
  } else if (wanted.stops && core::at(*live, "/properties/nodeProvisioningProfile/mode") == "Auto") {
    engine::refuse(step, "AKS does not stop a cluster with node auto-provisioning");
  } else {
    step.action = engine::Action::Update;
    step.reason = wanted.reason;
    step.usual = std::chrono::seconds(wanted.usual_seconds);
    step.fields = {{"properties.powerState.code", core::at(*live, "/properties/powerState/code"), Json(wanted.state)}};
  }
  return step;
}

// The pools are read only now, since they tell their counts only while the cluster runs.
Result<> await_started_nodes(const Work& work, ClusterApi& api, const ResourceId& cluster) {
  const core::Document live = TRY(work.session.arm.get(arm::path_of(cluster)));
  const std::vector<core::Document> pools = TRY(work.session.arm.list(arm::list_path(cluster, types::agent_pool)));
  engine::State state{{cluster, live}};
  for (const core::Document& pool : pools) state[ResourceId(core::text_at(*pool, "/id"))] = pool;
  arm::Driver driver(work.session.arm, state);
  return await_agent_pools({work.session, work.step, work.pass, driver, work.events, work.leases, work.draining}, api,
                           cluster, state);
}

Result<> add_stop(Job& job, const Session& session, const blueprint::Site& site, engine::Step& step, bool infra_only) {
  job.warnings.add(
      fmt::format("{}: pods without a controller are lost, and Azure reserves no capacity for a stopped cluster; wait "
                  "15 minutes before `azkctl start`",
                  site.cluster.name));
  for (const std::string& tenant : TRY(staying_tenants(job, session, site, {}))) {
    step.effects.push_back({.harm = engine::Harm::Outage,
                            .what = fmt::format("the control plane of the tenant {} would stop too", tenant),
                            .remedy = "leave the management cluster running"});
  }

  const std::shared_ptr<ClusterApi> api = api_of(job, session, site);
  // No other run may be at work. The lease is given back at once, since later no Kubernetes could take it.
  if (!infra_only && !engine::is_stopped(body_in(job.state, site.id)))
    precede(step, [api](const Work& work) {
      return Leases(work.session).take(*api, {}, std::bind_front(&Work::tell, &work));
    });
  job.departures[site.id] = {Departure::Kind::ByAzure, pools::all_nodes()};
  return pools::add_node_losses(job, session, site, api,
                                infra_only ? pools::NodeCheck::IfApiAnswers : pools::NodeCheck::NeededInPlan);
}

}  // namespace

Result<> AksPlane::plan_power(Job& job, const Session& session, const blueprint::Site& site, Power power,
                              bool infra_only) const {
  const PowerSwitch& wanted = power == Power::Stop ? switch_off : switch_on;
  engine::Step& step =
      job.steps.add(TRY(power_step(job, session, site, wanted)), {}, std::bind_back(switch_power, wanted));
  if (power == Power::Stop)
    return step.action == engine::Action::Update ? add_stop(job, session, site, step, infra_only) : Result<>();
  if (infra_only) return {};
  job.steps.add(readiness_step(site), {site.id},
                [api = api_of(job, session, site), cluster = site.id](const Work& work) {
                  return await_started_nodes(work, *api, cluster);
                });
  return {};
}

}  // namespace azkctl::planes
