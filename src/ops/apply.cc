#include "ops/apply.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/roles.h"
#include "clients/arm/api.h"
#include "engine/ownership.h"
#include "incluster/manifests.h"
#include "incluster/steps.h"
#include "ops/adoption.h"
#include "ops/causes.h"
#include "ops/leftovers.h"
#include "ops/power.h"
#include "ops/remarks.h"
#include "ops/removed_apis.h"
#include "ops/waves.h"
#include "planes/guards.h"
#include "planes/plane.h"
#include "planes/survey.h"
#include "pools/departures.h"
#include "pools/rehearsal.h"
#include "resources/foreign_use.h"
#include "resources/owned.h"
#include "resources/peerings.h"
#include "resources/shared_roles.h"
#include "resources/unmanaged_roles.h"
#include "rules/lifecycle/notices.h"
#include "terraform/provisioner/provisioner.h"

namespace azkctl::ops {
namespace {

// In OData a quote within a string is doubled.
std::string role_name_filter(std::string_view name) {
  std::string literal;
  for (const char c : name) literal.append(c == '\'' ? 2 : 1, c);
  return fmt::format("roleName eq '{}'", literal);
}

Result<blueprint::Inputs> gather_inputs(const Session& session, const Target& target,
                                        const incluster::LocalFiles& files, const catalog::Catalog& catalog,
                                        const engine::State& state) {
  blueprint::Inputs inputs{.subscription = target.subscription,
                           .ssh_public_key = files.ssh_public_key,
                           .user_files = files.user_files,
                           .catalog = catalog};
  const blueprint::Site site = target.site();
  for (const blueprint::Grant& assignment : blueprint::written_grants(site)) {
    if (blueprint::known_role_guid(assignment.role) || inputs.role_guids.contains(assignment.role)) continue;
    const ResourceId subscription = assignment.scope.subscription();
    const auto found =
        TRY(session.arm.list(arm::list_path(subscription, types::role_definition, role_name_filter(assignment.role))));
    if (!found.empty()) inputs.role_guids[assignment.role] = core::text_at(*found.front(), "/name");
  }
  TRY(planes::plane_of(site.cluster).gather_inputs(session, site, state, inputs));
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
          "let one cluster create it, and have the other refer to it as existing");
    } else if (resource.ownership != engine::Ownership::Borrowed &&
               (earlier->ownership == engine::Ownership::Borrowed ||
                engine::owner_of(resource, body_in(state, resource.id), state).identity == resource.owner)) {
      *earlier = resource;
    }
  }
  return {};
}

// What the phases hand on to each other.
struct Applying {
  const Session& session;
  std::span<const Target> targets;
  std::span<const incluster::LocalFiles> files;
  const ApplyOptions& options;

  planes::Survey survey{session};
  std::vector<Target> live;  // The targets with their live values.
  std::vector<blueprint::Inputs> inputs;
  engine::Graph graph;
  Job job{.consent = {.deletes_data = options.delete_data, .allows_outage = options.allow_outage},
          .draining = options.draining};
  resources::IdentityUsers identity_users;
  bool only_adopts = false;
};

Result<> read_what_exists(Applying& run) {
  TRY(run.survey.find(run.targets));
  run.job.state = engine::surviving(run.survey.state());
  for (const Target& target : run.targets) {
    if (planes::refuse_other_kind(run.job, target.site())) break;
  }
  return {};
}

Result<> describe_resources(Applying& run) {
  const engine::State& found = run.job.state;
  for (const auto& [target, files] : std::views::zip(run.targets, run.files)) {
    const planes::Plane& plane = planes::plane_of(target.cluster);
    const engine::ClusterScope scope(run.job, target.site().owner);
    Target& live = run.live.emplace_back(planes::live_target(target, found));
    TRY(plane.settle_network(run.session, run.live, run.targets, found));
    run.job.notes.add_all(plane.keep_guards(live, found));
    run.inputs.push_back(TRY(gather_inputs(run.session, live, files, run.options.catalog, found)));
    run.job.warnings.add_all(run.inputs.back().warnings);
    TRY(join_graph(run.graph, TRY(blueprint::build(live.cluster, run.inputs.back())), found));
  }
  TRY(run.survey.complete(run.graph));
  overlook_stopped_counts(run.graph, found);
  for (const Target& target : run.live) {
    const engine::ClusterScope scope(run.job, target.site().owner);
    run.job.notes.add_all(TRY(leave_network_unowned(run.graph, target.site(), run.survey.state(), run.options.adopt)));
  }
  return {};
}

Result<> adopt_if_asked(Applying& run) {
  std::optional<Job> adoption = run.options.adopt ? plan_adoption(run.graph, run.survey.state()) : std::nullopt;
  run.only_adopts = adoption.has_value();
  if (adoption) run.job = *std::move(adoption);
  return {};
}

Result<> compare_resources(Applying& run) {
  Job& job = run.job;
  engine::add_steps(job, run.graph, run.survey.state());
  job.state = engine::surviving(run.survey.state());
  estimate_durations(job);
  for (const auto& [target, inputs] : std::views::zip(run.live, run.inputs)) {
    const blueprint::Site site = target.site();
    const engine::ClusterScope scope(job, site.owner);
    if (engine::Step* step = job.steps.find(site.id); step != nullptr && step->is_change())
      step->effects.append_range(inputs.losses);
    planes::note_lifts(job, site);
    resources::check_peerings(job, site);
    TRY(resources::add_gateway_outages(job, site));
    planes::plane_of(site.cluster).add_refusals(job, site, run.survey.contents(), run.options);
  }
  drop_what_follows_refusals(job);
  suggest_adoption(job);
  refuse_changes_while_stopped(job);
  add_remarks(job);
  return {};
}

// Only for the live values that the file omits. `check` has already warned about what the file writes.
Result<> warn_of_retirements(Applying& run) {
  const rules::Date today = core::date_of(run.session.clock.now());
  for (const Target& target : run.targets) {
    auto running = planes::plane_of(target.cluster).running(target.site(), run.job.state);
    if (!running) continue;
    const engine::ClusterScope scope(run.job, target.site().owner);
    if (const engine::Step* step = run.job.steps.find(target.site().id);
        step != nullptr && step->change_at("/properties/supportPlan") != nullptr) {
      running->control_plane.aks.tier = target.cluster.control_plane.aks.tier;
      running->control_plane.aks.long_term_support = target.cluster.control_plane.aks.long_term_support;
    }
    for (const rules::Notice& notice : rules::notices_beyond(target.cluster, *running, run.options.catalog, today))
      run.job.warnings.add(format_as(notice));
  }
  return {};
}

Result<> change_pools(Applying& run) {
  for (const Target& target : run.live) {
    const engine::ClusterScope scope(run.job, target.site().owner);
    planes::plane_of(target.cluster).plan_pools(run.job, run.session, target.site(), run.options);
  }
  return {};
}

Result<> add_kubernetes(Applying& run, std::size_t index) {
  const incluster::LocalFiles& files = run.files[index];
  Target& live = run.live[index];
  TRY(planes::plane_of(live.cluster).plan_nodes(run.job, run.session, live, files, run.inputs[index], run.options));
  // With nothing to apply or prune, not even a built-in add-on, the plan needs only the right to read Azure.
  if (files.manifests.empty() && files.releases.empty() && !run.options.prune) return {};
  const blueprint::Site site = live.site();
  const incluster::Cluster cluster{run.session, site, planes::api_of(run.job, run.session, site),
                                   TRY(planes::action_if_api_unreachable(run.job, run.session, site)),
                                   raises_minor(run.job, site)};
  return incluster::add_manifests_and_addons(run.job, cluster, files, run.options.prune);
}

Result<> add_cleanup(Applying& run, const blueprint::Site& site) {
  TRY(add_leftovers(run.job, run.session, site, run.options, run.identity_users));
  resources::add_peering_repairs(run.job, site);
  return await_deletions(run.job, run.survey.state(), site);
}

// Finds what the cluster's steps do to its pods and their data, and adds the lease that keeps other runs out.
Result<> rehearse_and_require_lease(Applying& run, const Target& live, const incluster::LocalFiles& files) {
  const blueprint::Site site = live.site();
  TRY(add_removed_apis(run.job, run.session, site, files));
  const std::shared_ptr<ClusterApi> api = planes::api_of(run.job, run.session, site);
  TRY(pools::add_node_losses(run.job, run.session, site, api,
                             run.options.infra_only ? pools::NodeCheck::IfApiAnswers : pools::NodeCheck::Needed));
  const auto is_pruned = [&](const kube::ObjectName& name) {
    const engine::Step* step = run.job.steps.find(incluster::object_step(site, name, {}).key());
    return step != nullptr && step->action == engine::Action::Delete;
  };
  TRY(pools::rehearse(run.job, planes::with_all_counts(live, run.job.state).site(), *api, run.options, is_pruned));
  if (run.options.infra_only) return {};
  planes::require_lease(run.job, run.session, site);
  return {};
}

// One cluster after the other, since a tenant's steps follow its management cluster's.
Result<> complete_clusters(Applying& run) {
  for (std::size_t i = 0; i < run.live.size(); ++i) {
    const blueprint::Site site = run.live[i].site();
    const engine::ClusterScope scope(run.job, site.owner);
    if (!run.options.infra_only) TRY(add_kubernetes(run, i));
    TRY(add_cleanup(run, site));
    planes::plane_of(site.cluster).complete_steps(run.job, site);
    resources::leave_roles_to_others(run.job, site);
    TRY(resources::keep_shared_roles(run.job, run.session, site, run.identity_users));
    TRY(rehearse_and_require_lease(run, run.live[i], run.files[i]));
  }
  refuse_changes_while_stopped(run.job);
  resources::order_deletions(run.job.steps);
  return {};
}

Result<> provision(Applying& run) { return provisioner::add_provisioners(run.job, run.session, run.targets); }

Result<> order_waves(Applying& run) { return apply_in_waves(run.job, run.targets, run.files, run.options); }

}  // namespace

Result<Job> plan_apply(const Session& session, std::span<const Target> targets,
                       std::span<const incluster::LocalFiles> files, const ApplyOptions& options) {
  Applying run{session, targets, files, options};
  for (const auto phase : {read_what_exists, describe_resources, adopt_if_asked, compare_resources, warn_of_retirements,
                           change_pools, complete_clusters, provision, order_waves}) {
    TRY(phase(run));
    if (run.only_adopts || run.job.has(engine::Action::Refuse)) break;
  }
  name_causes(run.job, targets);
  return std::move(run.job);
}

Result<Comparison> compare_with_azure(const Session& session, const Target& target, const incluster::LocalFiles& files,
                                      const catalog::Catalog& catalog) {
  const ApplyOptions options{.catalog = catalog};
  Applying run{session, std::span(&target, 1), std::span(&files, 1), options};
  TRY(read_what_exists(run));
  if (run.job.has(engine::Action::Refuse)) return Comparison{std::move(run.job), target};
  TRY(describe_resources(run));
  engine::add_steps(run.job, run.graph, run.survey.state());
  run.job.state = engine::surviving(run.survey.state());
  return Comparison{std::move(run.job), std::move(run.live.front())};
}

}  // namespace azkctl::ops
