#include "lifecycle/power.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "core/azure_types.h"
#include "lifecycle/departures.h"
#include "lifecycle/readiness.h"
#include "lifecycle/tenant_removal.h"

namespace azkctl::lifecycle {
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
  return is_stopped(cluster) == wanted.stops && engine::phase_of(cluster) == engine::Phase::Succeeded;
}

// AKS refuses to stop what is stopped, which is also how a request ends that was repeated after a lost reply.
Result<> switch_power(const Work& work, const PowerSwitch& wanted) {
  arm::Client& client = work.session.arm;
  const engine::Resource& cluster = work.step.resource;
  const core::Document before = TRY(client.settle(arm::path_of(cluster.id)));
  if (before->is_null() || !engine::ownership_conflict(cluster, *before, {}).empty())
    return fail("since the plan, it has been deleted or another has taken its place");
  if (has_switched(*before, wanted)) return {};
  const Result<core::Document> sent = client.run({.method = "POST", .path = arm::path_of(cluster.id, wanted.action)});
  const core::Document after = TRY(client.settle(arm::path_of(cluster.id)));
  if (has_switched(*after, wanted)) return {};
  if (!sent) return std::unexpected(sent.error());
  return fail(fmt::format("it is not {} after the operation", wanted.state));
}

Result<engine::Step> power_step(Job& job, const Session& session, const blueprint::Site& site,
                                const PowerSwitch& wanted) {
  engine::Step step{.resource = {.id = site.id, .label = "cluster " + site.cluster.name, .owner = site.owner},
                    .id = site.id};
  if (site.cluster.plane != config::Plane::Aks) {
    engine::refuse(step, "only an AKS cluster can be stopped and started; --cluster picks one cluster of a file");
    return step;
  }
  const core::Document live = TRY(session.arm.get(arm::path_of(site.id)));
  if (live->is_null() || engine::phase_of(*live) == engine::Phase::Deleting) {
    engine::refuse(step, "it does not exist; `azkctl apply` creates it");
    return step;
  }
  job.state[site.id] = live;
  if (!engine::ownership_conflict(step.resource, *live, {}).empty()) {
    engine::refuse(step, "it is not this file's; `azkctl plan` says whose it is");
  } else if (has_switched(*live, wanted)) {
    job.plan.notes.push_back(fmt::format("{} is {} already", step.resource.label, core::lower(wanted.state)));
  } else {
    step.action = engine::Action::Update;
    step.reason = wanted.reason;
    step.usual = std::chrono::seconds(wanted.usual_seconds);
    step.fields = {{"properties.powerState.code", core::at(*live, "/properties/powerState/code"), Json(wanted.state)}};
  }
  return step;
}

Result<Job> plan_power(const Session& session, std::span<const Target> targets, const PowerSwitch& wanted) {
  Job job;
  for (const Target& target : targets) {
    engine::Step step = TRY(power_step(job, session, target.site(), wanted));
    job.add(std::move(step), [&wanted](const Work& work) { return switch_power(work, wanted); });
  }
  return job;
}

// The pools are read only now, since they tell their counts only while the cluster runs.
Result<> await_started_nodes(const Work& work, ClusterApi& api, const ResourceId& cluster) {
  const core::Document live = TRY(work.session.arm.get(arm::path_of(cluster)));
  const std::vector<core::Document> pools = TRY(work.session.arm.list(arm::list_path(cluster, types::agent_pool)));
  engine::State state{{cluster, live}};
  for (const core::Document& pool : pools) state[ResourceId(core::text_at(*pool, "/id"))] = pool;
  arm::Driver knowing(work.session.arm, state);
  return await_agent_pools({work.session, work.step, work.pass, knowing, work.events, work.leases, work.draining}, api,
                           cluster, state);
}

}  // namespace

bool is_stopped(const Json& body) {
  const std::string doing = core::text_at(body, "/properties/provisioningState");
  return doing == "Stopping" ||
         (doing != "Starting" && core::text_at(body, "/properties/powerState/code") == "Stopped");
}

Result<Job> plan_stop(const Session& session, std::span<const Target> targets, const RemovalOptions& options) {
  Job job = TRY(plan_power(session, targets, switch_off));
  job.consent.deletes_data = options.delete_data;
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    if (job.find(site.id)->action != engine::Action::Update) continue;
    job.plan.warnings.push_back(
        fmt::format("{}: pods without a controller are lost, and Azure keeps no capacity for it; let 15 minutes pass "
                    "before `azkctl start`",
                    target.cluster.name));
    if (const std::set<std::string> tenants = TRY(staying_tenants(job, session, site, {})); !tenants.empty()) {
      job.plan.warnings.push_back(
          fmt::format("{}: the control plane of {} stops with it", target.cluster.name, fmt::join(tenants, ", ")));
    }
    job.tasks[site.id] = [api = job.api(session, site),
                          takes_lease = !options.infra_only &&
                                        !is_stopped(body_in(job.state, site.id))](const Work& work) -> Result<> {
      // No other run may be at work. The lease is given back at once, since later no Kubernetes could take it.
      if (takes_lease) TRY(Leases(work.session).take(*api, {}, std::bind_front(&Work::tell, &work)));
      return switch_power(work, switch_off);
    };
    job.departures[site.id] = {Departure::Kind::ByAzure, all_nodes()};
    TRY(add_node_losses(job, session, site, Sight::IfItAnswers));
  }
  return job;
}

Result<Job> plan_start(const Session& session, std::span<const Target> targets, bool awaits_nodes) {
  Job job = TRY(plan_power(session, targets, switch_on));
  if (!awaits_nodes || job.plan.has(engine::Action::Refuse)) return job;
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    const ResourceId id = readiness_id(site);
    job.add({.action = engine::Action::Confirm,
             .resource = {.id = id, .label = "nodes of " + site.cluster.name, .owner = site.owner, .after = {site.id}},
             .id = id},
            [api = job.api(session, site), cluster = site.id](const Work& work) {
              return await_started_nodes(work, *api, cluster);
            });
  }
  return job;
}

void overlook_stopped_counts(engine::Graph& graph, const engine::State& state) {
  for (engine::Resource& resource : graph) {
    if (!resource.id.is_a(types::agent_pool)) continue;
    const ResourceId cluster_id = resource.id.parent();
    const Json& cluster = body_in(state, cluster_id);
    if (!is_stopped(cluster) && core::text_at(cluster, "/properties/provisioningState") != "Starting") continue;
    const Json& live = body_in(state, resource.id);
    if (core::integer_at(live, "/properties/count", -1) != 0) continue;
    for (engine::Field& field : resource.fields) {
      if (field.pointer != "/properties/count") continue;
      // The count of a pool that has started meanwhile is compared as ever.
      field.compare = [usual = field.compare](const Json& count, const Json& now) {
        return now == 0 ? engine::Verdict() : usual ? usual(count, now) : engine::Verdict{.same = count == now};
      };
    }
  }
}

void refuse_changes_while_stopped(Job& job) {
  for (engine::Step& step : job.plan.steps) {
    const bool is_part = step.id.is_a(types::agent_pool) || step.id.is_a(types::maintenance_window);
    if (!is_part && !step.id.is_a(types::managed_cluster)) continue;
    const ResourceId cluster = is_part ? step.id.parent() : step.id;
    if (!step.is_change() || step.action == engine::Action::Refuse || !is_stopped(body_in(job.state, cluster)))
      continue;
    if (step.only_resends) {
      step.action = engine::Action::Keep;
      job.plan.notes.push_back(fmt::format("{} gets its secrets again once it runs", step.resource.label));
    } else {
      engine::refuse(step, fmt::format("the cluster {} is stopped; run `azkctl start` first", cluster.name()));
    }
  }
}

}  // namespace azkctl::lifecycle
