#include "resources/owned.h"

#include <array>
#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/claims.h"
#include "blueprint/machines/backups.h"
#include "blueprint/machines/machine_group.h"
#include "blueprint/roles.h"
#include "clients/arm/api.h"
#include "config/defaults.h"
#include "engine/ownership.h"
#include "resources/data_types.h"
#include "resources/unmanaged_roles.h"

namespace azkctl::resources {
namespace {

struct OwnKind {
  std::string_view type;
  std::string_view noun;
  engine::Mark mark = engine::Mark::TopTags;
};

// Each is in use by those before it. The cluster needs its roles until it is gone.
constexpr auto own_kinds = std::to_array<OwnKind>({
    {types::agent_pool, "pool", engine::Mark::PropertyTags},
    {types::managed_cluster, "cluster"},
    {types::vm, "VM"},
    {types::scale_set, "scale set"},
    {types::availability_set, "availability set"},
    {types::nic, "NIC"},
    {types::role_assignment, "role", engine::Mark::Description},
    {types::storage_account, "backup account"},
    {types::load_balancer, "load balancer"},
    {types::security_group, "security group"},
    {types::subnet, "subnet", engine::Mark::Claim},
    {types::vnet, "VNet"},
    {types::nat_gateway, "NAT gateway"},
    {types::public_ip, "address"},
    {types::identity, "identity"},
    {types::group, "group"},
});

const OwnKind* kind_named(std::string_view type) {
  return std::ranges::find_if(own_kinds,
                              [&](const OwnKind& kind) { return core::equals_ignoring_case(kind.type, type); });
}

const OwnKind* kind_of(const ResourceId& id) { return kind_named(id.type()); }

// Its place in the order of deletion. One with a rank goes just before the first kind that its stage may use.
std::pair<const OwnKind*, int> place_of(const engine::Resource& resource) {
  using blueprint::Stage;
  if (resource.rank == 0) return {kind_of(resource.id), 0};
  return {kind_named(resource.rank >= rank_of(Stage::AfterCluster)    ? types::agent_pool
                     : resource.rank >= rank_of(Stage::BeforeCluster) ? types::subnet
                                                                      : types::identity),
          -resource.rank};
}

std::string label_of(const ResourceId& id, const Json& body) {
  if (id.is_a(types::peering)) return fmt::format("peering {} of {}", id.name(), id.parent().name());
  if (const std::string type = id.type(); !is_of_our_kinds(id))
    return fmt::format("{} {}", type.substr(type.rfind('/') + 1), id.name());
  if (!id.is_a(types::role_assignment)) return fmt::format("{} {}", kind_of(id)->noun, id.name());
  return fmt::format("role {} on {}", blueprint::role_name(role_guid_of(body)), id.parent().name());
}

// A VM has its NIC's name, which is its set's and a number.
bool is_named_after(const std::string& machine, const std::string& other) {
  const std::size_t dash = machine.rfind('-');
  return core::equals_ignoring_case(machine, other) ||
         (dash != std::string::npos && core::parse_integer(machine.substr(dash + 1)) &&
          core::equals_ignoring_case(machine.substr(0, dash), other));
}

// Another cluster of the same file may have its nodes or its subnet in this one's network, or live in its group.
bool must_wait_for(const engine::Resource& resource, const engine::Resource& other) {
  if (place_of(other) >= place_of(resource)) return false;
  if (resource.rank != 0 || other.rank != 0) return other.owner == resource.owner || other.id.lies_within(resource.id);
  // One pool's machines have nothing to do with another's.
  const auto is_machine = [](const ResourceId& id) {
    return id.is_a(types::vm) || id.is_a(types::scale_set) || id.is_a(types::availability_set) || id.is_a(types::nic);
  };
  if (is_machine(resource.id)) return is_machine(other.id) && is_named_after(other.id.name(), resource.id.name());
  const bool joins_subnets =
      other.id.is_a(types::managed_cluster) || is_machine(other.id) || other.id.is_a(types::load_balancer);
  const bool in_network = joins_subnets && (resource.id.is_a(types::vnet) || resource.id.is_a(types::subnet));
  return other.owner == resource.owner || other.id.lies_within(resource.id) || in_network;
}

// What the holder claims, except for resources that someone else has since made under the same name.
std::vector<engine::Resource> claimed_by(const engine::Resource& holder, const engine::State& state) {
  std::vector<engine::Resource> resources;
  for (const auto& [id, claim] : engine::read_record(body_in(state, holder.id), holder.mark, holder.id).claims) {
    const engine::Resource resource{.id = id,
                                    .label = label_of(id, {}),
                                    .owner = holder.owner,
                                    .mark = claim.tagged ? engine::Mark::TopTags : engine::Mark::Claim,
                                    .holder = holder.id,
                                    .rank = claim.rank,
                                    .exclusion = id.parent() == id.group() ? "" : id.parent().text(),
                                    .api_version = claim.api_version,
                                    .noted = claim};
    if (!state.contains(id) || engine::ownership_conflict(resource, body_in(state, id), state).empty())
      resources.push_back(resource);
  }
  return resources;
}

}  // namespace

bool has_a_place_in_order(const engine::Resource& resource) {
  return resource.rank != 0 || is_of_our_kinds(resource.id);
}

bool is_of_our_kinds(const ResourceId& id) {
  return id.is_a(types::storage_account) ? blueprint::is_backup_account(id) : kind_of(id) != own_kinds.end();
}

Result<std::vector<engine::Resource>> owned_resources(const engine::State& state, const std::string& owner) {
  std::vector<engine::Resource> owned;
  std::vector<engine::Resource> claimed;
  for (const auto& [id, body] : state) {
    if (!is_of_our_kinds(id)) continue;
    const engine::Mark mark = kind_of(id)->mark;
    const engine::Owner marked = engine::owner_of(*body, mark, id);
    if (marked.identity != owner) continue;
    if (marked.later_format) return fail(fmt::format("a later release of azkctl wrote {}", id), "use that release");

    owned.push_back({.id = id,
                     .label = label_of(id, *body),
                     .owner = owner,
                     .mark = mark,
                     .exclusion = id.is_a(types::vnet) ? id.text() : ""});
    claimed.append_range(claimed_by(owned.back(), state));
  }
  std::erase_if(owned, [&](const engine::Resource& each) {
    return std::ranges::contains(claimed, each.id, &engine::Resource::id);
  });
  owned.append_range(claimed);
  std::ranges::stable_sort(owned, {}, place_of);
  return owned;
}

engine::Effect effect_of_deleting(const engine::Resource& resource, const Json& live) {
  const ResourceId& id = resource.id;
  const bool is_built_in = resource.api_version.empty() && is_of_our_kinds(id);
  if (live.is_null() || engine::status_of(live) == engine::Status::Deleting) return {.what = resource.label, .id = id};
  const bool has_etcd = blueprint::pool_of(live) == config::control_plane_pool && !id.is_a(types::nic);
  if (is_built_in && (id.is_a(types::managed_cluster) || has_etcd)) {
    return {engine::Harm::Cluster, fmt::format("{} with its etcd", resource.label), id,
            "make sure that the file describes this control plane, and leave out --infra-only"};
  }
  if (blueprint::is_backup_account(id)) return {engine::Harm::Data, resource.label, id};
  return {is_built_in || holds_no_data(id) ? engine::Harm::None : engine::Harm::Data, resource.label, id};
}

engine::Step deletion(const engine::State& state, const engine::Resource& resource, std::string reason) {
  return {.action = engine::Action::Delete,
          .resource = resource,
          .id = resource.id,
          .reason = std::move(reason),
          .usual = arm::usual_duration(resource.id, engine::Action::Delete),
          .effects = {effect_of_deleting(resource, body_in(state, resource.id))},
          .phase = engine::Phase::Cleanup};
}

bool mentions(const Json& body, const ResourceId& id) {
  if (!body.is_structured()) return body.is_string() && ResourceId(body.get<std::string>()).lies_within(id);
  for (const auto& each : body.items()) {
    if (ResourceId(each.key()) == id || mentions(each.value(), id)) return true;
  }
  return false;
}

void order_deletions(engine::StepGraph& steps) {
  const auto is_deletion = [](const engine::Step& step) {
    return step.action == engine::Action::Delete && step.phase == engine::Phase::Cleanup;
  };
  std::vector<const engine::Resource*> placed;
  for (const engine::Step& step : steps | std::views::filter(is_deletion)) {
    if (has_a_place_in_order(step.resource)) {
      placed.push_back(&step.resource);
    } else if (const engine::Step* group = steps.find(step.id.group()); group != nullptr && is_deletion(*group)) {
      steps.order({step.key()}, group->key());
    }
  }
  for (const engine::Resource* resource : placed) {
    for (const engine::Resource* other : placed) {
      if (must_wait_for(*resource, *other)) steps.order({other->id}, resource->id);
    }
  }
}

}  // namespace azkctl::resources
