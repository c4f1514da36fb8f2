#include "planes/machines/live_machines.h"

#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "config/defaults.h"
#include "engine/ownership.h"
#include "pools/departures.h"

namespace azkctl::planes {
namespace {

using blueprint::set_around;

LiveGroup live_group(const engine::State& state, const ResourceId& id, const Json& body) {
  LiveGroup group{.pool = blueprint::pool_of(body), .id = id};
  if (const Json& model = core::at(body, "/properties/virtualMachineProfile"); !model.is_null()) {
    group.vm_size = core::text_at(body, "/sku/name");
    group.spot = core::text_at(model, "/priority") == "Spot";
    group.count = static_cast<int>(core::integer_at(body, "/sku/capacity"));
    const auto limit = [&](const char* tag) {
      return static_cast<int>(core::parse_integer(core::text_at(body, tag)).value_or(0));
    };
    if (core::text_at(body, "/tags/cluster-autoscaler-enabled") == "true")
      group.autoscale = {limit("/tags/min"), limit("/tags/max")};
    return group;
  }
  std::vector<Machine> members = machines_in(state, id);
  if (id.is_a(types::vm)) members.push_back({.id = id});
  group.count = static_cast<int>(members.size());
  if (!members.empty())
    group.vm_size = core::text_at(body_in(state, members[0].id), "/properties/hardwareProfile/vmSize");
  return group;
}

}  // namespace

std::vector<Machine> machines_in(const engine::State& state, const ResourceId& set) {
  std::vector<Machine> machines;
  for (const auto& [id, body] : state) {
    if (set.empty() || set_around(id, *body) != set) continue;
    machines.push_back(
        {.id = id,
         .host = core::lower(core::text_at(*body, "/properties/osProfile/computerName")),
         .location = core::text_at(*body, "/location"),
         .status = engine::status_of(*body),
         .created = core::parse_timestamp(core::text_at(*body, "/properties/timeCreated")).value_or(core::Time())});
  }
  std::ranges::sort(machines, {}, &Machine::host);
  return machines;
}

std::vector<Machine> machines_in(const engine::State& state, const blueprint::MachineGroup& group) {
  const std::vector<std::string> names = blueprint::machine_names(group);
  std::vector<Machine> machines = machines_in(state, group.set);
  std::erase_if(machines, [&](const Machine& machine) {
    return machine.status == engine::Status::Deleting ||
           (!group.has_model && !std::ranges::contains(names, machine.host));
  });
  return machines;
}

int surplus_in(const engine::State& state, const blueprint::MachineGroup& group) {
  const auto wanted = group.has_model ? config::initial_count(group.pool) : std::ssize(machines_in(state, group));
  return static_cast<int>(std::max<std::ptrdiff_t>(0, std::ssize(machines_in(state, group.set)) - wanted));
}

Result<engine::State> read_machines(const Session& session, const ResourceId& set) {
  const core::Document body = TRY(session.arm.get(arm::path_of(set)));
  const bool is_uniform = core::text_at(*body, "/properties/orchestrationMode") == "Uniform";
  const std::vector<core::Document> listed =
      TRY(session.arm.list(is_uniform ? arm::list_path(set, types::instance) : arm::list_path(set.group(), types::vm)));
  engine::State state{{set, body}};
  for (const core::Document& item : listed) state.emplace(ResourceId(core::text_at(*item, "/id")), item);
  return state;
}

const kube::Node* node_of(const Machine& machine, const std::vector<kube::Node>& nodes) {
  const auto found = std::ranges::find(nodes, machine.host, &kube::Node::name);
  if (found == nodes.end()) return nullptr;
  return (found->ready && !found->cordoned_by_us) || found->created >= machine.created ? &*found : nullptr;
}

std::vector<LiveGroup> live_groups(const engine::State& state, const blueprint::Site& site) {
  std::vector<LiveGroup> groups;
  for (const auto& [id, body] : state) {
    const bool is_group = id.is_a(types::scale_set) || id.is_a(types::availability_set) ||
                          (id.is_a(types::vm) && set_around(id, *body).empty());
    if (is_group && engine::owner_of(*body, engine::Mark::TopTags, id).identity == site.owner)
      groups.push_back(live_group(state, id, *body));
  }
  return groups;
}

NodePick nodes_on(const engine::State& state, const ResourceId& vm_or_set) {
  return vm_or_set.is_a(types::vm) ? pools::nodes_named({core::lower(vm_or_set.name())})
                                   : pools::nodes_of({blueprint::pool_of(body_in(state, vm_or_set))});
}

}  // namespace azkctl::planes
