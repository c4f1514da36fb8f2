#include "resources/foreign_use.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/network.h"
#include "clients/arm/api.h"
#include "resources/owned.h"

namespace azkctl::resources {
namespace {

std::vector<ResourceId> attached_to(const ResourceId& id, const Json& body) {
  std::vector<ResourceId> users;
  const auto add = [&](const char* pointer) {
    const Json& links = core::at(body, pointer);
    for (const Json& link : links.is_object() ? Json::array({links}) : links)
      users.emplace_back(core::text_at(link, "/id"));
  };
  if (id.is_a(types::subnet)) add("/properties/ipConfigurations");
  if (id.is_a(types::route_table) || id.is_a(types::security_group) || id.is_a(types::nat_gateway))
    add("/properties/subnets");
  if (id.is_a(types::security_group)) add("/properties/networkInterfaces");
  if (id.is_a(types::public_ip)) add("/properties/ipConfiguration");
  if (id.is_a(types::public_ip)) add("/properties/natGateway");
  return users;
}

// AKS, scale sets, private endpoints and the cloud controller make interfaces that have no mark of ours. They make them
// in these groups.
std::set<ResourceId> groups_of(const engine::State& state, const std::vector<engine::Resource>& ours) {
  std::set<ResourceId> groups;
  for (const engine::Resource& each : ours) {
    if (each.id.parent() == each.id.group() && !each.id.is_a(types::role_assignment)) groups.insert(each.id.group());
    if (!each.id.is_a(types::managed_cluster)) continue;
    groups.insert(each.id.subscription().child(
        types::group, core::text_at(body_in(state, each.id), "/properties/nodeResourceGroup")));
  }
  return groups;
}

// An entry of `resources` may have its subnets in its body.
bool is_among(const ResourceId& id, const std::vector<engine::Resource>& ours) {
  return std::ranges::any_of(ours, [&](const engine::Resource& each) {
    return each.api_version.empty() ? id == each.id : id.lies_within(each.id);
  });
}

std::string outermost_name(ResourceId id) {
  while (!id.group().empty() && id != id.group() && id.parent() != id.group()) id = id.parent();
  return id.name();
}

// As `foreign_user_of`, by what Azure shows now. `state` is the plan's.
Result<std::string> foreign_user_now(const Session& session, engine::State state, const engine::Resource& resource,
                                     const std::vector<engine::Resource>& ours) {
  state[resource.id] = TRY(session.arm.get(arm::path_of(resource)));
  for (const ResourceId& user : attached_to(resource.id, body_in(state, resource.id))) {
    if (user.is_a(types::subnet) && is_among(user, ours)) state[user] = TRY(session.arm.get(arm::path_of(user)));
  }
  return foreign_user_of(state, resource.id, ours);
}

engine::Effects outage_for(const std::string& user) {
  if (user.empty()) return {};
  return {{.harm = engine::Harm::Outage,
           .what = fmt::format("{} is in this subnet too, and its way to the internet would change", user),
           .remedy = "keep the outbound type, or move that out of the subnet first"}};
}

}  // namespace

std::string foreign_user_of(const engine::State& state, const ResourceId& id,
                            const std::vector<engine::Resource>& ours) {
  const std::vector<ResourceId> users = attached_to(id, body_in(state, id));
  if (users.empty()) return {};
  const std::set<ResourceId> groups = groups_of(state, ours);
  for (const ResourceId& user : users) {
    if (!user.is_a(types::subnet) && !user.is_a(types::nat_gateway)) {
      if (!groups.contains(user.group()))
        return fmt::format("{} of the group {}", outermost_name(user), user.group().name());
    } else if (!is_among(user, ours)) {
      return fmt::format("the {} {}", user.is_a(types::subnet) ? "subnet" : "NAT gateway", user.name());
    } else if (std::string further = foreign_user_of(state, user, ours); !further.empty()) {
      return further;
    }
  }
  return {};
}

std::vector<std::string> foreign_parts_of_vnet(const engine::State& state, const ResourceId& vnet,
                                               const std::vector<engine::Resource>& ours) {
  const Json& body = body_in(state, vnet);
  std::vector<std::string> strangers;
  for (const Json& subnet : core::list_at(body, "/properties/subnets")) {
    const std::string name = core::text_at(subnet, "/name");
    const ResourceId id = vnet.child("subnets", name);
    if (!std::ranges::contains(ours, id, &engine::Resource::id)) {
      strangers.push_back("the subnet " + name);
    } else if (std::string user = foreign_user_of(state, id, ours); !user.empty()) {
      strangers.push_back(std::move(user));
    }
  }
  for (const Json& peering : core::list_at(body, "/properties/virtualNetworkPeerings")) {
    const std::string name = core::text_at(peering, "/name");
    if (!std::ranges::contains(ours, vnet.child("virtualNetworkPeerings", name), &engine::Resource::id))
      strangers.push_back("the peering " + name);
  }
  return strangers;
}

Result<> add_gateway_outages(Job& job, const blueprint::Site& site) {
  for (engine::Step& step : job.steps) {
    if (step.action != engine::Action::Update || step.resource.owner != site.owner || !step.id.is_a(types::subnet) ||
        step.change_at(blueprint::gateway_pointer) == nullptr)
      continue;
    const std::vector<engine::Resource> ours = TRY(owned_resources(job.state, site.owner));
    step.effects.append_range(outage_for(foreign_user_of(job.state, step.id, ours)));
    precede(step, [state = job.state, ours](const Work& work) -> Result<> {
      return work.pass.admit(outage_for(TRY(foreign_user_now(work.session, state, work.step.resource, ours))));
    });
  }
  return {};
}

void guard_routes_and_rules(Job& job, const std::vector<engine::Resource>& ours) {
  for (const engine::Step& list : job.steps) {
    if (list.action != engine::Action::Delete ||
        (!list.id.is_a(types::route_table) && !list.id.is_a(types::security_group)))
      continue;
    const auto planned = std::make_shared<const engine::State>(job.state);
    for (engine::Step& entry : job.steps) {
      if (entry.action != engine::Action::Delete || entry.id.parent() != list.id) continue;
      precede(entry, [planned, ours, resource = list.resource](const Work& work) -> Result<> {
        const std::string user = TRY(foreign_user_now(work.session, *planned, resource, ours));
        if (user.empty()) return {};
        return fail(fmt::format("it stays, because {} now uses {}", user, resource.label),
                    "run the command again, and read the new plan");
      });
    }
  }
}

}  // namespace azkctl::resources
