// Waiting until a self-managed cluster's machines are nodes that work.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/defaults.h"
#include "planes/machines/steps.h"
#include "planes/survey.h"

namespace azkctl::planes {
namespace {

constexpr auto machine_timeout = std::chrono::minutes(15);

// Empty if nothing. Without a network plugin, no node is Ready until the user installs one.
std::string problem_of(const SelfManaged& cluster, const kube::Node* node) {
  if (node == nullptr) return "it has no Node";
  if (config::plugin(cluster.site.cluster) == config::Plugin::None) return {};
  if (!node->ready) return node->problem.empty() ? "it is not Ready" : node->problem;
  return node->awaits_cloud ? "the cloud node manager has not initialised it" : "";
}

// The autoscaler may take away all but the minimum meanwhile, and Azure any Spot machine.
std::string missing_in(const SelfManaged& cluster, const blueprint::MachineGroup& group,
                       const std::vector<Machine>& machines, const std::vector<kube::Node>& nodes, bool awaits_all) {
  const auto works = [&](const Machine& machine) { return problem_of(cluster, node_of(machine, nodes)).empty(); };
  const auto ready = std::ranges::count_if(machines, works);
  const auto least = group.pool.autoscale && !awaits_all
                         ? std::min<std::int64_t>(group.pool.autoscale->min, std::ssize(machines))
                         : std::ssize(machines);
  if (ready >= least) return {};
  const Machine& unready = *std::ranges::find_if_not(machines, works);
  return fmt::format("{} has {} of {} Ready ({}: {})",
                     group.duty == blueprint::MachineRole::Worker ? "pool " + group.pool.name : "the control plane",
                     ready, core::counted(least, "node"), unready.host, problem_of(cluster, node_of(unready, nodes)));
}

Result<> await_groups(const Work& work, const SelfManaged& cluster, std::span<const blueprint::MachineGroup> groups,
                      const std::set<ResourceId>& new_sets) {
  for (const blueprint::MachineGroup& group : groups) {
    TRY(await_group(work, cluster, group, new_sets.contains(group.set),
                    [&](const engine::State& state) { return machines_in(state, group); }));
  }
  return {};
}

// What a drain that was cut short has left: a cordon on a machine that is to stay, or the Node of one that is gone.
Result<> tidy_cordons(const Work& work, const SelfManaged& cluster) {
  const kube::Client client = TRY(cluster.api->client());
  std::vector<kube::Node> nodes = TRY(kube::list_nodes(client));
  std::erase_if(nodes, [](const kube::Node& node) { return !node.cordoned_by_us; });
  if (nodes.empty()) return {};
  Survey survey(work.session);
  TRY(survey.find(std::span(&cluster.target, 1)));
  std::set<std::string> present;
  const engine::State state = engine::surviving(survey.state());
  for (const LiveGroup& group : live_groups(state, cluster.site)) {
    for (const Machine& machine : machines_in(state, group.id)) present.insert(machine.host);
  }
  for (const kube::Node& node : nodes) {
    const auto is_its = [&](const blueprint::MachineGroup& group) { return group.pool.name == node.pool; };
    if (!present.contains(node.name)) {
      TRY(kube::delete_node(client, node.name));
    } else if (std::ranges::any_of(cluster.groups, is_its)) {
      TRY(kube::uncordon(client, node.name));
    }
  }
  return {};
}

}  // namespace

Result<> await_group(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                     bool awaits_all, const std::function<std::vector<Machine>(const engine::State&)>& choose) {
  std::vector<Machine> machines;
  core::Time listed;
  TRY(work.wait_until(machine_timeout, [&]() -> Result<std::string> {
    if (const core::Time now = work.session.clock.now(); now - listed > std::chrono::seconds(30)) {
      machines = choose(TRY(read_machines(work.session, group.set)));
      listed = now;
    }
    const std::vector<kube::Node> nodes = TRY(cluster.api->client().and_then(kube::list_nodes));
    return missing_in(cluster, group, machines, nodes, awaits_all);
  }));
  if (group.duty != blueprint::MachineRole::Worker) return {};
  // A join can end before its kubelet has registered, so an earlier step may not have seen these Nodes.
  return work.retry([&]() -> Result<> { return mark_new_nodes(TRY(cluster.api->client()), group.pool); });
}

void add_machine_readiness(Job& job, const SharedCluster& cluster) {
  std::set<ResourceId> new_sets;
  for (const blueprint::MachineGroup& group : cluster->groups) {
    if (!job.state.contains(group.set)) new_sets.insert(group.set);
  }
  job.steps.add(readiness_step(cluster->site), {}, [cluster, new_sets](const Work& work) -> Result<> {
    TRY(work.retry([&] { return tidy_cordons(work, *cluster); }));
    return await_groups(work, *cluster, cluster->groups, new_sets);
  });
}

Result<> await_first_nodes(const Work& work, const SelfManaged& cluster) {
  return await_groups(work, cluster, std::span(cluster.groups).first(1), {});
}

}  // namespace azkctl::planes
