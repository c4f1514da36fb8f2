#include "ops/destroy.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/machines/backups.h"
#include "clients/arm/api.h"
#include "engine/ownership.h"
#include "ops/waves.h"
#include "planes/guards.h"
#include "planes/plane.h"
#include "planes/survey.h"
#include "pools/departures.h"
#include "resources/data_types.h"
#include "resources/foreign_use.h"
#include "resources/owned.h"
#include "resources/shared_roles.h"
#include "resources/sparing.h"
#include "resources/unmanaged_roles.h"
#include "terraform/provisioner/provisioner.h"

namespace azkctl::ops {
namespace {

using Resources = std::vector<engine::Resource>;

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
  const std::vector<std::string> others = names_not_among(contents, gone);
  if (others.empty()) return work.carry_out();
  return fail("it stays, because it now holds " + core::join(others, ", "), {}, left_undone);
}

// `going` is what Azure deletes along with the steps' own resources.
void add_group_deletions(Job& job, const Resources& owned, const engine::State& contents, std::set<ResourceId> going,
                         bool has_provisioner) {
  for (const engine::Step& step : job.steps) going.insert(step.id);
  for (const engine::Resource& group : owned) {
    if (!group.id.is_a(types::group)) continue;
    const engine::ClusterScope scope(job, group.owner);
    std::vector<ResourceId> inside;
    for (const auto& [id, body] : contents) {
      // The list may still show what an earlier run has deleted. But an entry whose claim is lost looks the same.
      const bool lags = !job.state.contains(id) &&
                        engine::owner_of(*body, engine::Mark::TopTags, id).identity == group.owner &&
                        (resources::is_of_our_kinds(id) ||
                         (resources::holds_no_data(id) && resources::collections_within(id).empty()));
      if (lags) going.insert(id);
      if (id.lies_within(group.id)) inside.push_back(id);
    }
    // Which of these resources extras/provisioner deletes is known only after it has run.
    if (const std::vector<std::string> staying = names_not_among(inside, going); !staying.empty() && !has_provisioner) {
      job.notes.add(fmt::format("{} stays: it holds {}", group.label, core::join(staying, ", ")));
    } else {
      job.steps.add(
          resources::deletion(job.state, group,
                              staying.empty() ? "azkctl created it, and it holds nothing else"
                                              : "azkctl created it; it is deleted only if it is empty by then"),
          {}, [going](const Work& work) { return delete_group_if_empty(work, going); });
    }
  }
}

// A VNet stays if it is not ours, or if it holds someone else's resources. Our subnets in it are still deleted.
bool vnet_stays(const Job& job, const ResourceId& vnet, const Resources& owned) {
  return !std::ranges::contains(owned, vnet, &engine::Resource::id) ||
         !resources::foreign_parts_of_vnet(job.state, vnet, owned).empty();
}

// Our subnet in another cluster's VNet gets its own step, since its NAT gateway and its claim must be deleted after it.
bool goes_with_vnet(const Job& job, const engine::Resource& subnet, const Resources& owned) {
  return subnet.holder == subnet.id.parent() && !vnet_stays(job, subnet.holder, owned);
}

// A subnet that the file lists as existing is not deleted, even if an old claim says that it is ours.
void disown_existing_subnets(Job& job, const blueprint::Site& site, Resources& owned) {
  const engine::ClusterScope scope(job, site.owner);
  for (const config::Subnet& subnet : site.cluster.network.subnets) {
    const auto is_this_subnet = [&](const engine::Resource& each) {
      return each.owner == site.owner && each.id == site.subnet(subnet.name);
    };
    if (!subnet.cidr && std::erase_if(owned, is_this_subnet) > 0)
      job.notes.add(fmt::format("subnet {} stays: the file lists it as existing", subnet.name));
  }
}

void add_what_is_not_ours(Job& job, const blueprint::Site& site, const Resources& owned) {
  const auto is_foreign = [&](const ResourceId& id) {
    return job.state.contains(id) && !std::ranges::contains(owned, id, &engine::Resource::id);
  };
  const engine::ClusterScope scope(job, site.owner);
  if (is_foreign(site.id))
    engine::refuse(job.steps.add(whole_cluster(site)), "azkctl did not create it, and so does not delete it");
  if (!job.state.contains(site.id) && !std::ranges::contains(owned, site.owner, &engine::Resource::owner))
    job.warnings.add(
        fmt::format("the cluster {} does not exist in the group {}", site.cluster.name, site.group.name()));
  if (is_foreign(site.group))
    job.notes.add(fmt::format("group {} stays: it was not created for this cluster", site.group.name()));
}

void add_deletions(Job& job, const Resources& owned) {
  for (const engine::Resource& resource : owned) {
    const ResourceId& id = resource.id;
    // A stopped cluster would refuse the deletion of a window.
    const bool goes_with_parent =
        id.is_a(types::agent_pool) ||
        (id.is_a(types::maintenance_window) && engine::is_stopped(body_in(job.state, id.parent()))) ||
        (id.is_a(types::subnet) && goes_with_vnet(job, resource, owned));
    if (goes_with_parent || id.is_a(types::group)) continue;
    const engine::ClusterScope scope(job, resource.owner);
    if (id.is_a(types::vnet) && vnet_stays(job, id, owned)) {
      job.notes.add(fmt::format("{} stays: it holds {}", resource.label,
                                core::join(resources::foreign_parts_of_vnet(job.state, id, owned), ", ")));
    } else {
      job.steps.add(resources::deletion(job.state, resource,
                                        blueprint::is_backup_account(id)
                                            ? "azkctl created it, and all the backups in it are deleted too"
                                            : "azkctl created it"));
    }
  }
}

// What the phases hand on to each other.
struct Destroying {
  const Session& session;
  std::span<const Target> targets;
  const RemovalOptions& options;

  planes::Survey survey{session};
  planes::Destruction found{targets, survey.contents()};
  Job job{.consent = {.destroys = true, .deletes_data = options.delete_data}};
  resources::IdentityUsers identity_users;
  bool is_refused_whole = false;
};

Result<> read_what_is_left(Destroying& run) {
  TRY(run.survey.find(run.targets));
  run.job.state = run.survey.state();
  run.is_refused_whole = std::ranges::any_of(run.targets, [&](const Target& target) {
    return planes::refuse_other_kind(run.job, target.site()) || planes::refuse_other_region(run.job, target.site());
  });
  return {};
}

Result<> delete_what_is_ours(Destroying& run) {
  Resources& owned = run.found.owned;
  for (const Target& target : run.targets)
    owned.append_range(TRY(resources::owned_resources(run.job.state, target.site().owner)));
  for (const Target& target : run.targets) disown_existing_subnets(run.job, target.site(), owned);
  for (const Target& target : run.targets) add_what_is_not_ours(run.job, target.site(), owned);
  add_deletions(run.job, owned);
  return {};
}

Result<> refuse_if_protected(Destroying& run) {
  std::optional<Job> refused = planes::protection_refusals(run.job, run.targets);
  run.is_refused_whole = refused.has_value();
  if (refused) run.job = *std::move(refused);
  return {};
}

Result<> find_what_goes_along(Destroying& run) {
  TRY(resources::spare_data(run.job, run.session, run.found.owned, run.identity_users));
  for (const Target& target : run.targets) {
    const blueprint::Site site = target.site();
    const engine::ClusterScope scope(run.job, site.owner);
    TRY(planes::plane_of(target.cluster).plan_destroy(run.job, run.session, site, run.found));
    TRY(pools::add_node_losses(run.job, run.session, site, planes::api_of(run.job, run.session, site),
                               pools::NodeCheck::IfApiAnswers));
  }
  for (const Target& target : run.targets) {
    const engine::ClusterScope scope(run.job, target.site().owner);
    TRY(planes::plane_of(target.cluster).plan_unlinking(run.job, run.session, target, run.found));
  }
  return {};
}

Result<> delete_empty_groups(Destroying& run) {
  add_group_deletions(run.job, run.found.owned, run.found.contents, run.found.going_along,
                      !run.targets.empty() && !provisioner::provisioner_folder(run.targets[0].cluster).empty());
  return {};
}

Result<> put_in_order(Destroying& run) {
  for (const Target& target : run.targets) {
    const engine::ClusterScope scope(run.job, target.site().owner);
    resources::leave_roles_to_others(run.job, target.site());
    TRY(resources::keep_shared_roles(run.job, run.session, target.site(), run.identity_users));
  }
  resources::order_deletions(run.job.steps);
  for (const Target& target : run.targets) {
    if (run.job.has_changes() && !run.options.infra_only) planes::require_lease(run.job, run.session, target.site());
  }
  if (run.job.has(engine::Action::Refuse)) return {};
  TRY(provisioner::add_provisioners(run.job, run.session, run.targets));
  return destroy_in_waves(run.job, run.targets);
}

}  // namespace

Result<Job> plan_destroy(const Session& session, std::span<const Target> targets, const RemovalOptions& options) {
  Destroying run{session, targets, options};
  for (const auto phase : {read_what_is_left, delete_what_is_ours, refuse_if_protected, find_what_goes_along,
                           delete_empty_groups, put_in_order}) {
    TRY(phase(run));
    if (run.is_refused_whole) break;
  }
  return std::move(run.job);
}

}  // namespace azkctl::ops
