#include "lifecycle/self_managed.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/changes.h"
#include "blueprint/cloud_provider.h"
#include "blueprint/creation_settings.h"
#include "blueprint/load_balancers.h"
#include "core/azure_types.h"
#include "core/marks.h"
#include "lifecycle/built_in_addons.h"
#include "lifecycle/control_plane.h"
#include "lifecycle/kubeadm_upgrade.h"
#include "lifecycle/live_machines.h"
#include "lifecycle/machine_growth.h"
#include "lifecycle/machine_readiness.h"
#include "lifecycle/node_marks.h"
#include "lifecycle/pool_joins.h"
#include "lifecycle/renewal.h"
#include "lifecycle/set_replacement.h"
#include "lifecycle/tenant_plane.h"

namespace azkctl::lifecycle {
namespace {

// Empty if the control plane can be made as the file says.
std::string objection_to(const Job& job, const blueprint::Site& site, const blueprint::MachineGroup& group) {
  const Json& set = blueprint::live_set(site, group.pool.name, job.state);
  if (set.is_null()) return {};
  if (ResourceId(core::text_at(set, "/id")) != group.set)
    return fmt::format("{} cannot change: {}", group.at("compute"),
                       blueprint::change_of(group.at("compute"), site.cluster.plane)->remark);
  if (!core::text_at(set, marks::authority_tag).empty() && machines_in(job.state, group.set).empty())
    return "every control-plane machine is gone, and the cluster's data with them; `azkctl destroy` clears the way for "
           "a new cluster";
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
  const bool is_founded = !core::text_at(set, marks::authority_tag).empty();
  if (group.duty == blueprint::Duty::ControlPlane &&
      (surplus_in(job.state, group) > 0 || (is_founded && needs_upgrade(job.state, site))))
    return true;
  return std::ranges::any_of(job.plan.steps, [&](const engine::Step& step) {
    const bool renews = step.action == engine::Action::Roll || step.action == engine::Action::Replace;
    return renews && step.resource.owner == site.owner && pool_of(body_in(job.state, step.id)) == group.pool.name;
  });
}

// `add_ons` are the steps after which new nodes can turn Ready.
Result<ResourceId> add_pool(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                            const std::vector<ResourceId>& add_ons) {
  // A tenant's add-ons wait for its workers, and its control plane is upgraded by then.
  const std::vector<ResourceId> foundation = cluster->is_hosted() ? std::vector{control_plane_id(*cluster)} : add_ons;
  TRY(add_set_replacement(job, cluster, group, foundation));
  if (!cluster->is_upgraded && job.find(group.set)->action != engine::Action::Roll)
    return add_pool_join(job, cluster, group, {sign_in_id(cluster->site)});
  job.find(group.set)->resource.after.append_range(foundation);
  return add_pool_join(job, cluster, group, foundation);
}

// The pods that a scale-in sets free may need the nodes that other pools are about to get.
void shrink_after_growing(Job& job, const SharedCluster& cluster, const std::vector<ResourceId>& joins) {
  std::vector<ResourceId> shrinking;
  std::vector<ResourceId> after;
  std::vector<const blueprint::MachineGroup*> others;
  for (const auto& [group, join] : std::views::zip(cluster->workers(), joins)) {
    if (const engine::Step& set = *job.find(group.set); set.action == engine::Action::Update && set.nodes > 0) {
      shrinking.push_back(group.set);
    } else if (std::ranges::any_of(steps_of(job, group), &engine::Step::is_change)) {
      after.push_back(join);
      others.push_back(&group);
    }
  }
  if (shrinking.empty() || others.empty()) return;
  const engine::Step grown = cluster->step("grown", "new nodes of the other pools", {engine::Action::Confirm}, after);
  for (const ResourceId& set : shrinking) job.find(set)->resource.after.push_back(grown.id);
  job.add(grown, [cluster, others](const Work& work) -> Result<> {
    for (const blueprint::MachineGroup* group : others)
      TRY(await_machines(work, *cluster, *group, [](const Machine&) { return true; }));
    return {};
  });
}

}  // namespace

SelfManaged::SelfManaged(const Session& run, Target described, std::shared_ptr<MachineApi> way_in)
    : session(run),
      target(std::move(described)),
      site(target.site()),
      groups(blueprint::machine_groups(site)),
      api(std::move(way_in)) {
  std::erase_if(groups, [](const blueprint::MachineGroup& group) { return group.duty == blueprint::Duty::Bastion; });
}

engine::Step SelfManaged::step(const std::string& name, std::string label, PlannedAction planned,
                               std::vector<ResourceId> after) const {
  return {.action = planned.action,
          .resource = {.id = step_id(name), .label = std::move(label), .owner = site.owner, .after = std::move(after)},
          .id = step_id(name),
          .reason = std::move(planned.reason),
          .fields = std::move(planned.fields)};
}

void add_machine_refusals(Job& job, const blueprint::Site& site, const engine::State& contents, bool infra_only) {
  for (const ResourceId& id : {blueprint::service_balancer(site), site.named(types::load_balancer, "internal")}) {
    if (!contents.contains(id) || job.find(id) != nullptr || blueprint::is_made_for(site, body_in(contents, id)))
      continue;
    job.add({.action = engine::Action::Refuse,
             .resource = {.id = id, .label = "load balancer " + id.name(), .owner = site.owner},
             .id = id,
             .reason = "it is someone else's, and the cluster's cloud controller would take it over by its name; "
                       "choose another name or group"});
  }
  if (std::string objection = site.cluster.plane == config::Plane::Hosted ? version_refusal(job.state, site) : "";
      !objection.empty())
    engine::refuse(*job.find(site.identity), std::move(objection));
  for (const blueprint::MachineGroup& group : blueprint::machine_groups(site)) {
    if (group.set.empty()) continue;
    std::string objection = group.duty == blueprint::Duty::ControlPlane ? objection_to(job, site, group) : "";
    if (objection.empty() && infra_only && needs_kubernetes(job, site, group))
      objection = "its machines are to be drained and renewed, which takes Kubernetes; leave out --infra-only";
    if (objection.empty() || job.find(group.set)->action == engine::Action::Refuse) continue;
    engine::refuse(*job.find(group.set), std::move(objection));
    job.find(group.set)->fields.clear();
  }
}

Result<std::optional<PlannedAction>> add_self_managed(Job& job, const Session& session, const Target& target,
                                                      const LocalFiles& files, const blueprint::Inputs& inputs,
                                                      const std::vector<std::string>& rolled) {
  const auto cluster = std::make_shared<SelfManaged>(
      session, target, std::static_pointer_cast<MachineApi>(job.api(session, target.site())));
  cluster->inputs = inputs;
  cluster->rolled = rolled;
  cluster->is_upgraded = needs_upgrade(job.state, cluster->site);
  cluster->api_unreachable = TRY(action_if_api_unreachable(job, session, cluster->site));
  if (!cluster->api_unreachable) cluster->nodes = TRY(cluster->api->client().and_then(kube::list_nodes));

  if (cluster->is_hosted()) {
    TRY(add_hosted_control_plane(job, cluster));
  } else {
    add_control_plane(job, cluster);
  }
  ResourceId settled = control_plane_id(*cluster);
  if (cluster->is_upgraded && !cluster->is_hosted()) settled = add_kubeadm_upgrade(job, cluster, files, settled);
  std::vector<ResourceId> needed = TRY(add_built_in_addons(job, cluster, files, settled));
  std::vector<ResourceId> joins;
  for (const blueprint::MachineGroup& group : cluster->workers())
    joins.push_back(TRY(add_pool(job, cluster, group, needed)));
  shrink_after_growing(job, cluster, joins);
  needed.push_back(TRY(add_node_marks(job, cluster, joins)));
  add_machine_readiness(job, cluster, needed);
  return cluster->api_unreachable;
}

std::vector<engine::Step*> steps_of(Job& job, const blueprint::MachineGroup& group) {
  std::vector<engine::Step*> steps{job.find(group.set)};
  for (const std::string& name : blueprint::machine_names(group))
    steps.push_back(job.find(group.set.group().provided(types::vm, name)));
  return steps;
}

}  // namespace azkctl::lifecycle
