#include "planes/machines/plane.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "blueprint/guards.h"
#include "blueprint/machines/backups.h"
#include "blueprint/machines/cloud_provider.h"
#include "blueprint/machines/creation_settings.h"
#include "blueprint/machines/load_balancers.h"
#include "clients/arm/api.h"
#include "config/changes.h"
#include "config/defaults.h"
#include "planes/guards.h"
#include "planes/kubeadm/restore.h"
#include "planes/machines/groups.h"
#include "planes/machines/lost_nodes.h"
#include "planes/machines/setup.h"
#include "planes/machines/steps.h"
#include "planes/survey.h"

namespace azkctl::planes {
namespace {

// Empty if the control plane can be made as the file says.
std::string objection_to(const Job& job, const blueprint::Site& site, const blueprint::MachineGroup& group) {
  const Json& set = blueprint::live_set(site, group.pool.name, job.state);
  if (std::string loss = why_only_a_restore_helps(job.state, site); !loss.empty() || set.is_null()) return loss;
  if (ResourceId(core::text_at(set, "/id")) != group.set)
    return fmt::format("{} cannot change: {}", group.at("compute"),
                       config::change_of(group.at("compute"), site.cluster.plane)->remark);
  return version_refusal(job.state, site);
}

// New machines must join, and old ones be drained.
bool needs_kubernetes(Job& job, const blueprint::Site& site, const blueprint::MachineGroup& group) {
  const Json& set = blueprint::live_set(site, group.pool.name, job.state);
  if (!blueprint::live_temporary_pool_set(site, group.pool.name, job.state).is_null()) return true;
  if (set.is_null()) return false;
  if (ResourceId(core::text_at(set, "/id")) != group.set || core::at(set, "/tags").contains(marks::renewal_tag))
    return true;
  // Without the tag, `kubeadm init` may still have run.
  const bool is_initialised = !core::text_at(set, marks::authority_tag).empty();
  if (group.duty == blueprint::MachineRole::ControlPlane &&
      (surplus_in(job.state, group) > 0 || (is_initialised && needs_upgrade(job.state, site))))
    return true;
  return std::ranges::any_of(job.steps, [&](const engine::Step& step) {
    const bool renews = step.action == engine::Action::Roll || step.action == engine::Action::Replace;
    return renews && step.resource.owner == site.owner &&
           blueprint::pool_of(body_in(job.state, step.id)) == group.pool.name;
  });
}

// `add_ons` are the steps after which new nodes can turn Ready.
Result<StepId> add_pool(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                        const StepIds& add_ons) {
  // A tenant's add-ons wait for its workers, and its control plane is upgraded by then.
  const StepIds foundation = cluster->is_hosted() ? StepIds{control_plane_id(*cluster)} : add_ons;
  TRY(add_set_replacement(job, cluster, group, foundation));
  if (!cluster->is_upgraded && job.steps.at(group.set).action != engine::Action::Roll)
    return add_pool_join(job, cluster, group, {sign_in_id(cluster->site)});
  job.steps.order(foundation, group.set);
  return add_pool_join(job, cluster, group, foundation);
}

// The pods that a scale-in sets free may need the nodes that other pools are about to get.
void shrink_after_growing(Job& job, const SharedCluster& cluster, const StepIds& joins) {
  StepIds shrinking;
  StepIds after;
  std::vector<const blueprint::MachineGroup*> others;
  for (const auto& [group, join] : std::views::zip(cluster->workers(), joins)) {
    if (const engine::Step& set = job.steps.at(group.set); set.action == engine::Action::Update && set.nodes > 0) {
      shrinking.push_back(group.set);
    } else if (std::ranges::any_of(steps_of(group), [&](const StepId& id) { return job.steps.at(id).is_change(); })) {
      after.push_back(join);
      others.push_back(&group);
    }
  }
  if (shrinking.empty() || others.empty()) return;
  const engine::Step grown = cluster->step("grown", "new nodes of the other pools");
  for (const StepId& set : shrinking) job.steps.order({grown.key()}, set);
  job.steps.add(grown, after, [cluster, others](const Work& work) -> Result<> {
    for (const blueprint::MachineGroup* group : others)
      TRY(await_machines(work, *cluster, *group, [](const Machine&) { return true; }));
    return {};
  });
}

}  // namespace

// The identity has guards, so it must not wait for the group's list.
Footprint MachinePlane::footprint(const blueprint::Site& site) const {
  Footprint footprint{.node_group = site.group,
                      .resources = {site.identity},
                      .grants = blueprint::written_grants(site),
                      .role_scopes = {site.group},
                      .providers = {"Microsoft.ManagedIdentity"}};
  for (const std::string_view type : listed_types) footprint.lists.push_back(arm::list_path(site.group, type));
  if (config::has_backups(site.cluster)) {
    footprint.resources.push_back(blueprint::backup_container(site));
    footprint.grants.append_range(blueprint::backup_grants(site));
    footprint.providers.emplace_back("Microsoft.Storage");
  }
  return footprint;
}

config::Cluster MachinePlane::with_live_values(const blueprint::Site& site, const engine::State& state) const {
  return blueprint::with_creation_settings(site, state);
}

Result<engine::State> MachinePlane::read(const Session& session, const Target& target) const {
  Survey survey(session);
  TRY(survey.find(std::span(&target, 1)));
  return survey.state();
}

rules::LiveCluster MachinePlane::live_cluster(const blueprint::Site& site, const engine::State& state) const {
  rules::LiveCluster cluster;
  for (const LiveGroup& group : live_groups(state, site)) {
    cluster.exists = true;
    cluster.pools[rules::name_for_rules(group.pool)] = {
        .vm_size = group.vm_size,
        .nodes = group.count,
        .spot = group.spot,
        .subnet = core::text_at(body_in(state, group.id), marks::subnet_tag)};
  }
  return cluster;
}

std::shared_ptr<ClusterApi> MachinePlane::open_api(const Session& session, const blueprint::Site& site) const {
  return open_machine_api(session, site);
}

const Json& MachinePlane::control_plane_record(const blueprint::Site& site, const engine::State& state) const {
  const Json& record = blueprint::creation_record(site, state);
  return core::text_at(record, marks::authority_tag).empty() ? *core::Document() : record;
}

StepId MachinePlane::api_step(const blueprint::Site& site) const { return sign_in_id(site); }

std::vector<std::string> MachinePlane::keep_guards(Target& live, const engine::State& state) const {
  std::vector<std::string> notes;
  keep_protection(live, state, notes);
  if (config::is_private(live.cluster) && !live.cluster.source.is_written(blueprint::private_path))
    notes.push_back(kept_note(live.cluster, blueprint::private_path, "true", lifts_private()));
  keep_firewall_ranges(live, state, notes);
  return notes;
}

void MachinePlane::add_refusals(Job& job, const blueprint::Site& site, const engine::State& contents,
                                const ApplyOptions& options) const {
  for (const ResourceId& id : {blueprint::service_balancer(site), site.named(types::load_balancer, "internal")}) {
    if (!contents.contains(id) || job.steps.find(id) != nullptr || blueprint::is_made_for(site, body_in(contents, id)))
      continue;
    job.steps.add({.action = engine::Action::Refuse,
                   .resource = {.id = id, .label = "load balancer " + id.name(), .owner = site.owner},
                   .id = id,
                   .reason = "it belongs to someone else, and the cluster's cloud controller would take it over "
                             "because of its name; choose another cluster name or resource group"});
  }
  for (const blueprint::MachineGroup& group : blueprint::machine_groups(site)) {
    if (group.set.empty()) continue;
    std::string objection = group.duty == blueprint::MachineRole::ControlPlane ? objection_to(job, site, group) : "";
    if (objection.empty() && options.infra_only && needs_kubernetes(job, site, group))
      objection = "its machines must be drained and replaced, which needs Kubernetes; leave out --infra-only";
    if (objection.empty() || job.steps.at(group.set).action == engine::Action::Refuse) continue;
    engine::refuse(job.steps.at(group.set), std::move(objection));
    job.steps.at(group.set).fields.clear();
  }
}

//   control plane -> add-ons ---------------------------------------------------> Ready
//      sign in ----> each pool's token -> renewal -> joins -> labels, guard, setup -/
//
// In an upgrade, and to be replaced, pools wait for the add-ons.
Result<> MachinePlane::plan_nodes(Job& job, const Session& session, Target& live, const incluster::LocalFiles& files,
                                  const blueprint::Inputs& inputs, const ApplyOptions& options) const {
  const auto cluster = std::make_shared<SelfManaged>(session, live, open_machine_api(session, live.site()));
  job.apis[cluster->site.id] = cluster->api;
  cluster->inputs = inputs;
  cluster->rolled = options.roll;
  cluster->is_upgraded = needs_upgrade(job.state, cluster->site);
  cluster->api_unreachable = TRY(action_if_api_unreachable(job, session, cluster->site));
  if (!cluster->api_unreachable) cluster->nodes = TRY(cluster->api->client().and_then(kube::list_nodes));

  const StepId control_plane = TRY(add_control_plane(job, cluster, files));
  const StepIds add_ons = TRY(add_built_in_addons(job, cluster, files, control_plane));
  StepIds joins;
  for (const blueprint::MachineGroup& group : cluster->workers())
    joins.push_back(TRY(add_pool(job, cluster, group, add_ons)));
  TRY(add_lost_nodes(job, cluster));
  shrink_after_growing(job, cluster, joins);
  TRY(add_node_marks(job, cluster, joins));
  joins.push_back(control_plane);
  add_guarding(job, cluster, joins);
  // A machine takes one script at a time.
  const StepId setup = TRY(add_setup(job, cluster, blueprint::MachineRole::Worker, {cluster->step_id("guard")}));
  TRY(add_last_steps(job, cluster, {setup}));
  add_machine_readiness(job, cluster);
  return {};
}

Result<> MachinePlane::plan_power(Job& job, const Session& /*session*/, const blueprint::Site& site, Power /*power*/,
                                  bool /*infra_only*/) const {
  engine::refuse(job.steps.add(whole_cluster(site)),
                 "only an AKS cluster can be stopped and started; --cluster picks one cluster of a file");
  return {};
}

}  // namespace azkctl::planes
