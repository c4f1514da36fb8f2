#include "lifecycle/self_managed.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/cloud_provider.h"
#include "blueprint/founding.h"
#include "blueprint/load_balancers.h"
#include "lifecycle/built_in_addons.h"
#include "lifecycle/control_plane.h"
#include "lifecycle/live_machines.h"
#include "lifecycle/machine_readiness.h"
#include "lifecycle/machine_removal.h"
#include "lifecycle/node_marks.h"
#include "lifecycle/pool_joins.h"
#include "lifecycle/tenant_plane.h"

namespace azkctl::lifecycle {
namespace {

// Empty if the group can be made as the file says.
std::string objection_to(const Job& job, const blueprint::Site& site, const blueprint::MachineGroup& group) {
  const Json& set = blueprint::live_set(site, group.pool.name, job.state);
  if (set.is_null() || group.set.empty()) return {};
  if (ResourceId(core::text_at(set, "/id")) != group.set)
    return fmt::format("{} cannot change: that takes a rebuild, which azkctl never does implicitly",
                       group.at("compute"));
  if (group.duty != blueprint::Duty::ControlPlane || core::text_at(set, blueprint::authority_tag).empty()) return {};
  const auto count = std::ssize(machines_in(job.state, group.set));
  if (count == 0)
    return "every control-plane machine is gone, and the cluster's data with them; `azkctl destroy` clears the way for "
           "a new cluster";
  if (count > group.pool.count)
    return fmt::format("{} cannot go from {} to {}: this release does not take members out of etcd", group.at("count"),
                       count, *group.pool.count);
  return {};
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

engine::Step SelfManaged::step(const std::string& name, std::string label, Finding finding,
                               std::vector<ResourceId> after) const {
  return {.action = finding.action,
          .resource = {.id = step_id(name), .label = std::move(label), .owner = site.owner, .after = std::move(after)},
          .id = step_id(name),
          .reason = std::move(finding.reason),
          .fields = std::move(finding.fields)};
}

void add_machine_refusals(Job& job, const blueprint::Site& site, const engine::State& contents) {
  for (const ResourceId& id : {blueprint::service_balancer(site), site.named(types::load_balancer, "internal")}) {
    if (!contents.contains(id) || job.find(id) != nullptr || blueprint::is_made_for(site, body_in(contents, id)))
      continue;
    job.add({.action = engine::Action::Refuse,
             .resource = {.id = id, .label = "load balancer " + id.name(), .owner = site.owner},
             .id = id,
             .reason = "it is someone else's, and the cluster's cloud controller would take it over by its name; "
                       "choose another name or group"});
  }
  for (const blueprint::MachineGroup& group : blueprint::machine_groups(site)) {
    if (std::string objection = objection_to(job, site, group); !objection.empty()) {
      engine::Step& step = *job.find(group.set);
      step.action = engine::Action::Refuse;
      step.reason = std::move(objection);
      step.fields.clear();
    }
  }
}

Result<std::optional<Finding>> add_self_managed(Job& job, const Session& session, const Target& target,
                                                const LocalFiles& files) {
  const auto cluster = std::make_shared<SelfManaged>(
      session, target, std::static_pointer_cast<MachineApi>(job.api(session, target.site())));
  cluster->blind = TRY(blind_finding(job, session, cluster->site));
  if (!cluster->blind) cluster->nodes = TRY(cluster->api->client().and_then(kube::list_nodes));

  if (cluster->is_hosted()) {
    TRY(add_hosted_control_plane(job, cluster));
  } else {
    add_control_plane(job, cluster);
  }
  std::vector<ResourceId> needed = TRY(add_built_in_addons(job, cluster, files));
  std::vector<ResourceId> joins;
  for (const blueprint::MachineGroup& group : cluster->workers()) {
    add_scale_in(job, cluster, group);
    joins.push_back(TRY(add_pool_join(job, cluster, group)));
  }
  needed.push_back(TRY(add_node_marks(job, cluster, joins)));
  add_machine_readiness(job, cluster, needed);
  return cluster->blind;
}

std::vector<engine::Step*> steps_of(Job& job, const blueprint::MachineGroup& group) {
  std::vector<engine::Step*> steps{job.find(group.set)};
  for (const std::string& name : blueprint::machine_names(group))
    steps.push_back(job.find(group.set.group().provided(types::vm, name)));
  return steps;
}

}  // namespace azkctl::lifecycle
