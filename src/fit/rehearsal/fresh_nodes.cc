// What the nodes that a change makes will be like.

#include <set>

#include "base/core/text.h"
#include "config/defaults.h"
#include "fit/rehearsal/move.h"

namespace azkctl::rehearsal {
namespace {

using workload::Labels;
using workload::size_label;
using workload::Taint;

bool is_zone_label(std::string_view key) { return key.ends_with("/zone"); }

// Whether the taint tells the node's condition, and not its purpose.
bool is_transient(const Taint& taint) {
  return taint.key.starts_with("node.kubernetes.io/") || taint.key.starts_with("node.cloudprovider.") ||
         taint.key.ends_with("ClusterAutoscaler") || taint.key.ends_with("agent-not-ready");
}

// What all of a pool's present nodes have, and the plan does not take away. Whatever gave it to them is taken to give
// it to the next node too.
struct Inheritance {
  const scheduler::Group* sample = nullptr;  // Null if the pool has no node.
  LabelsAndTaints labelling;
  std::map<std::string, Labels> zones;  // The labels of each, by its name.
};

void keep_common(LabelsAndTaints& labelling, const NodeType& type) {
  std::erase_if(labelling.labels, [&](const auto& label) {
    const std::string* value = workload::find_label(type.group.labels, label.first);
    return value == nullptr || *value != label.second || is_zone_label(label.first) ||
           std::ranges::contains(type.labels_by_hand, label.first);
  });
  std::erase_if(labelling.taints, [&](const Taint& taint) {
    return is_transient(taint) || !std::ranges::contains(type.group.taints, taint);
  });
}

Inheritance inheritance_of(const Scene& scene, int pool, std::span<const Move> moves) {
  Inheritance found;
  std::set<int> types;
  for (const Node& node : scene.nodes) {
    if (scene.types[node.type].pool == pool) types.insert(node.type);
  }
  for (const int number : types) {
    const NodeType& type = scene.types[number];
    if (found.sample == nullptr) found = {&type.group, {type.group.labels, type.group.taints}};
    keep_common(found.labelling, type);
    const std::string* zone = workload::find_label(type.group.labels, workload::zone_label);
    Labels& labels = found.zones[zone != nullptr ? *zone : ""];
    labels.insert_range(type.group.labels |
                        std::views::filter([](const auto& each) { return is_zone_label(each.first); }));
  }
  for (const Move& move : moves) {
    if (move.kind == Move::Kind::Relabel && scene.find_pool(move.pool) == pool)
      found.labelling = relabelled(found.labelling, move);
  }
  return found;
}

// `group` is as the file describes it, and has all the taints that it will have.
scheduler::Group inherit(scheduler::Group group, const Inheritance& from, const config::NodePool* written,
                         bool is_replaced) {
  if (from.sample == nullptr) return group;
  const std::string* size = workload::find_label(from.sample->labels, size_label);
  const bool has_same_size =
      size != nullptr && core::equals_ignoring_case(*size, group.labels[std::string(size_label)]);
  const bool keeps_machine = has_same_size && !is_replaced;
  for (const auto& [key, value] : from.labelling.labels) {
    if (keeps_machine) group.labels[key] = value;
    if (!describes_machine(key) || (has_same_size && !key.contains("azure"))) group.labels.emplace(key, value);
  }
  const scheduler::Room& room = from.sample->allocatable;
  if (written == nullptr || !written->max_pods) group.allocatable[scheduler::Pods] = room[scheduler::Pods];
  if (!has_same_size || group.allocatable[scheduler::Pods] != room[scheduler::Pods]) return group;
  const std::int64_t storage = group.allocatable[scheduler::Storage];
  group.allocatable = room;
  if (is_replaced) group.allocatable[scheduler::Storage] = storage;
  if (!is_replaced || group.gpu_resource.empty()) group.gpu_resource = from.sample->gpu_resource;
  return group;
}

std::vector<scheduler::Group> in_zones_of(const Inheritance& from, const scheduler::Group& like) {
  std::vector<scheduler::Group> groups;
  for (const auto& [name, labels] : from.zones) {
    scheduler::Group& group = groups.emplace_back(like);
    for (const auto& [key, value] : labels) group.labels[key] = value;
  }
  return groups;
}

void add_types(Scene& scene, int pool, std::vector<scheduler::Group> groups) {
  for (scheduler::Group& group : groups) {
    for (auto& [key, value] : group.labels) {
      if (is_pool_label(key)) value = scene.pools[pool].name;
    }
    scene.pools[pool].fresh_types.push_back(static_cast<int>(scene.types.size()));
    scene.types.push_back({pool, std::move(group)});
  }
}

// An omitted `zones` keeps those that the pool has.
std::vector<scheduler::Group> fresh_groups(const Scene& scene, const placement::Layout& layout,
                                           const placement::Pool& laid, const config::NodePool* written,
                                           std::span<const Move> moves) {
  const auto has_own_moves = [&](const Move& move) { return move.temporary_for == laid.name; };
  const auto replaces = [&](const Move& move) { return move.removes_pool() && move.pool == laid.name; };
  Inheritance from = inheritance_of(scene, scene.find_pool(laid.name).value_or(-1), moves);
  if (const auto temporary = std::ranges::find_if(moves, has_own_moves); !from.sample && temporary != moves.end())
    from = inheritance_of(scene, scene.find_pool(temporary->pool).value_or(-1), moves);
  std::vector<scheduler::Group> groups;
  for (const int group : laid.groups())
    groups.push_back(inherit(layout.groups[group], from, written, std::ranges::any_of(moves, replaces)));
  return from.sample != nullptr && written != nullptr && !written->zones ? in_zones_of(from, groups.front()) : groups;
}

void add_laid_out(Scene& scene, const placement::Pool& laid, const config::NodePool* written,
                  const std::vector<scheduler::Group>& groups, Moves& moves) {
  const int pool = scene.add_pool(laid.name);
  scene.pools[pool].is_in_file = true;
  scene.pools[pool].autoscales = laid.autoscales;
  scene.pools[pool].takes_surge = !laid.spot && !laid.is_control_plane;
  add_types(scene, pool, groups);
  const auto grows_it = [&](const Move& move) { return move.kind == Move::Kind::Grow && move.pool == laid.name; };
  if (std::ranges::none_of(moves, grows_it))
    moves.insert(moves.begin(), {.pool = laid.name, .count = laid.autoscales ? written->autoscale->min : laid.initial});
  for (Move& move : moves) {
    if (laid.autoscales && (grows_it(move) || move.temporary_for == laid.name)) move.most = laid.most;
    if (move.temporary_for != laid.name) continue;
    const int temporary = scene.add_pool(move.pool);
    scene.pools[temporary].temporary_for = pool;
    add_types(scene, temporary, groups);
  }
}

}  // namespace

Moves add_pools(Scene& scene, const config::Cluster& cluster, const catalog::Catalog& catalog, Moves moves) {
  scene.provisions_nodes = config::provisions_nodes(cluster);
  const placement::Layout layout = placement::lay_out(cluster, catalog);
  for (std::size_t place = 0; const placement::Pool& laid : layout.pools) {
    const config::NodePool* written = laid.is_control_plane ? nullptr : &cluster.node_pools[place++];
    add_laid_out(scene, laid, written, fresh_groups(scene, layout, laid, written, moves), moves);
  }
  for (int pool = 0; pool < std::ssize(scene.pools); ++pool) {
    const Inheritance from = scene.pools[pool].fresh_types.empty() ? inheritance_of(scene, pool, moves) : Inheritance();
    if (from.sample == nullptr) continue;
    add_types(scene, pool,
              in_zones_of(from, {from.labelling.labels, from.labelling.taints, from.sample->allocatable,
                                 from.sample->gpu_resource}));
  }
  return moves;
}

}  // namespace azkctl::rehearsal
