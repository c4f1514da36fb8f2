#include "lifecycle/machine_removal.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "lifecycle/control_plane.h"
#include "lifecycle/joining.h"

namespace azkctl::lifecycle {
namespace {

constexpr auto drain_patience = std::chrono::minutes(10);

// The cloud controller would delete their Nodes too, but minutes later.
Result<> retire(const Work& work, ClusterApi& api, const std::vector<Machine>& machines,
                const std::function<Result<>()>& remove) {
  TRY(drain_then(
      work, api, [&](const kube::Node& node) { return std::ranges::contains(machines, node.name, &Machine::host); },
      remove));
  return work.persist([&]() -> Result<> {
    const kube::Client client = TRY(api.client());
    for (const Machine& machine : machines) TRY(kube::delete_node(client, machine.host));
    return {};
  });
}

// First those that an earlier run began to drain, then those that do no work, then the newest.
Result<> scale_in(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                  std::size_t count) {
  TRY(work.session.arm.settle(arm::path_of(group.set)));
  std::vector<Machine> machines = machines_in(TRY(read_machines(work.session, group.set)), group);
  if (machines.size() <= count) return {};
  const std::vector<kube::Node> nodes = TRY(list_nodes_patiently(work, *cluster.api));
  std::ranges::stable_sort(machines, {}, [&](const Machine& machine) {
    const kube::Node* node = node_of(machine, nodes);
    return std::tuple(node != nullptr && node->cordoned_by_us, node == nullptr || !node->ready, machine.created);
  });
  machines.erase(machines.begin(), machines.begin() + static_cast<std::ptrdiff_t>(count));

  Json names = Json::array();
  for (const Machine& machine : machines) names.push_back(machine.id.name());
  return retire(work, *cluster.api, machines, [&]() -> Result<> {
    TRY(work.session.arm.run(
        {.method = "POST", .path = arm::path_of(group.set, "/delete"), .body = Json{{"instanceIds", names}}}));
    return {};
  });
}

std::optional<std::size_t> lower_capacity(const engine::Step& step) {
  const auto capacity = std::ranges::find(step.fields, "sku.capacity", &engine::FieldChange::path);
  if (step.action != engine::Action::Update || capacity == step.fields.end() || *capacity->to >= *capacity->from)
    return std::nullopt;
  return core::integer_at(*capacity->to, "");
}

}  // namespace

Result<> drain_then(const Work& work, ClusterApi& api, const kube::NodeChoice& chosen,
                    const std::function<Result<>()>& remove) {
  const kube::Client client = TRY(api.client());
  Result<> result = work.wait_until(drain_patience, [&]() -> Result<std::string> {
    const std::vector<std::string> remaining = TRY(kube::drain_once(client, chosen));
    return remaining.empty() ? "" : "draining; " + remaining.back();
  });
  result = result ? remove() : core::fail_in("it stays, because it could not be drained", result.error());
  // If this fails too, the next apply lifts our cordons or goes on draining.
  if (!result) std::ignore = kube::undo_drain(client, chosen);
  return result;
}

void add_scale_in(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group) {
  engine::Step& step = *job.find(group.set);
  const std::optional<std::size_t> count = lower_capacity(step);
  if (!count) return;
  step.reason += "; the nodes that go are drained first";
  step.resource.after.push_back(sign_in_id(cluster->site));
  job.tasks[group.set] = [cluster, &group, count](const Work& work) -> Result<> {
    TRY(scale_in(work, *cluster, group, *count));
    return work.driver.carry_out(work.step);
  };
}

void warn_of_scale_in(Job& job, const blueprint::Site& site) {
  for (engine::Step& step : job.plan.steps) {
    if (step.resource.owner == site.owner && lower_capacity(step))
      step.reason += "; the nodes that go are not drained, because of --infra-only";
  }
}

Task machine_deletion(std::shared_ptr<ClusterApi> api, std::string pool) {
  return [api = std::move(api), pool = std::move(pool)](const Work& work) -> Result<> {
    const ResourceId& id = work.step.id;
    const auto remove = [&] { return work.driver.carry_out(work.step); };
    if (id.is_a(types::vm)) return retire(work, *api, {{.id = id, .host = core::lower(id.name())}}, remove);
    TRY(work.persist([&]() -> Result<> { return delete_tokens(TRY(api->client()), pool); }));
    return retire(work, *api, machines_in(TRY(read_machines(work.session, id)), id), remove);
  };
}

}  // namespace azkctl::lifecycle
