#include "lifecycle/machine_readiness.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/defaults.h"
#include "kube/drain.h"
#include "lifecycle/live_machines.h"
#include "lifecycle/readiness.h"

namespace azkctl::lifecycle {
namespace {

constexpr auto machine_patience = std::chrono::minutes(15);

// Empty if nothing. Without a network plugin, no node is Ready until the user installs one.
std::string what_ails(const SelfManaged& cluster, const kube::Node* node) {
  if (node == nullptr) return "it has no Node";
  if (config::plugin(cluster.site.cluster) == config::Plugin::None) return {};
  if (!node->ready) return node->trouble.empty() ? "it is not Ready" : node->trouble;
  return node->awaits_cloud ? "the cloud node manager has not initialised it" : "";
}

// The autoscaler may take away all but the minimum meanwhile, and Azure any Spot machine.
std::string missing_in(const SelfManaged& cluster, const blueprint::MachineGroup& group,
                       const std::vector<Machine>& machines, const std::vector<kube::Node>& nodes, bool is_new) {
  const auto works = [&](const Machine& machine) { return what_ails(cluster, node_of(machine, nodes)).empty(); };
  const auto ready = std::ranges::count_if(machines, works);
  const auto least = group.pool.autoscale && !is_new
                         ? std::min<std::int64_t>(group.pool.autoscale->min, std::ssize(machines))
                         : std::ssize(machines);
  if (ready >= least) return {};
  const Machine& ailing = *std::ranges::find_if_not(machines, works);
  return fmt::format("{} has {} of {} Ready ({}: {})",
                     group.duty == blueprint::Duty::Worker ? "pool " + group.pool.name : "the control plane", ready,
                     core::counted(least, "node"), ailing.host, what_ails(cluster, node_of(ailing, nodes)));
}

Result<> await_groups(const Work& work, const SelfManaged& cluster, std::span<const blueprint::MachineGroup> groups,
                      const std::set<ResourceId>& new_sets) {
  for (const blueprint::MachineGroup& group : groups) {
    std::vector<Machine> machines;
    core::Time listed;
    TRY(work.wait_until(machine_patience, [&]() -> Result<std::string> {
      if (const core::Time now = work.session.clock.now(); now - listed > std::chrono::seconds(30)) {
        machines = machines_in(TRY(read_machines(work.session, group.set)), group);
        listed = now;
      }
      const kube::Client client = TRY(cluster.api->client());
      const std::vector<kube::Node> nodes = TRY(kube::list_nodes(client));
      return missing_in(cluster, group, machines, nodes, new_sets.contains(group.set));
    }));
  }
  return {};
}

// Empty once it runs.
Result<std::string> controller_trouble(const kube::Client& client) {
  const Json pods =
      TRY(client.list("/api/v1/namespaces/kube-system/pods?labelSelector=component%3Dcloud-controller-manager"));
  std::string trouble = "it has no pod";
  for (const Json& pod : pods) {
    trouble = "its pod is " + core::text_at(pod, "/status/phase");
    for (const Json& condition : core::list_at(pod, "/status/conditions") | std::views::reverse) {
      const bool holds = core::text_at(condition, "/status") == "True";
      if (holds && core::text_at(condition, "/type") == "Ready") return "";
      if (!holds && condition.contains("message")) trouble = core::printable(core::text_at(condition, "/message"));
    }
  }
  return "the cloud controller is not ready: " + trouble;
}

}  // namespace

void add_machine_readiness(Job& job, const SharedCluster& cluster, std::vector<ResourceId> after) {
  std::set<ResourceId> new_sets;
  for (const blueprint::MachineGroup& group : cluster->groups) {
    if (!job.state.contains(group.set)) new_sets.insert(group.set);
  }
  const engine::Resource resource{.id = readiness_id(cluster->site),
                                  .label = "nodes of " + cluster->site.cluster.name,
                                  .owner = cluster->site.owner,
                                  .after = std::move(after)};
  job.add({.action = engine::Action::Confirm, .resource = resource, .id = resource.id},
          [cluster, new_sets](const Work& work) -> Result<> {
            // A drain that was interrupted, of a machine that is now to stay.
            TRY(work.persist([&]() -> Result<> {
              return kube::undo_drain(TRY(cluster->api->client()), [&](const kube::Node& node) {
                return std::ranges::contains(cluster->site.cluster.node_pools, node.pool, &config::NodePool::name);
              });
            }));
            return await_groups(work, *cluster, cluster->groups, new_sets);
          });
}

Result<> await_foundation(const Work& work, const SelfManaged& cluster, bool has_cloud_controller) {
  TRY(await_groups(work, cluster, std::span(cluster.groups).first(1), {}));
  if (!has_cloud_controller) return {};
  // A new role takes minutes to hold.
  return work.wait_until(std::chrono::minutes(10), [&] { return cluster.api->client().and_then(controller_trouble); });
}

}  // namespace azkctl::lifecycle
