#include "lifecycle/destroy.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/grants.h"
#include "engine/ownership.h"
#include "lifecycle/controller_leftovers.h"
#include "lifecycle/data_types.h"
#include "lifecycle/departures.h"
#include "lifecycle/guards.h"
#include "lifecycle/mistaken_file.h"
#include "lifecycle/node_group_data.h"
#include "lifecycle/owned_resources.h"
#include "lifecycle/power.h"
#include "lifecycle/provisioner.h"
#include "lifecycle/sparing.h"
#include "lifecycle/survey.h"
#include "lifecycle/tenant_removal.h"
#include "lifecycle/unmanaged_roles.h"

namespace azkctl::lifecycle {
namespace {

using Resources = std::vector<engine::Resource>;

// What Azure deletes together with an AKS cluster.
Result<engine::Effects> cluster_losses(const Session& session, const engine::Resource& cluster, const Json& body,
                                       ClusterApi& api, const std::set<ResourceId>& deleted_first) {
  // Once Azure is deleting it, refusing would save nothing.
  if (body.is_null() || engine::phase_of(body) == engine::Phase::Deleting ||
      core::text_at(body, "/properties/nodeResourceGroup").empty())
    return engine::Effects();
  engine::Effects effects = TRY(node_group_losses(session, cluster.id, body, api, deleted_first));
  for (const core::Document& pool : TRY(session.arm.list(arm::list_path(cluster.id, types::agent_pool)))) {
    const ResourceId id(core::text_at(*pool, "/id"));
    if (engine::owner_of(*pool, engine::Mark::PropertyTags, id).identity != cluster.owner)
      effects.push_back(
          {engine::Harm::Foreign, fmt::format("the pool {} (not azkctl's)", id.name()), id, "remove it first"});
  }
  return effects;
}

// Call it once the other deletions are settled, since entries of `resources` may lie in the node group.
Result<> add_cluster_losses(Job& job, const Session& session, const blueprint::Site& site) {
  engine::Step* step = job.find(site.managed_cluster);
  if (step == nullptr || step->action != engine::Action::Delete) return {};
  const Json& body = body_in(job.state, step->id);
  if (engine::phase_of(body) == engine::Phase::Deleting) {
    step->reason = "it is being deleted, which is awaited";
    return {};
  }
  const auto deleted_first = job.plan.steps | std::views::transform(&engine::Step::id) | std::ranges::to<std::set>();
  const std::shared_ptr<ClusterApi> api = job.api(session, site);
  step->reason = "with its nodes and load balancers in " + core::text_at(body, "/properties/nodeResourceGroup");
  step->effects.append_range(TRY(cluster_losses(session, step->resource, body, *api, deleted_first)));
  job.precede(step->id, [api, deleted_first](const Work& work) -> Result<> {
    const core::Document live = TRY(work.session.arm.settle(arm::path_of(work.step.id)));
    return work.pass.admit(TRY(cluster_losses(work.session, work.step.resource, *live, *api, deleted_first)));
  });
  if (!is_stopped(body)) declare_departure(job, *step, {Departure::Kind::ByAzure, all_nodes()});
  return {};
}

std::vector<std::string> names_not_among(const std::vector<ResourceId>& ids, const std::set<ResourceId>& going) {
  std::vector<std::string> names;
  for (const ResourceId& id : ids) {
    if (!going.contains(id) && !going.contains(id.parent()))
      names.push_back(fmt::format("{} ({})", id.name(), id.type()));
  }
  return names;
}

// Deleting a group deletes all that is in it, so it is looked into once more at the last moment.
Result<> delete_group_if_empty(const Work& work, const std::set<ResourceId>& gone) {
  std::vector<ResourceId> contents;
  const std::vector<core::Document> listed = TRY(work.session.arm.list(arm::contents_path(work.step.id)));
  contents.reserve(listed.size());
  for (const core::Document& item : listed) contents.emplace_back(core::text_at(*item, "/id"));
  const std::vector<std::string> strangers = names_not_among(contents, gone);
  if (strangers.empty()) return work.carry_out();
  return fail("it stays, because it now holds " + core::join(strangers, ", "), {}, left_undone);
}

// `going` is what Azure deletes along with the steps' own resources.
void add_group_deletions(Job& job, const Resources& owned, const engine::State& contents, std::set<ResourceId> going,
                         bool has_provisioner) {
  for (const engine::Step& step : job.plan.steps) going.insert(step.id);
  for (const engine::Resource& group : owned) {
    if (!group.id.is_a(types::group)) continue;
    std::vector<ResourceId> inside;
    for (const auto& [id, body] : contents) {
      // The list may still show what an earlier run has deleted. But an entry whose claim is lost looks the same.
      const bool lags = !job.state.contains(id) &&
                        engine::owner_of(*body, engine::Mark::TopTags, id).identity == group.owner &&
                        (is_of_our_kinds(id) || (holds_no_data(id) && collections_within(id).empty()));
      if (lags) going.insert(id);
      if (id.lies_within(group.id)) inside.push_back(id);
    }
    // Which of them extras/provisioner takes along shows only once it has run.
    if (const std::vector<std::string> staying = names_not_among(inside, going); !staying.empty() && !has_provisioner) {
      job.plan.notes.push_back(fmt::format("{} stays: it holds {}", group.label, core::join(staying, ", ")));
    } else {
      job.add(deletion(job.state, group,
                       staying.empty() ? "azkctl created it, and it holds nothing else"
                                       : "azkctl created it; it goes only if it is empty by then"),
              [going](const Work& work) { return delete_group_if_empty(work, going); });
    }
  }
}

// What stays of a network of ours in which someone else has something: the VNet alone.
bool vnet_stays(const Job& job, const ResourceId& vnet, const Resources& owned) {
  return !std::ranges::contains(owned, vnet, &engine::Resource::id) ||
         !strangers_in_vnet(job.state, vnet, owned).empty();
}

// A guest's subnet goes by itself, since its gateway and its claim must not go before it.
bool goes_with_vnet(const Job& job, const engine::Resource& subnet, const Resources& owned) {
  return subnet.holder == subnet.id.parent() && !vnet_stays(job, subnet.holder, owned);
}

// A subnet of someone else's whose traffic leaves through this gateway or address; empty if there is none.
std::string stranger_behind(const Job& job, const ResourceId& id, const Resources& owned) {
  const Json& body = body_in(job.state, id);
  if (id.is_a(types::public_ip))
    return stranger_behind(job, ResourceId(core::text_at(body, "/properties/natGateway/id")), owned);
  if (!id.is_a(types::nat_gateway)) return {};
  for (const Json& attached : core::list_at(body, "/properties/subnets")) {
    const ResourceId subnet(core::text_at(attached, "/id"));
    if (!std::ranges::contains(owned, subnet, &engine::Resource::id)) return subnet.name();
  }
  return {};
}

// The file's word that a subnet is someone else's counts for more than an old claim.
void disown_existing_subnets(Job& job, const blueprint::Site& site, Resources& owned) {
  for (const config::Subnet& subnet : site.cluster.network.subnets) {
    const auto is_it = [&](const engine::Resource& each) {
      return each.owner == site.owner && each.id == site.subnet(subnet.name);
    };
    if (!subnet.cidr && std::erase_if(owned, is_it) > 0)
      job.plan.notes.push_back(fmt::format("subnet {} stays: the file lists it as existing", subnet.name));
  }
}

void add_what_is_not_ours(Job& job, const blueprint::Site& site, const Resources& owned) {
  const auto is_foreign = [&](const ResourceId& id) {
    return job.state.contains(id) && !std::ranges::contains(owned, id, &engine::Resource::id);
  };
  if (is_foreign(site.managed_cluster)) {
    job.add({.action = engine::Action::Refuse,
             .resource = {.id = site.managed_cluster, .label = "cluster " + site.cluster.name, .owner = site.owner},
             .id = site.managed_cluster,
             .reason = "azkctl did not create it, so it does not delete it"});
  }
  if (is_foreign(site.group))
    job.plan.notes.push_back(fmt::format("group {} stays: it was not created for this cluster", site.group.name()));
}

// Azure takes one assignment of a role, so a second cluster with the same identity relies on the first one's.
void warn_of_shared_identities(Job& job, const blueprint::Site& site, const Resources& owned) {
  const auto is_dropped_role = [&](const engine::Step& step) {
    return step.id.is_a(types::role_assignment) && step.resource.owner == site.owner;
  };
  if (std::ranges::none_of(job.plan.steps, is_dropped_role) || site.cluster.plane != config::Plane::Aks) return;
  std::set<ResourceId> told;
  for (const blueprint::Grant& grant : blueprint::grants_of(site)) {
    const ResourceId& identity = grant.principal.source;
    if (!identity.is_a(types::identity) || std::ranges::contains(owned, identity, &engine::Resource::id) ||
        !told.insert(identity).second)
      continue;
    job.plan.warnings.push_back(
        fmt::format("identity {} loses the roles that {} gave it; if another cluster shares it, apply that one next",
                    identity.name(), site.cluster.name));
  }
}

void add_deletions(Job& job, const Resources& owned) {
  for (const engine::Resource& resource : owned) {
    const ResourceId& id = resource.id;
    // A stopped cluster would refuse the deletion of a window.
    const bool goes_with_parent = id.is_a(types::agent_pool) ||
                                  (id.is_a(types::maintenance_window) && is_stopped(body_in(job.state, id.parent()))) ||
                                  (id.is_a(types::subnet) && goes_with_vnet(job, resource, owned));
    if (goes_with_parent || id.is_a(types::group)) continue;
    if (id.is_a(types::vnet) && vnet_stays(job, id, owned)) {
      job.plan.notes.push_back(fmt::format("{} stays: it holds {}", resource.label,
                                           core::join(strangers_in_vnet(job.state, id, owned), ", ")));
    } else if (const std::string subnet = stranger_behind(job, id, owned); !subnet.empty()) {
      job.plan.notes.push_back(fmt::format("{} stays: the subnet {} uses it", resource.label, subnet));
    } else {
      job.add(deletion(job.state, resource, "azkctl created it"));
      if (resource.rank == 0 && (id.is_a(types::vm) || id.is_a(types::scale_set)))
        declare_departure(job, job.plan.steps.back(), {Departure::Kind::ByAzure, nodes_on(job.state, id)});
    }
  }
}

}  // namespace

Result<Job> plan_destroy(const Session& session, std::span<const Target> targets, const RemovalOptions& options) {
  Survey survey(session);
  TRY(survey.find(targets));
  Job job{.state = survey.state(), .consent = {.destroys = true, .deletes_data = options.delete_data}};
  for (const Target& target : targets) {
    if (refuse_other_kind(job, target.site()) || refuse_other_region(job, target.site())) return job;
  }
  Resources owned;
  for (const Target& target : targets) owned.append_range(TRY(owned_resources(job.state, target.site().owner)));
  for (const Target& target : targets) disown_existing_subnets(job, target.site(), owned);
  for (const Target& target : targets) add_what_is_not_ours(job, target.site(), owned);

  add_deletions(job, owned);
  if (std::optional<Job> refused = protection_refusals(job, targets)) return *std::move(refused);
  TRY(spare_data(job, session, owned));
  std::set<ResourceId> along;
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    TRY(add_cluster_losses(job, session, site));
    if (target.cluster.plane != config::Plane::Aks)
      along.insert_range(TRY(add_controller_leftovers(job, session, site, survey.contents())));
    TRY(add_node_losses(job, session, site, Sight::IfItAnswers));
  }
  TRY(add_tenant_removals(job, session, targets));
  add_group_deletions(job, owned, survey.contents(), along,
                      !targets.empty() && !provisioner_folder(targets[0].cluster).empty());
  for (const Target& target : targets) {
    leave_roles_to_others(job, target.site());
    warn_of_shared_identities(job, target.site(), owned);
  }
  order_deletions(job.plan.steps);
  for (const Target& target : targets) {
    if (job.plan.has_changes() && !options.infra_only) require_lease(job, session, target.site());
  }
  return job;
}

}  // namespace azkctl::lifecycle
