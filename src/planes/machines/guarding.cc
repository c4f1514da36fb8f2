// Giving the guard of bootstrap/guard.sh to machines that joined without it, or with another.
//
// A machine gets it as it joins. A label on its Node says which it has.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "planes/machines/groups.h"
#include "planes/machines/joining.h"
#include "planes/machines/steps.h"
#include "pools/draining.h"

namespace azkctl::planes {
namespace {

// The defaults, without a name, if the file has no such pool.
config::NodePool pool_of(const config::Cluster& cluster, const kube::Node& node) {
  const auto found = std::ranges::find(cluster.node_pools, node.pool, &config::NodePool::name);
  return found == cluster.node_pools.end() ? config::NodePool() : *found;
}

Result<> guard(const Work& work, const SelfManaged& cluster, const Machine& machine, const config::NodePool& pool) {
  const Result<std::string> done = run_script(work.session, machine, bootstrap::guard(guard_for(work.session, pool)));
  if (!done) return TRY(is_gone(work, machine)) ? Result<>() : std::unexpected(done.error());
  return label_node(work, cluster, machine, marks::guard_label, bootstrap::guard_name(pool));
}

Result<> guard_all(const Work& work, const SelfManaged& cluster, const std::set<ResourceId>& sets) {
  const config::Cluster& described = cluster.site.cluster;
  const std::vector<kube::Node> nodes = unguarded(described, TRY(pools::list_nodes_with_retries(work, *cluster.api)));
  if (nodes.empty()) return {};
  std::vector<Machine> machines;
  for (const ResourceId& set : sets) machines.append_range(machines_in(TRY(read_machines(work.session, set)), set));
  std::erase_if(machines, [&](const Machine& each) { return !each.is_settled() || node_of(each, nodes) == nullptr; });
  return on_each_machine(work, machines, [&](const Machine& machine) {
    return guard(work, cluster, machine, pool_of(described, *node_of(machine, nodes)));
  });
}

}  // namespace

// A node that has stopped reporting would hold up the run for as long as Azure waits for its agent. A node of no pool
// is not ours, and a node whose pool has left the file keeps the guard that it has.
std::vector<kube::Node> unguarded(const config::Cluster& cluster, std::vector<kube::Node> nodes) {
  std::erase_if(nodes, [&](const kube::Node& node) {
    const config::NodePool pool = pool_of(cluster, node);
    return node.is_silent || node.pool.empty() ||
           (pool.name.empty() ? !node.guard.empty() : node.guard == bootstrap::guard_name(pool));
  });
  return nodes;
}

void add_guarding(Job& job, const SharedCluster& cluster, const StepIds& after) {
  const blueprint::Site& site = cluster->site;
  std::set<ResourceId> sets;
  for (const LiveGroup& group : live_groups(job.state, site)) {
    if (!group.id.is_a(types::vm)) sets.insert(group.id);
  }
  PlannedAction planned{engine::Action::Confirm};
  if (cluster->api_unreachable && cluster->api_unreachable->action == engine::Action::Unknown)
    planned = *cluster->api_unreachable;
  const std::vector<kube::Node> nodes = unguarded(site.cluster, cluster->nodes);
  if (!nodes.empty())
    planned = {engine::Action::Update,
               fmt::format("it is set on {}, and no pod restarts", core::counted(std::ssize(nodes), "machine"))};

  const auto loses_identity = [&](const kube::Node& node) {
    return !node.is_control_plane && !pool_of(site.cluster, node).pods_use_identity;
  };
  if (std::ranges::any_of(site.cluster.role_assignments, [](const auto& each) { return each.identity.has_value(); }) &&
      std::ranges::any_of(nodes, loses_identity))
    job.warnings.add(
        "pods can no longer use their machine's identity; if a pool's pods need that identity's roles, give the pool "
        "podsUseIdentity: true");
  job.steps.add(cluster->step("guard", "pod firewall", std::move(planned)), after,
                [cluster, sets](const Work& work) { return guard_all(work, *cluster, sets); });
}

}  // namespace azkctl::planes
