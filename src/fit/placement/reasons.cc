// Why a workload has pending pods, pool by pool.

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"
#include "fit/placement/explanations.h"
#include "fit/placement/obstacles.h"

namespace azkctl::placement {
namespace {

using Words = std::vector<std::string>;

// One workload's pending pods and one pool.
class Refusal {
 public:
  Refusal(const Outcome& outcome, const scheduler::Filter& filter, int pool, Remedies& remedies)
      : outcome_(outcome),
        filter_(filter),
        remedies_(remedies),
        number_(pool),
        pool_(outcome.layout.pools[pool]),
        group_(outcome.board.groups()[pool_.first_group]),
        workload_(outcome.workload(filter.workload())) {}

  // `nodes` are those of the pool that the pods could not have.
  std::string words(std::span<const int> nodes) {
    if (std::ranges::all_of(pool_.groups(), [&](int each) { return outcome_.board.groups()[each].unreachable; }))
      return "the pool is lost";
    const bool selected = is_selected(outcome_, pool_, workload_.pod);
    if (!selected) parts_.push_back(selector_words(outcome_, pool_, workload_.pod));
    const bool suggests_size = add_taints(selected) && selected;
    add_size(suggests_size);
    if (parts_.empty()) {
      add_occupancy(nodes);
      if (!workload_.is_daemon() && workload_.pod.node_name.empty()) add_growth();
    }
    return core::join(parts_, "; ");
  }

 private:
  // Returns whether the pool is open to ordinary workloads at all.
  bool add_taints(bool selected) {
    bool is_open = true;
    for (const workload::Taint& taint : group_.taints) {
      if (!scheduler::repels(taint, workload_.pod)) continue;
      parts_.push_back(fmt::format("the pod does not tolerate the taint {}", taint));
      is_open = is_open && taint.key != "CriticalAddonsOnly" && !pool_.is_control_plane;
      if (!selected || !is_open) continue;
      parts_.push_back("add " + toleration_words(taint));
    }
    return is_open;
  }

  void add_size(bool suggests_size) {
    if (const std::string_view device = scheduler::missing_device(workload_.pod, group_); !device.empty()) {
      parts_.push_back(fmt::format("needs {} of {}, and a {} has none",
                                   workload::amount_text(device, workload::amount_of(workload_.pod.requests, device)),
                                   device, pool_.size.name));
      if (!pool_.partition_resource.empty()) parts_.push_back(partition_words());
      return;
    }
    const scheduler::FreshNode& fresh = outcome_.sample_of(pool_);
    if (std::ranges::contains(fresh.daemons, filter_.workload())) return;
    const bool has_users =
        std::ranges::any_of(fresh.daemons, [&](int each) { return !outcome_.workload(each).system; });
    const scheduler::Room& need = outcome_.board.roster().demands[filter_.workload()].need;
    const std::size_t before = parts_.size();
    for (const scheduler::Resource each : scheduler::all_resources) {
      const std::int64_t whole = group_.allocatable[each];
      const std::int64_t free = whole - fresh.node.used[each];
      if (need[each] == 0 || need[each] <= free) continue;
      parts_.push_back(fmt::format("needs {}; a {} has {}", amount_words(each, need[each]), pool_.size.name,
                                   figure_of(each, whole)));
      if (free < whole)
        parts_.back() +=
            fmt::format(", {} after system pods{}", figure_of(each, free), has_users ? " and DaemonSets" : "");
    }
    if (parts_.size() == before || !suggests_size) return;
    if (std::string remedy = remedies_.larger_node(number_, filter_.workload()); !remedy.empty())
      parts_.push_back(std::move(remedy));
    if (grows_in_vain(need))
      parts_.emplace_back(
          "the autoscaler knows only an empty pool's nominal size, and may add a node that the pod does not fit");
  }

  std::string partition_words() const {
    if (group_.gpu_resource == pool_.partition_resource)
      return fmt::format("under the mixed strategy, the GPU partitions are offered only as {}",
                         pool_.partition_resource);
    return fmt::format("the GPU partitions are offered as {}, or under the mixed strategy as {}", group_.gpu_resource,
                       pool_.partition_resource);
  }

  bool grows_in_vain(const scheduler::Room& need) const {
    return pool_.autoscales && outcome_.size_of(pool_) == 0 &&
           need[scheduler::Cpu] <= std::int64_t{pool_.size.vcpus} * 1000 &&
           static_cast<double>(need[scheduler::Memory]) <= pool_.size.memory_gib * (1 << 30) &&
           need[scheduler::Gpus] <= group_.allocatable[scheduler::Gpus] &&
           need[scheduler::Storage] <= group_.allocatable[scheduler::Storage];
  }

  void add_occupancy(std::span<const int> nodes) {
    std::map<scheduler::Obstacle, std::vector<int>> by_obstacle;
    for (const int node : nodes) {
      scheduler::Obstacle obstacle = filter_.obstacle(node);
      // Any one holder of the port will do as the example.
      const auto like =
          std::ranges::find(by_obstacle, obstacle.kind, [](const auto& entry) { return entry.first.kind; });
      if (obstacle.kind == scheduler::Obstacle::Kind::HostPort && like != by_obstacle.end()) obstacle = like->first;
      by_obstacle[obstacle].push_back(node);
    }
    if (nodes.empty()) parts_.emplace_back("the pool has no nodes");
    for (const auto& [obstacle, blocked] : by_obstacle) {
      const std::string where = blocked.size() == 1 && nodes.size() == 1 ? outcome_.board.name_of(blocked.front())
                                : blocked.size() == nodes.size()         ? fmt::format("all {} nodes", nodes.size())
                                                                         : core::counted(std::ssize(blocked), "node");
      parts_.push_back(fmt::format("on {}, {}", where, obstacle_words(filter_, obstacle, blocked)));
    }
  }

  void add_growth() {
    if (std::ranges::all_of(pool_.groups(), [&](int each) { return bool(filter_.obstacle(outcome_.fresh[each])); })) {
      parts_.emplace_back("a further node would not help");
    } else if (pool_.provisioner) {
      parts_.push_back(
          fmt::format("a further node would exceed the limits of the NodePool {}", pool_.provisioner->name));
    } else if (pool_.autoscales && workload_.pod.priority < least_priority_for_growth) {
      parts_.push_back(fmt::format("the autoscaler adds no node for a priority below {}", least_priority_for_growth));
    } else {
      if (pool_.autoscales) parts_.push_back(fmt::format("the pool is at its maximum of {}", pool_.most));
      if (std::string remedy = remedies_.more_nodes(number_, filter_.workload()); !remedy.empty())
        parts_.push_back(std::move(remedy));
    }
  }

  const Outcome& outcome_;
  const scheduler::Filter& filter_;
  Remedies& remedies_;
  int number_;
  const Pool& pool_;
  const scheduler::Group& group_;
  const workload::Workload& workload_;
  Words parts_;
};

// By pool: the nodes that the workload's pending pods were meant for.
std::map<int, std::vector<int>> nodes_in_question(const Outcome& outcome, int number) {
  const workload::Workload& workload = outcome.workload(number);
  std::map<int, std::vector<int>> nodes;
  if (workload.is_daemon()) {
    for (const int node : outcome.stranded.at(number)) nodes[outcome.site_of(node).pool].push_back(node);
    return nodes;
  }
  const std::string& name = workload.pod.node_name;
  for (int pool = 0; name.empty() && pool < std::ssize(outcome.layout.pools); ++pool) nodes[pool];
  for (int node = 0; node < std::ssize(outcome.board.nodes()); ++node) {
    if (name.empty() || name == outcome.board.name_of(node)) nodes[outcome.site_of(node).pool].push_back(node);
  }
  return nodes;
}

bool is_in_lost_zone(const Outcome& outcome, const std::string& disk_zone) {
  for (int group = 0; group < std::ssize(outcome.board.groups()); ++group) {
    if (outcome.board.disk_zone(group) == disk_zone && !outcome.board.groups()[group].unreachable) return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> reasons_for(const Outcome& outcome, int workload, Remedies& remedies) {
  const workload::Workload& waiting = outcome.workload(workload);
  if (!waiting.pod.hold.empty()) return {waiting.pod.hold};
  if (!outcome.never_remade.empty() && outcome.never_remade[workload] > 0)
    return {"the pod is lost with its node, and has no controller to make it again; use a Deployment"};

  const auto batch = std::ranges::find(outcome.waiting, workload, &Batch::workload);
  const std::optional<std::string> disk_zone = batch != outcome.waiting.end() ? batch->disk_zone : std::nullopt;
  if (disk_zone && !disk_zone->empty() && is_in_lost_zone(outcome, *disk_zone))
    return {fmt::format(
        "the pod's disks are in {}, where no node is left; a storage class with a ZRS skuName would let the pod move",
        *disk_zone)};
  const std::map<int, std::vector<int>> nodes = nodes_in_question(outcome, workload);
  if (nodes.empty()) {
    return {fmt::format("the pod's nodeName is {}, and no node has that name; the nodes are named like {}",
                        waiting.pod.node_name, node_name(outcome.layout.pools.front(), 0))};
  }
  const scheduler::Filter filter(outcome.board, workload, disk_zone);
  Words reasons;
  const std::vector<int> eligible = eligible_pools(outcome, filter);
  std::set<std::string> told;  // Of a NodePool's sizes, only the first and those that have nodes are listed.
  for (const auto& [number, own] : nodes) {
    const Pool& pool = outcome.layout.pools[number];
    if (pool.provisioner && !waiting.is_daemon() &&
        (!std::ranges::contains(eligible, number) || (!told.insert(pool.provisioner->name).second && own.empty())))
      continue;
    reasons.push_back(fmt::format("{}: {}", pool.name, Refusal(outcome, filter, number, remedies).words(own)));
  }
  if (std::string remedy = remedies.gpu_pool(workload); !remedy.empty()) reasons.push_back(std::move(remedy));
  if (waiting.ordered && batch != outcome.waiting.end() && batch->pods > 1)
    reasons.emplace_back(
        "only the first of these pods will show as Pending: a StatefulSet makes a pod only after the previous pod "
        "runs");
  return reasons;
}

}  // namespace azkctl::placement
