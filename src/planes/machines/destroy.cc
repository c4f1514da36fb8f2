// What a self-managed cluster has in its group that azkctl did not send itself: what goes with its machines, and what
// its cloud controller and disk driver made.

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/machines/cloud_provider.h"
#include "clients/arm/api.h"
#include "planes/machines/live_machines.h"
#include "planes/machines/plane.h"
#include "pools/departures.h"
#include "resources/owned.h"
#include "resources/sparing.h"

namespace azkctl::planes {
namespace {

using blueprint::is_made_for;

// It has no mark of ours for the driver to check.
engine::Step& add_plain_deletion(Job& job, const blueprint::Site& site, const ResourceId& id, std::string_view noun,
                                 engine::Harm harm, std::string reason, const StepIds& after = {}) {
  const std::string label = fmt::format("{} {}", noun, id.name());
  engine::Step step = resources::deletion({}, {.id = id, .label = label, .owner = site.owner}, std::move(reason));
  step.effects = {{harm, label, id}};
  return job.steps.add(std::move(step), after, [](const Work& work) -> Result<> {
    TRY(work.session.arm.run({.method = "DELETE", .path = arm::path_of(work.step.id)},
                             TRY(work.pass.permit(work.step.id))));
    return {};
  });
}

// Its volume may have been given the policy Retain since the plan. By now the API may be gone with its load balancer.
Result<> recheck_reclaim_policy(const Work& work, ClusterApi& api) {
  if (!api.client().and_then([](const kube::Client& client) { return client.brief(probe_timeout).get("/version"); }))
    return {};
  const auto policies = resources::reclaim_policies(api);
  if (!policies || !policies->contains(work.step.id) || policies->at(work.step.id) == "Delete") return {};
  return work.pass.admit(std::array{engine::Effect{engine::Harm::Data, work.step.resource.label}});
}

// Each machine that goes, with the step that deletes it.
std::map<ResourceId, ResourceId> machines_to_delete(const Job& job, const blueprint::Site& site) {
  std::map<ResourceId, ResourceId> machines;
  for (const engine::Step& step : job.steps) {
    if (step.resource.owner != site.owner) continue;
    if (step.id.is_a(types::vm)) machines[step.id] = step.id;
    if (!step.id.is_a(types::scale_set)) continue;
    for (const Machine& machine : machines_in(job.state, step.id)) machines.emplace(machine.id, step.id);
  }
  return machines;
}

std::set<ResourceId> going_along(const Job& job, const std::map<ResourceId, ResourceId>& machines) {
  std::set<ResourceId> ids;
  for (const auto& [machine, step] : machines) {
    const Json& properties = core::at(body_in(job.state, machine), "/properties");
    ids.insert(machine);
    ids.emplace(core::text_at(properties, "/storageProfile/osDisk/managedDisk/id"));
    for (const Json& disk : core::list_at(properties, "/storageProfile/dataDisks")) {
      if (core::text_at(disk, "/createOption") == "Empty") ids.emplace(core::text_at(disk, "/managedDisk/id"));
    }
    for (const Json& nic : core::list_at(properties, "/networkProfile/networkInterfaces"))
      ids.emplace(core::text_at(nic, "/id"));
  }
  return ids;
}

struct DiskPlanner {
  Job& job;
  const blueprint::Site& site;
  std::map<ResourceId, ResourceId> machines;

  bool is_control_plane(const ResourceId& step) const {
    return blueprint::pool_of(body_in(job.state, step)) == config::control_plane_pool;
  }

  // The control plane outlasts the disks that are not its own, so that a rerun can still ask about them.
  engine::Step& add(const ResourceId& id, const Json& disk, engine::Harm harm, std::string reason) {
    const auto holder = machines.find(ResourceId(core::text_at(disk, "/managedBy")));
    const bool on_control_plane = holder != machines.end() && is_control_plane(holder->second);
    StepIds after;
    for (const ResourceId& step : machines | std::views::values | std::ranges::to<std::set>()) {
      if (on_control_plane || !is_control_plane(step)) {
        after.emplace_back(step);
      } else {
        job.steps.order({id}, step);
      }
    }
    return add_plain_deletion(job, site, id, "disk", harm, std::move(reason), after);
  }
};

// Returns all of the cluster's, also those that stay.
Result<std::set<ResourceId>> add_disks(DiskPlanner planner, const Session& session, const std::set<ResourceId>& along) {
  const blueprint::Site& site = planner.site;
  std::vector<core::Document> disks = TRY(session.arm.list(arm::list_path(site.group, types::disk)));
  std::erase_if(disks, [&](const core::Document& disk) {
    return along.contains(ResourceId(core::text_at(*disk, "/id"))) ||
           !core::at(*disk, "/tags").contains("kubernetes.io-created-for-pv-name");
  });
  std::set<ResourceId> ours;
  if (disks.empty()) return ours;

  const std::shared_ptr<ClusterApi> api = api_of(planner.job, session, site);
  const auto policies =
      api->sign_in().and_then([&](const kube::Credentials&) { return resources::reclaim_policies(*api); });
  if (!policies && policies.error().code == core::codes::interrupted) return std::unexpected(policies.error());
  for (const core::Document& disk : disks) {
    const ResourceId id(core::text_at(*disk, "/id"));
    const std::string policy = policies && policies->contains(id) ? policies->at(id) : "";
    if (policy.empty() && !is_made_for(site, *disk)) continue;
    ours.insert(id);
    if (policy == "Delete") {
      precede(planner.add(id, *disk, engine::Harm::Cluster, "its volume is not retained"),
              [api](const Work& work) { return recheck_reclaim_policy(work, *api); });
    } else if (planner.job.consent.deletes_data) {
      planner.add(id, *disk, engine::Harm::Data, "it belongs to the cluster, and --delete-data is given");
    } else {
      planner.job.notes.add(fmt::format("disk {} stays without --delete-data: {}", id.name(),
                                        resources::why_retained(policies.has_value(), policy)));
    }
  }
  return ours;
}

}  // namespace

// A disk goes only if Kubernetes says that its volume is not retained, or with consent; otherwise it is noted and
// stays.
Result<> MachinePlane::plan_destroy(Job& job, const Session& session, const blueprint::Site& site,
                                    Destruction& found) const {
  for (engine::Step& step : job.steps) {
    if (step.resource.owner == site.owner && step.resource.rank == 0 &&
        (step.id.is_a(types::vm) || step.id.is_a(types::scale_set)))
      pools::declare_departure(job, step, {Departure::Kind::ByAzure, nodes_on(job.state, step.id)});
  }
  const std::map<ResourceId, ResourceId> machines = machines_to_delete(job, site);
  const std::set<ResourceId> along = going_along(job, machines);
  const std::set<ResourceId> disks = TRY(add_disks({job, site, machines}, session, along));

  // From Network itself: the group's own list may lag behind a new Service.
  for (const auto& [type, noun] : {std::pair{types::load_balancer, "load balancer"}, {types::public_ip, "address"}}) {
    const std::vector<core::Document> listed = TRY(session.arm.list(arm::list_path(site.group, type)));
    for (const core::Document& item : listed) {
      const ResourceId id(core::text_at(*item, "/id"));
      if (is_made_for(site, *item) && job.steps.find(id) == nullptr)
        add_plain_deletion(job, site, id, noun, engine::Harm::None, "the cluster's cloud controller made it");
    }
  }
  for (const auto& [id, body] : found.contents) {
    // The disk driver names a snapshot's disk in this tag.
    if (job.consent.deletes_data && id.is_a(types::snapshot) &&
        disks.contains(ResourceId(core::text_at(*body, "/tags/source_volume_id"))))
      add_plain_deletion(job, site, id, "snapshot", engine::Harm::Data,
                         "it belongs to the cluster, and --delete-data is given");
  }
  found.going_along.insert_range(along);
  return {};
}

}  // namespace azkctl::planes
