#include "ops/leftovers.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/claims.h"
#include "blueprint/machines/machine_group.h"
#include "blueprint/roles.h"
#include "engine/ownership.h"
#include "planes/plane.h"
#include "resources/foreign_use.h"
#include "resources/owned.h"
#include "resources/sparing.h"

namespace azkctl::ops {
namespace {

bool has_a_step(const Job& job, const ResourceId& id) {
  return job.steps.find(id) != nullptr || job.handled_by_other_steps.contains(id);
}

// Null unless a step makes or keeps it.
const engine::Step* kept_by(const Job& job, const ResourceId& id) {
  const engine::Step* step = job.steps.find(id);
  return step != nullptr && step->action != engine::Action::Delete ? step : nullptr;
}

// A pool that the file does not list and that stays, ours or not, with its nodes in this subnet or VNet.
std::string unlisted_pool_within(const Job& job, const ResourceId& network) {
  for (const auto& [id, body] : job.state) {
    const bool is_within = ResourceId(core::text_at(*body, "/properties/vnetSubnetID")).lies_within(network);
    if (is_within && !has_a_step(job, id)) return "pool " + id.name();
    // A pool keeps its pod subnet though the file no longer names that.
    if (!ResourceId(core::text_at(*body, "/properties/podSubnetID")).lies_within(network)) continue;
    const engine::Step* step = kept_by(job, id);
    if (step == nullptr ? !has_a_step(job, id) : step->change_at("/properties/podSubnetID") == nullptr)
      return "pool " + id.name();
  }
  return {};
}

// A resource of ours that refers to `id` and that no step changes. A machine keeps an identity even through a change.
std::string user_of(const Job& job, const ResourceId& id, const std::vector<engine::Resource>& owned) {
  for (const engine::Resource& other : owned) {
    if (other.id == id) break;  // Resources later in the order of deletion have only back references.
    const engine::Step* step = kept_by(job, other.id);
    const bool moves_on = step != nullptr && other.id.is_a(types::managed_cluster) && step->changes_within("/identity");
    const bool keeps_it = !has_a_step(job, other.id) || (id.is_a(types::identity) && step != nullptr && !moves_on);
    if (keeps_it && !other.id.is_a(types::role_assignment) && !other.id.lies_within(id) &&
        resources::mentions(body_in(job.state, other.id), id))
      return other.label;
  }
  return {};
}

// A pool or a cluster keeps these though the file no longer names them, and so does a pool's successor.
std::string keeper_of(const Job& job, const ResourceId& used) {
  for (const auto& [id, body] : job.state) {
    const engine::Step* step = kept_by(job, id);
    if (step == nullptr) continue;
    for (const char* key : {"capacityReservationGroupID", "diskEncryptionSetID", "hostGroupID", "nodePublicIPPrefixID",
                            "proximityPlacementGroupID"}) {
      const std::string pointer = core::child_pointer("/properties", key);
      if (ResourceId(core::text_at(*body, pointer)) == used && step->change_at(pointer) == nullptr)
        return step->resource.label;
    }
  }
  return {};
}

// Nothing tells when the last Secret under a key has been written again, and without the key the API server stops.
bool has_used_kms(const Job& job, const Json& assignment) {
  return std::ranges::any_of(job.state, [&](const auto& each) {
    const auto is_its = [&](const Json& identity) {
      return core::at(identity, "/principalId") == core::at(assignment, "/properties/principalId");
    };
    return !core::at(*each.second, "/properties/securityProfile/azureKeyVaultKms").is_null() &&
           std::ranges::any_of(core::at(*each.second, "/identity/userAssignedIdentities"), is_its);
  });
}

// What still needs a leftover, so that it cannot go even with --prune; empty if nothing. The pools' steps come first.
std::string needed_by(const Job& job, const engine::Resource& resource, const std::vector<engine::Resource>& owned) {
  const ResourceId& id = resource.id;
  const ResourceId role(core::text_at(body_in(job.state, id), "/properties/roleDefinitionId"));
  if (std::string keeper = keeper_of(job, id.is_a(types::role_assignment) ? id.parent() : id); !keeper.empty())
    return keeper;
  const bool is_network_role = blueprint::role_name(role.name()) == "Network Contributor" && id.parent() != id.group();
  if (is_network_role || id.is_a(types::subnet)) {
    const ResourceId network = is_network_role ? id.parent() : id;
    const std::string pool = unlisted_pool_within(job, network);
    return pool.empty() ? user_of(job, network, owned) : pool;
  }
  if (blueprint::role_name(role.name()) == "Key Vault Crypto User" && has_used_kms(job, body_in(job.state, id)))
    return "the Secrets that KMS has encrypted";
  if (id.is_a(types::vnet)) return core::join(resources::foreign_parts_of_vnet(job.state, id, owned), ", ");
  for (const engine::Resource& other : owned) {
    if (other.holder == id && (kept_by(job, other.id) != nullptr || !has_a_step(job, other.id)))
      return "the claim on " + other.label;
  }
  return user_of(job, id, owned);
}

void add_deletion(Job& job, const Session& session, const blueprint::Site& site, const engine::Resource& resource,
                  bool drains) {
  engine::Step step = resources::deletion(
      job.state, resource,
      job.state.contains(resource.id) ? "it is no longer in the file"
                                      : "it is already deleted; only the tag that records azkctl as its owner is left");
  if (resource.rank == 0) {
    planes::plane_of(site.cluster).add_removal(job, session, site, std::move(step), drains);
  } else {
    job.steps.add(std::move(step));
  }
}

// A machine beyond its pool's count goes as a scale set's would. An entry of `resources` may hold data.
bool goes_without_prune(const Job& job, const blueprint::Site& site, const engine::Resource& resource) {
  const ResourceId& id = resource.id;
  if (resource.rank != 0) return resource.api_version.empty() || !job.state.contains(id);
  if (id == blueprint::claim_holder_id(site)) return true;
  if (!job.state.contains(id) || id.is_a(types::role_assignment) || id.is_a(types::public_ip)) return true;
  const std::string pool = blueprint::pool_of(body_in(job.state, id));
  const bool is_listed = pool == config::control_plane_pool ||
                         std::ranges::contains(site.cluster.node_pools, pool, &config::NodePool::name);
  return is_listed && (id.is_a(types::vm) || id.is_a(types::nic));
}

// An earlier release hashed values without masking secrets first. This removes those hashes from a resource's record.
// A resource that has a step loses them when that step runs.
void clear_bare_hashes(Job& job, const engine::Resource& resource) {
  const bool has_tags = resource.mark == engine::Mark::TopTags || resource.mark == engine::Mark::PropertyTags;
  if (!has_tags || has_a_step(job, resource.id)) return;
  const Json& live = body_in(job.state, resource.id);
  engine::Record record = engine::read_record(live, resource.mark, resource.id);
  if (!engine::drop_bare_hashes(record)) return;
  const std::string pointer = engine::tags_pointer(resource.mark);
  Json cleared = live;
  engine::write_record(cleared, resource.mark, resource.id, record);
  Json patch;
  for (const auto& [key, value] : engine::tags_of(live, resource.mark)) {
    const std::string tag = core::child_pointer(pointer, key);
    if (key.starts_with(marks::record_tag)) core::put(patch, tag, core::at(cleared, tag));
  }
  job.steps.add({.action = engine::Action::Update,
                 .resource = resource,
                 .id = resource.id,
                 .reason = "its azkctl-record tag has hashes that may be those of secrets"},
                {}, [patch](const Work& work) {
                  return work.driver.amend(work.step.resource, patch).transform([](const auto&) {});
                });
}

void note_foreign_pools(Job& job, const blueprint::Site& site, const std::vector<engine::Resource>& owned) {
  for (const auto& [id, body] : job.state) {
    if (!id.is_a(types::agent_pool) || id.parent() != site.managed_cluster ||
        std::ranges::contains(owned, id, &engine::Resource::id))
      continue;
    job.notes.add(fmt::format("pool {} of {} is not azkctl's, and is left alone", id.name(), site.cluster.name));
  }
}

}  // namespace

Result<> add_leftovers(Job& job, const Session& session, const blueprint::Site& site, const ApplyOptions& options,
                       resources::IdentityUsers& identity_users) {
  const std::vector<engine::Resource> owned = TRY(resources::owned_resources(job.state, site.owner));
  note_foreign_pools(job, site, owned);
  for (const engine::Resource& resource : owned) {
    if (has_a_step(job, resource.id)) continue;
    if (!options.prune && !goes_without_prune(job, site, resource)) {
      job.notes.add(fmt::format("{} is no longer in the file; it stays until `apply --prune`", resource.label));
      continue;
    }
    if (const std::string need = needed_by(job, resource, owned); !need.empty()) {
      job.notes.add(
          fmt::format("{} is no longer in the file; it stays, because it is needed for {}", resource.label, need));
      continue;
    }

    add_deletion(job, session, site, resource, !options.infra_only);
  }
  TRY(resources::spare_data(job, session, owned, identity_users));
  for (const engine::Resource& resource : owned) clear_bare_hashes(job, resource);
  return {};
}

Result<> await_deletions(Job& job, const engine::State& seen, const blueprint::Site& site) {
  const std::vector<engine::Resource> owned = TRY(resources::owned_resources(seen, site.owner));
  for (const engine::Resource& resource : owned) {
    const bool is_going = engine::status_of(body_in(seen, resource.id)) == engine::Status::Deleting;
    if (is_going && job.steps.find(resource.id) == nullptr)
      job.steps.add(resources::deletion(seen, resource, "it is already being deleted; azkctl waits for that"));
  }
  return {};
}

}  // namespace azkctl::ops
