#include "fit/rehearsal/setup.h"

#include <unordered_map>

namespace azkctl::rehearsal {
namespace {

void add_types(Setup& setup, std::span<const Move> moves) {
  const Scene& scene = setup.scene;
  setup.types = scene.types;
  for (const Move& move : moves) {
    if (move.kind != Move::Kind::Relabel) continue;
    const std::optional<int> pool = scene.find_pool(move.pool);
    for (const Node& node : scene.nodes) {
      if (scene.types[node.type].pool != pool || !setup.relabelled_types.emplace(node.type, setup.types.size()).second)
        continue;
      scheduler::Group& group = setup.types.emplace_back(scene.types[node.type]).group;
      auto [labels, taints] = relabelled({group.labels, group.taints}, move);
      group.labels = std::move(labels);
      group.taints = std::move(taints);
    }
  }
  for (const NodeType& type : setup.types) {
    setup.groups.insert(setup.groups.end(), 2, type.group);
    setup.groups.back().taints.push_back(cordon_taint());
  }
  setup.fresh = fresh_nodes(scheduler::Board(setup.roster, setup.groups), daemons_of(setup.roster));
}

void add_owners(Setup& setup) {
  std::unordered_map<std::string, int> by_name;
  for (int number = 0; const workload::Workload& workload : setup.scene.workloads) {
    const auto [entry, is_new] = by_name.try_emplace(format_as(workload), setup.owners.size());
    if (is_new) setup.owners.push_back({.workload = number});
    setup.owner_of.push_back(entry->second);
    setup.lowest_priority = std::min(setup.lowest_priority, workload.pod.priority);
    ++number;
  }
  setup.pod_counts.resize(setup.owner_of.size());
  for (const Pod& pod : setup.scene.pods) {
    ++setup.pod_counts[pod.workload];
    if (pod.health == Health::Ready) ++setup.owners[setup.owner_of[pod.workload]].ready;
  }
}

void add_budgets(Setup& setup) {
  std::map<std::string_view, std::vector<int>> by_namespace;
  for (int number = 0; const workload::Workload& workload : setup.scene.workloads)
    by_namespace[workload.pod.namespace_name].push_back(number++);
  setup.budgets_of.resize(setup.scene.workloads.size());
  for (const Budget& budget : setup.scene.budgets) {
    std::int64_t pods = 0;
    for (const int number : by_namespace[budget.rule.pods.namespaces.front()]) {
      if (!matches(budget.rule.pods.selector, setup.scene.workloads[number].pod.labels)) continue;
      setup.budgets_of[number].push_back(static_cast<int>(setup.kept.size()));
      pods += setup.pod_counts[number];
    }
    setup.kept.push_back(budget.rule.kept_of(std::max(pods, budget.expected)));
  }
}

}  // namespace

Setup::Setup(const Scene& found, std::span<const Move> moves)
    : scene(found), roster(scheduler::make_roster(found.workloads)) {
  add_types(*this, moves);
  add_owners(*this);
  add_budgets(*this);
}

}  // namespace azkctl::rehearsal
