// Adding machines to a group in the middle of a run, on every kind of compute.

#include <ranges>

#include <nlohmann/json.hpp>

#include "blueprint/changes.h"
#include "blueprint/machines/machines.h"
#include "clients/arm/api.h"
#include "planes/machines/groups.h"
#include "planes/machines/steps.h"

namespace azkctl::planes {

Result<engine::Graph> graph_at(const SelfManaged& cluster, blueprint::MachineGroup group, int count) {
  const bool is_written = group.pool.count.has_value();
  if (is_written || !group.has_model) group.pool.count = count;
  engine::Graph graph = TRY(blueprint::machines(cluster.site, group, cluster.inputs));
  if (group.has_model)
    std::ranges::find(graph[0].fields, "/sku/capacity", &engine::Field::pointer)->value = Json(count);
  blueprint::apply_change_table(graph, cluster.site.cluster.plane);
  return graph;
}

Result<> grow(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group, int count) {
  const std::vector<Machine> machines = TRY(settled_machines(work, group.set));
  const engine::Graph graph = TRY(graph_at(cluster, group, count));
  if (!group.has_model) {
    engine::Plan missing = engine::make_plan(graph, {});
    missing.steps.erase_if([&](const engine::Step& step) {
      return step.id == group.set || std::ranges::contains(machines, core::lower(step.id.name()), &Machine::host);
    });
    TRY(work.run_within(missing));
  } else if (std::ssize(machines) < count) {
    TRY(work.driver.amend(graph[0], {{"sku", {{"capacity", count}}}}));
  }
  blueprint::MachineGroup grown = group;
  grown.pool.count = count;
  return group.duty == blueprint::MachineRole::ControlPlane ? join_control_planes(work, cluster, grown)
                                                            : join_workers(work, cluster, grown, false);
}

// Where machines have lasting names, it takes the first that is free.
Result<> add_one_machine(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group) {
  const std::vector<Machine> machines = TRY(settled_machines(work, group.set));
  const engine::Graph graph = TRY(graph_at(cluster, group, static_cast<int>(machines.size()) + 1));
  const bool has_set = !TRY(work.session.arm.get(arm::path_of(group.set)))->is_null();
  if (group.has_model && has_set)
    return work.driver.amend(graph[0], {{"sku", {{"capacity", machines.size() + 1}}}}).transform([](const auto&) {});
  const auto fresh = std::ranges::find_if(graph, [&](const engine::Resource& each) {
    return each.id.is_a(types::vm) && !std::ranges::contains(machines, each.id, &Machine::id);
  });
  engine::Plan missing = engine::make_plan(graph, {});
  missing.steps.erase_if(
      [&](const engine::Step& step) { return step.id == group.set ? has_set : step.id.name() != fresh->id.name(); });
  return work.run_within(missing);
}

Result<std::vector<Machine>> settled_machines(const Work& work, const ResourceId& set) {
  TRY(work.session.arm.settle(arm::path_of(set)));
  std::vector<Machine> machines;
  TRY(work.wait_until(std::chrono::minutes(30), [&]() -> Result<std::string> {
    machines = machines_in(TRY(read_machines(work.session, set)), set);
    const auto going = std::ranges::find(machines, engine::Status::Deleting, &Machine::status);
    return going == machines.end() ? "" : going->host + " is being deleted";
  }));
  return machines;
}

Result<> await_machines(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                        const std::function<bool(const Machine&)>& is_awaited) {
  return await_group(work, cluster, group, true, [&](const engine::State& state) {
    return machines_in(state, group.set) | std::views::filter(is_awaited) | std::ranges::to<std::vector>();
  });
}

}  // namespace azkctl::planes
