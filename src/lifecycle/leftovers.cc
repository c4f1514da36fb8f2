#include "lifecycle/leftovers.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/claims.h"
#include "blueprint/roles.h"
#include "config/defaults.h"
#include "core/azure_types.h"
#include "core/marks.h"
#include "engine/ownership.h"
#include "lifecycle/agent_pools.h"
#include "lifecycle/departures.h"
#include "lifecycle/live_machines.h"
#include "lifecycle/machine_removal.h"
#include "lifecycle/owned_resources.h"
#include "lifecycle/readiness.h"
#include "lifecycle/sparing.h"

namespace azkctl::lifecycle {
namespace {

bool has_a_step(const Job& job, const ResourceId& id) {
  return std::ranges::contains(job.plan.steps, id, &engine::Step::id) || job.spoken_for.contains(id);
}

bool is_planned(const Job& job, const ResourceId& id) {
  return std::ranges::any_of(
      job.plan.steps, [&](const engine::Step& step) { return step.id == id && step.action != engine::Action::Delete; });
}

// A pool that the file does not list and that stays, ours or not, with its nodes in this subnet or VNet.
std::string unlisted_pool_within(const Job& job, const ResourceId& network) {
  for (const auto& [id, body] : job.state) {
    const bool is_within = ResourceId(core::text_at(*body, "/properties/vnetSubnetID")).lies_within(network);
    if (is_within && !has_a_step(job, id)) return "pool " + id.name();
    // A pool keeps its pod subnet though the file no longer names that.
    if (!ResourceId(core::text_at(*body, "/properties/podSubnetID")).lies_within(network)) continue;
    const auto step = std::ranges::find(job.plan.steps, id, &engine::Step::id);
    if (step == job.plan.steps.end()
            ? !has_a_step(job, id)
            : step->action != engine::Action::Delete &&
                  !std::ranges::contains(step->fields, "properties.podSubnetID", &engine::FieldChange::path))
      return "pool " + id.name();
  }
  return {};
}

bool changes_identity(const Job& job, const ResourceId& cluster) {
  return cluster.is_a(types::managed_cluster) && std::ranges::any_of(job.plan.steps, [&](const engine::Step& step) {
           return step.id == cluster && std::ranges::any_of(step.fields, [](const auto& field) {
                    return field.path.starts_with("identity.");
                  });
         });
}

// Something of ours that refers to it and that no step changes. A machine keeps an identity even through a change.
std::string user_of(const Job& job, const ResourceId& id, const std::vector<engine::Resource>& owned) {
  for (const engine::Resource& other : owned) {
    if (other.id == id) break;  // What comes later in the order of deletion only points back.
    const bool keeps_it = !has_a_step(job, other.id) ||
                          (id.is_a(types::identity) && is_planned(job, other.id) && !changes_identity(job, other.id));
    if (keeps_it && !other.id.is_a(types::role_assignment) && !other.id.lies_within(id) &&
        mentions(body_in(job.state, other.id), id))
      return other.label;
  }
  return {};
}

// What still needs a leftover, so that it cannot go even with --prune; empty if nothing. The pools' steps come first.
std::string needed_by(const Job& job, const engine::Resource& resource, const std::vector<engine::Resource>& owned) {
  const ResourceId& id = resource.id;
  const ResourceId role(core::text_at(body_in(job.state, id), "/properties/roleDefinitionId"));
  const bool is_network_role = blueprint::role_name(role.name()) == "Network Contributor" && id.parent() != id.group();
  if (is_network_role || id.is_a(types::subnet)) {
    const ResourceId network = is_network_role ? id.parent() : id;
    const std::string pool = unlisted_pool_within(job, network);
    return pool.empty() ? user_of(job, network, owned) : pool;
  }
  if (id.is_a(types::vnet)) return core::join(strangers_in_vnet(job.state, id, owned), ", ");
  for (const engine::Resource& other : owned) {
    if (other.holder == id && (is_planned(job, other.id) || !has_a_step(job, other.id)))
      return "the claim on " + other.label;
  }
  return user_of(job, id, owned);
}

engine::Step pool_deletion(Job& job, const blueprint::Site& site, const engine::Resource& pool, bool drains) {
  engine::Step step = deletion(job.state, pool, "it is no longer in the file");
  const std::int64_t nodes = core::integer_at(body_in(job.state, pool.id), "/properties/count");
  if (nodes == 0) return step;
  step.nodes = static_cast<int>(nodes);
  step.reason += fmt::format("; {} {}", nodes == 1 ? "its node is" : "its nodes are",
                             drains ? job.draining.in_words() : "not drained, because of --infra-only");
  step.resource.after.push_back(job.if_planned(readiness_id(site)));
  declare_departure(job, step, {Departure::Kind::Removed, nodes_of({pool.id.name()})});
  return step;
}

void add_deletion(Job& job, const Session& session, const blueprint::Site& site, const engine::Resource& resource,
                  bool drains) {
  const ResourceId& id = resource.id;
  if (id.is_a(types::agent_pool)) {
    job.add(pool_deletion(job, site, resource, drains), drains ? agent_pool_deletion(job.api(session, site)) : Task());
    return;
  }
  engine::Step step =
      deletion(job.state, resource,
               job.state.contains(id) ? "it is no longer in the file" : "it is gone, and only the claim on it is left");
  if (resource.rank != 0) {
    job.add(std::move(step));
    return;
  }
  const std::string pool = pool_of(body_in(job.state, id));
  // Only the renewal may delete a member of etcd, which it takes out first.
  if (pool == config::control_plane_pool && id.is_a(types::vm) && drains) return;
  const bool holds_nodes = (id.is_a(types::vm) || id.is_a(types::scale_set)) && pool != config::bastion_pool;
  if (holds_nodes) {
    step.reason += drains ? "; it is " + job.draining.in_words() : "; it is not drained, because of --infra-only";
    declare_departure(job, step, {Departure::Kind::Removed, nodes_on(job.state, id)});
  }
  if (holds_nodes || pool == config::control_plane_pool)
    step.resource.after.push_back(job.if_planned(readiness_id(site)));
  job.add(std::move(step), holds_nodes && drains ? machine_deletion(job.api(session, site), pool) : Task());
}

// A machine beyond its pool's count goes as a scale set's would. An entry of `resources` may hold data.
bool goes_unasked(const Job& job, const blueprint::Site& site, const engine::Resource& resource) {
  const ResourceId& id = resource.id;
  if (resource.rank != 0) return resource.api_version.empty() || !job.state.contains(id);
  if (id == blueprint::claim_holder_id(site)) return true;
  if (!job.state.contains(id) || id.is_a(types::role_assignment) || id.is_a(types::public_ip)) return true;
  const std::string pool = pool_of(body_in(job.state, id));
  const bool is_listed = pool == config::control_plane_pool ||
                         std::ranges::contains(site.cluster.node_pools, pool, &config::NodePool::name);
  return is_listed && (id.is_a(types::vm) || id.is_a(types::nic));
}

// What has a step loses them with that.
void clear_bare_hashes(Job& job, const engine::Resource& resource) {
  const bool has_tags = resource.mark == engine::Mark::TopTags || resource.mark == engine::Mark::PropertyTags;
  const Json& live = body_in(job.state, resource.id);
  engine::Record record = engine::read_record(live, resource.mark, resource.id);
  if (!has_tags || has_a_step(job, resource.id) || !engine::drop_bare_hashes(record)) return;
  const std::string pointer = engine::tags_pointer(resource.mark);
  Json cleared = live;
  engine::write_record(cleared, resource.mark, resource.id, record);
  Json patch;
  for (const auto& [key, value] : engine::tags_of(live, resource.mark)) {
    const std::string tag = core::child_pointer(pointer, key);
    if (key.starts_with(marks::record_tag)) core::put(patch, tag, core::at(cleared, tag));
  }
  // Before any deletion edits its claims.
  for (engine::Step& other : job.plan.steps) {
    if (other.resource.holder == resource.id) other.resource.after.push_back(resource.id);
  }
  job.add(
      {.action = engine::Action::Update,
       .resource = resource,
       .id = resource.id,
       .reason = "its record has hashes that may be those of secrets"},
      [patch](const Work& work) { return work.driver.amend(work.step.resource, patch).transform([](const auto&) {}); });
}

void note_foreign_pools(Job& job, const blueprint::Site& site, const std::vector<engine::Resource>& owned) {
  for (const auto& [id, body] : job.state) {
    if (!id.is_a(types::agent_pool) || id.parent() != site.managed_cluster ||
        std::ranges::contains(owned, id, &engine::Resource::id))
      continue;
    job.plan.notes.push_back(
        fmt::format("pool {} of {} is not azkctl's, and is left alone", id.name(), site.cluster.name));
  }
}

}  // namespace

Result<> add_leftovers(Job& job, const Session& session, const blueprint::Site& site, const ApplyOptions& options) {
  const std::vector<engine::Resource> owned = TRY(owned_resources(job.state, site.owner));
  note_foreign_pools(job, site, owned);
  std::vector<ResourceId> earlier;
  for (const engine::Step& step : job.plan.steps) {
    // What has nothing to do with Kubernetes does not wait for it.
    if (step.resource.owner == site.owner && has_a_place_in_order(step.resource)) earlier.push_back(step.resource.id);
  }

  for (engine::Resource resource : owned) {
    if (has_a_step(job, resource.id)) continue;
    if (!options.prune && !goes_unasked(job, site, resource)) {
      job.plan.notes.push_back(
          fmt::format("{} is no longer in the file; it stays until `apply --prune`", resource.label));
      continue;
    }
    if (const std::string need = needed_by(job, resource, owned); !need.empty()) {
      job.plan.notes.push_back(fmt::format("{} is no longer in the file; it stays for {}", resource.label, need));
      continue;
    }

    resource.after = earlier;
    add_deletion(job, session, site, resource, !options.infra_only);
  }
  TRY(spare_data(job, session, owned));
  for (const engine::Resource& resource : owned) clear_bare_hashes(job, resource);
  return {};
}

Result<> await_deletions(Job& job, const engine::State& seen, const blueprint::Site& site) {
  const std::vector<engine::Resource> owned = TRY(owned_resources(seen, site.owner));
  for (const engine::Resource& resource : owned) {
    const bool is_going = engine::phase_of(body_in(seen, resource.id)) == engine::Phase::Deleting;
    if (is_going && !std::ranges::contains(job.plan.steps, resource.id, &engine::Step::id))
      job.add(deletion(seen, resource, "it is being deleted, which is awaited"));
  }
  return {};
}

}  // namespace azkctl::lifecycle
