#include "lifecycle/apply.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/blueprint.h"
#include "blueprint/grants.h"
#include "blueprint/roles.h"
#include "blueprint/temporary_pool.h"
#include "engine/ownership.h"
#include "lifecycle/adoption.h"
#include "lifecycle/agent_pools.h"
#include "lifecycle/aks_upgrade.h"
#include "lifecycle/departures.h"
#include "lifecycle/drain_warnings.h"
#include "lifecycle/entra.h"
#include "lifecycle/failed_cluster.h"
#include "lifecycle/guards.h"
#include "lifecycle/leftovers.h"
#include "lifecycle/machine_removal.h"
#include "lifecycle/manifests.h"
#include "lifecycle/mistaken_file.h"
#include "lifecycle/operations.h"
#include "lifecycle/owned_resources.h"
#include "lifecycle/peerings.h"
#include "lifecycle/power.h"
#include "lifecycle/readiness.h"
#include "lifecycle/self_managed.h"
#include "lifecycle/survey.h"
#include "lifecycle/tenant_network.h"
#include "lifecycle/unmanaged_roles.h"

namespace azkctl::lifecycle {
namespace {

// In OData a quote within a string is doubled.
std::string role_name_filter(std::string_view name) {
  std::string literal;
  for (const char c : name) literal.append(c == '\'' ? 2 : 1, c);
  return fmt::format("roleName eq '{}'", literal);
}

Result<blueprint::Inputs> gather_inputs(const Session& session, const Target& target, const LocalFiles& files,
                                        const catalog::Catalog& catalog, const engine::State& state) {
  blueprint::Inputs inputs{
      .subscription = target.subscription, .ssh_public_key = files.ssh_public_key, .catalog = catalog};
  const blueprint::Site site = target.site();
  inputs.keeps_a_system_pool = std::ranges::any_of(target.cluster.node_pools, [&](const config::NodePool& pool) {
    const ResourceId id = site.pool(pool.name);
    const Json& live = state.contains(id) ? body_in(state, id) : blueprint::live_temporary_pool(site, pool.name, state);
    return pool.mode ? pool.mode == config::Mode::System : core::text_at(live, "/properties/mode") == "System";
  });
  for (const blueprint::Grant& assignment : blueprint::written_grants(site)) {
    if (blueprint::known_role_guid(assignment.role) || inputs.role_guids.contains(assignment.role)) continue;
    const ResourceId subscription = assignment.scope.subscription();
    const auto found =
        TRY(session.arm.list(arm::list_path(subscription, types::role_definition, role_name_filter(assignment.role))));
    if (!found.empty()) inputs.role_guids[assignment.role] = core::text_at(*found.front(), "/name");
  }
  TRY(gather_operations(session, site, state, inputs));
  return inputs;
}

// Clusters of one file may share a group, and one may use a network that another makes.
Result<> join_graph(engine::Graph& whole, const engine::Graph& part, const engine::State& state) {
  const std::size_t before = whole.size();
  for (const engine::Resource& resource : part) {
    const auto earlier = std::ranges::find(std::span(whole).first(before), resource.id, &engine::Resource::id);
    if (earlier == std::span(whole).first(before).end()) {
      whole.push_back(resource);
    } else if (resource.ownership == engine::Ownership::Owned && earlier->ownership == engine::Ownership::Owned) {
      return fail(
          fmt::format("the clusters {} and {} would both create {}", earlier->owner, resource.owner, resource.label),
          "let one of them use it as existing");
    } else if (resource.ownership != engine::Ownership::Borrowed &&
               (earlier->ownership == engine::Ownership::Borrowed ||
                engine::owner_of(resource, body_in(state, resource.id), state).identity == resource.owner)) {
      *earlier = resource;
    }
  }
  return {};
}

// The pools in a cluster's create request take no time of their own.
void estimate_durations(engine::Plan& plan) {
  std::set<ResourceId> carried;
  for (engine::Step& step : plan.steps) {
    if (step.action == engine::Action::Create && step.id.is_a(types::managed_cluster)) {
      const Json body = engine::creation_body(step.resource);
      for (const Json& pool : core::list_at(body, "/properties/agentPoolProfiles"))
        carried.insert(step.id.child("agentPools", core::text_at(pool, "/name")));
    }
    if (carried.contains(step.id)) {
      step.reason = "it is made with the cluster";
    } else {
      step.usual = arm::usual_duration(step.id, step.action);
    }
  }
}

// A cluster that is refused as a whole would otherwise repeat its refusal for each of its pools.
void drop_what_follows_refusals(engine::Plan& plan, const engine::State& state) {
  std::vector<ResourceId> strangers;
  for (const engine::Step& step : plan.steps) {
    const bool refused = step.action == engine::Action::Refuse;
    if (refused && (!state.contains(step.id) ||
                    !engine::ownership_conflict(step.resource, body_in(state, step.id), state).empty()))
      strangers.push_back(step.id);
  }
  std::erase_if(plan.steps,
                [&](const engine::Step& step) { return std::ranges::contains(strangers, step.id.parent()); });
}

Result<> add_kubernetes(Job& job, const Session& session, Target& target, const LocalFiles& files,
                        const blueprint::Inputs& inputs, const ApplyOptions& options) {
  const bool prune = options.prune;
  const blueprint::Site site = target.site();
  std::optional<PlannedAction> api_unreachable;
  if (target.cluster.plane == config::Plane::Aks) {
    add_readiness(job, session, site, prune);
    // With nothing to apply or prune, Kubernetes is not asked at all, so that such a plan needs only the right to read.
    if (files.manifests.empty() && files.releases.empty() && !prune) return {};
    api_unreachable = TRY(action_if_api_unreachable(job, session, site));
  } else {
    TRY(keep_tenant_ranges(job, session, target));
    api_unreachable = TRY(add_self_managed(job, session, target, files, inputs, options.roll));
  }
  return add_manifests_and_addons(job, session, site, files, api_unreachable, prune);
}

}  // namespace

Result<Job> plan_apply(const Session& session, std::span<const Target> targets, std::span<const LocalFiles> files,
                       const ApplyOptions& options) {
  Survey survey(session);
  TRY(survey.find(targets));
  const engine::State found = engine::surviving(survey.state());
  Job mistaken{.state = found};
  for (const Target& target : targets) {
    if (refuse_other_kind(mistaken, target.site())) return mistaken;
  }
  engine::Graph graph;
  std::vector<std::string> kept_guards;
  std::vector<Target> live;
  std::vector<blueprint::Inputs> inputs;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    live.push_back(with_live_values(targets[i], found));
    TRY(settle_network(session, live, targets, found));
    kept_guards.append_range(keep_guards(live[i], found));
    inputs.push_back(TRY(gather_inputs(session, targets[i], files[i], options.catalog, found)));
    const engine::Graph part = TRY(blueprint::build(live[i].cluster, inputs[i]));
    TRY(join_graph(graph, part, found));
  }
  TRY(survey.complete(graph));
  overlook_stopped_counts(graph, found);
  const std::vector<std::string> unowned = TRY(leave_networks_unowned(graph, live, survey.state(), options.adopt));
  if (auto adoption = options.adopt ? plan_adoption(graph, survey.state()) : std::nullopt) return *std::move(adoption);

  Job job{.plan = engine::make_plan(graph, survey.state()),
          .state = engine::surviving(survey.state()),
          .consent = {.deletes_data = options.delete_data},
          .draining = options.draining};
  estimate_durations(job.plan);
  for (const Target& target : live) {
    note_lifts(job, target.site());
    check_peerings(job, target.site());
    if (target.cluster.plane != config::Plane::Aks)
      add_machine_refusals(job, target.site(), survey.contents(), options.infra_only);
  }
  drop_what_follows_refusals(job.plan, job.state);
  suggest_adoption(job);
  refuse_changes_while_stopped(job);
  remark_on_operations(job);
  job.plan.notes.append_range(kept_guards);
  job.plan.notes.append_range(unowned);
  if (job.plan.has(engine::Action::Refuse)) return job;
  for (const Target& target : live) {
    if (target.cluster.plane != config::Plane::Aks) continue;
    add_aks_upgrade(job, target.site());
    add_agent_pool_changes(job, session, target.site(), options);
  }
  if (job.plan.has(engine::Action::Refuse)) return job;

  for (std::size_t i = 0; i < targets.size(); ++i) {
    const blueprint::Site site = targets[i].site();
    if (!options.infra_only) TRY(add_kubernetes(job, session, live[i], files[i], inputs[i], options));
    if (options.infra_only) warn_of_scale_in(job, site);
    TRY(add_leftovers(job, session, site, options));
    add_peering_repairs(job, site);
    TRY(await_deletions(job, survey.state(), site));
    carry_pool_changes(job, site.managed_cluster);
    order_after_access(job, site);
    leave_roles_to_others(job, site);
    TRY(add_node_losses(job, session, live[i].site(), options.infra_only ? Sight::IfItAnswers : Sight::Needed));
    if (options.infra_only) continue;
    TRY(add_drain_warnings(job, session, live[i].site(), options.catalog));
    require_lease(job, session, site);
  }
  refuse_changes_while_stopped(job);
  order_deletions(job.plan.steps);
  return job;
}

}  // namespace azkctl::lifecycle
