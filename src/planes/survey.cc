#include "planes/survey.h"

#include <nlohmann/json.hpp>

#include "blueprint/roles.h"
#include "blueprint/spoke.h"
#include "clients/arm/api.h"
#include "engine/ownership.h"
#include "planes/plane.h"
#include "resources/owned.h"
#include "resources/unmanaged_roles.h"

namespace azkctl::planes {
namespace {

// Every scope on which the cluster may have been given a role, as far as the file tells.
std::vector<ResourceId> role_scopes(const blueprint::Site& site) {
  std::vector<ResourceId> scopes{site.group, site.node_group};
  if (!site.vnet.empty()) scopes.push_back(site.vnet);
  if (!site.route_table.empty()) scopes.push_back(site.route_table);

  for (const blueprint::Grant& grant : plane_of(site.cluster).footprint(site).grants) {
    if (!grant.scope.empty() &&
        std::ranges::none_of(scopes, [&](const ResourceId& listed) { return grant.scope.lies_within(listed); }))
      scopes.push_back(grant.scope);
  }
  return scopes;
}

// Where the live cluster reaches into a hub. The file may no longer say so, and `import` has none.
std::set<ResourceId> hub_subscriptions(const engine::State& state, const std::set<std::string>& owners) {
  std::set<ResourceId> found;
  for (const auto& [id, body] : state) {
    const bool is_ours = owners.contains(engine::owner_of(*body, engine::Mark::TopTags, id).identity);
    if (id.is_a(types::peering))
      found.insert(ResourceId(core::text_at(*body, blueprint::remote_vnet_pointer)).subscription());
    if (is_ours)
      found.insert(
          ResourceId(core::text_at(*body, "/properties/apiServerAccessProfile/privateDNSZone")).subscription());
  }
  found.erase(ResourceId());
  return found;
}

bool grants_the_same(const ResourceId& id, const Json& wanted, const ResourceId& other_id, const Json& other) {
  return other_id.is_a(types::role_assignment) && other_id.parent() == id.parent() &&
         resources::role_guid_of(wanted) == resources::role_guid_of(other) &&
         core::equals_ignoring_case(core::text_at(wanted, "/properties/principalId"),
                                    core::text_at(other, "/properties/principalId"));
}

// Azure refuses a second assignment of the same role, so one under another name stands in for ours.
void accept_equal_assignments(const engine::Graph& graph, engine::State& state) {
  for (const engine::Resource& declared : graph) {
    const auto resource = declared.id.is_a(types::role_assignment) ? engine::resolve(declared, state) : std::nullopt;
    if (!resource || state.contains(resource->id)) continue;
    const Json wanted = engine::creation_body(*resource);
    const auto equal = std::ranges::find_if(
        state, [&](const auto& entry) { return grants_the_same(resource->id, wanted, entry.first, *entry.second); });
    if (equal != state.end()) state.emplace(resource->id, equal->second);
  }
}

// A cluster of the same group and name in another subscription leaves the same mark, as on a registry that both use.
void disown_roles_of_namesakes(const blueprint::Site& site, engine::State& state) {
  for (auto& [id, body] : state) {
    if (!id.is_a(types::role_assignment)) continue;
    const engine::Owner marked = engine::owner_of(*body, engine::Mark::Description, id);
    if (marked.identity != site.owner || marked.later_format || blueprint::is_named_by(site, id, *body)) continue;
    Json unmarked = *body;
    core::erase(unmarked, "/properties/description");
    body = std::move(unmarked);
  }
}

}  // namespace

Result<> Survey::find(std::span<const Target> targets) {
  std::set<std::string> owners;
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    owners.insert(site.owner);
    read(site.group);
    const Footprint footprint = plane_of(target.cluster).footprint(site);
    for (const ResourceId& id : footprint.resources) read(id);
    for (const std::string& path : footprint.lists) read_list(path, state_);
    read_list(arm::contents_path(site.group), contents_);
    // One list finds our assignments on any scope, also those of an identity that is gone.
    for (const ResourceId& scope : role_scopes(site)) {
      read_list(arm::list_path(scope.subscription(), types::role_assignment), state_,
                [this, subscription = scope.subscription()] { closed_subscriptions_.insert(subscription); });
    }
  }
  TRY(finish());

  std::vector<Target> pinned;
  std::vector<ResourceId> uniform_sets;
  pinned.reserve(targets.size());
  for (const Target& target : targets) pinned.push_back(live_target(target, state_));
  for (const auto& [id, body] : state_) {
    if (core::text_at(*body, "/properties/orchestrationMode") == "Uniform" &&
        owners.contains(engine::owner_of(*body, engine::Mark::TopTags, id).identity))
      uniform_sets.push_back(id);
  }
  for (const ResourceId& set : uniform_sets) read_list(arm::list_path(set, types::instance), state_);
  for (const Target& target : pinned) {
    read_roles(target);
    if (const ResourceId host = plane_of(target.cluster).footprint(target.site()).management; !host.empty()) read(host);
  }
  // A group's list is brief, and may lag.
  for (const auto& [id, body] : contents_) {
    if (!resources::is_of_our_kinds(id) ||
        !owners.contains(engine::owner_of(*body, engine::Mark::TopTags, id).identity))
      continue;
    read(id);
    for (const auto& [claimed, claim] : engine::claims_of(*body, id)) read_at_version(claimed, claim.api_version);
  }
  TRY(finish());
  read_claimed(owners);
  TRY(finish());
  for (const ResourceId& subscription : hub_subscriptions(state_, owners))
    read_list(arm::list_path(subscription, types::role_assignment), state_, [] {});
  TRY(finish());
  for (const Target& target : targets) disown_roles_of_namesakes(target.site(), state_);
  return {};
}

// The holders' own bodies may have claims that the list did not show yet.
void Survey::read_claimed(const std::set<std::string>& owners) {
  engine::Claims claims;
  for (const auto& [id, body] : state_) {
    if (owners.contains(engine::owner_of(*body, engine::Mark::TopTags, id).identity))
      claims.merge(engine::claims_of(*body, id));
  }
  for (const auto& [claimed, claim] : claims) read_at_version(claimed, claim.api_version);
}

Result<> Survey::complete(const engine::Graph& graph) {
  for (const engine::Resource& resource : graph) {
    if (!resource.id.is_a(types::role_assignment) && !resource.id.is_a(types::agent_pool))
      read_at_version(resource.id, resource.api_version);
  }
  TRY(finish());
  accept_equal_assignments(graph, state_);
  return {};
}

void Survey::read(const ResourceId& id) {
  if (std::ranges::any_of(listed_types, [&](std::string_view type) { return id.is_a(type); })) {
    read_list(arm::list_path(id.group(), id.type()), state_);
    return;
  }
  if (id.is_a(types::subnet)) {
    read(id.parent());  // A VNet's body holds its subnets whole.
    return;
  }
  read_one(id, arm::path_of(id));
}

void Survey::read_at_version(const ResourceId& id, const std::string& api_version) {
  if (api_version.empty()) {
    read(id);
  } else {
    read_one(id, arm::path_of(engine::Resource{.id = id, .api_version = api_version}));
  }
}

void Survey::read_one(const ResourceId& id, const std::string& path) {
  if (!asked_.insert(path).second) return;
  reader_.get(path, [this, id](const Result<core::Document>& body) {
    if (!body && !error_) error_ = body.error();
    if (!body || (*body)->is_null()) return;
    state_[id] = *body;
    if (!id.is_a(types::vnet)) return;
    for (const Json& subnet : core::list_at(**body, "/properties/subnets"))
      state_[id.child("subnets", core::text_at(subnet, "/name"))] = subnet;
  });
}

void Survey::read_list(const std::string& path, engine::State& into, std::function<void()> if_forbidden) {
  if (!asked_.insert(path).second) return;
  reader_.list(path, [this, &into, if_forbidden = std::move(if_forbidden)](const Result<Documents>& items) {
    if (items) {
      for (const core::Document& item : *items) into[ResourceId(core::text_at(*item, "/id"))] = item;
    } else if (items.error().code == "AuthorizationFailed" && if_forbidden) {
      if_forbidden();
    } else if (!error_) {
      error_ = items.error();
    }
  });
}

// For someone whose rights end at a few groups. A scope that is closed too holds no assignment that they made.
void Survey::read_roles(const Target& target) {
  for (const ResourceId& scope : role_scopes(target.site())) {
    const auto read_scope = [this, scope] { read_list(arm::list_path(scope, types::role_assignment), state_, [] {}); };
    if (closed_subscriptions_.contains(scope.subscription())) {
      read_scope();
    } else {
      // Only the live cluster may have named this subscription, as that of its DNS zone.
      read_list(arm::list_path(scope.subscription(), types::role_assignment), state_, read_scope);
    }
  }
}

Result<> Survey::finish() {
  TRY(reader_.finish());
  if (error_) return std::unexpected(*error_);
  return {};
}

}  // namespace azkctl::planes
