#include "pools/live_scene.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/quantity.h"
#include "pools/live_objects.h"

namespace azkctl::pools {
namespace {

using Keys = std::set<std::string, std::less<>>;

// While the nodes are read, each has a type of its own.
struct NodeReader {
  const catalog::Catalog& catalog;
  LiveScene& live;
  Keys host_keys;  // Labels that hold the node's name, as those of drivers for local disks do.
  Keys uncounted;  // Devices and huge pages. A node's label of that name says only that it has some.

  void add(const Json& object) {
    const kube::Node& node = live.nodes.emplace_back(kube::node_from(object));
    live.scene.nodes.push_back({node.name, static_cast<int>(live.scene.types.size())});
    rehearsal::NodeType& type = live.scene.types.emplace_back(live.scene.add_pool(node.pool));
    for (const auto& [key, value] : core::at(object, "/metadata/labels").items()) {
      if (value == node.name && !rehearsal::is_pool_label(key)) host_keys.insert(key);
      type.group.labels[key] = core::text_at(value, "");
    }
    for (const Json& taint : core::list_at(object, "/spec/taints")) {
      type.group.taints.push_back(
          {core::text_at(taint, "/key"), core::text_at(taint, "/value"), core::text_at(taint, "/effect")});
    }
    // The next apply lifts our own cordons.
    std::erase(type.group.taints, rehearsal::cordon_taint());
    if (node.cordoned && !node.cordoned_by_us) type.group.taints.push_back(rehearsal::cordon_taint());
    type.group.unreachable = !node.ready;
    read_room(core::at(object, "/status/allocatable"), type.group);
    for (const Json& writer : core::list_at(object, "/metadata/managedFields")) {
      if (!core::text_at(writer, "/manager").starts_with("kubectl")) continue;
      for (const auto& [key, ignored] : core::at(writer, "/fieldsV1/f:metadata/f:labels").items()) {
        if (key.starts_with("f:")) type.labels_by_hand.push_back(key.substr(2));
      }
    }
  }

  void read_room(const Json& allocatable, scheduler::Group& group) {
    constexpr int most_disks = 64;
    const std::optional<catalog::Size> size = catalog.size(group.labels[std::string(workload::size_label)]);
    group.allocatable[scheduler::Disks] = size ? size->data_disks : most_disks;
    for (const auto& [name, text] : allocatable.items()) {
      const core::Quantity amount = core::parse_quantity(core::text_at(text, "")).value_or(core::Quantity());
      const scheduler::Resource resource = name == "pods" ? scheduler::Pods : scheduler::resource_named(name);
      if (amount.thousandths == 0) continue;
      if (resource == scheduler::Gpus && group.gpu_resource.empty() && (name.contains("gpu") || name.contains("/mig-")))
        group.gpu_resource = name;
      if (resource == scheduler::Gpus) group.labels[name] = "";
      if (resource == scheduler::Gpus && name != group.gpu_resource) {
        uncounted.insert(name);
      } else {
        group.allocatable[resource] = resource == scheduler::Cpu ? amount.thousandths : amount.whole();
      }
    }
  }

  // Rewrites the pod's node labels and devices as our scheduler names them. Returns the labels that it looks at.
  Keys translate(workload::Pod& pod) const {
    for (const std::string& name : uncounted) {
      if (pod.requests.erase(name) > 0) pod.node_selector.push_back({name, workload::Operator::Exists});
    }
    Keys keys;
    const auto look_at = [&](std::string& key) {
      if (host_keys.contains(key)) key = workload::host_label;
      keys.insert(key);
    };
    pod.for_each_node_requirement([&](workload::Requirement& each) { look_at(each.key); });
    for (auto* terms : {&pod.affinity, &pod.anti_affinity, &pod.preferences})
      std::ranges::for_each(*terms, look_at, &workload::PodTerm::topology_key);
    std::ranges::for_each(pod.spreads, look_at, &workload::Spread::topology_key);
    return keys;
  }
};

// Nodes that differ only in labels at which no pod looks are of one type.
void merge_types(rehearsal::Scene& scene, const Keys& looked_at) {
  std::vector<rehearsal::NodeType> singles = std::exchange(scene.types, {});
  std::map<std::string, int> numbers;
  for (rehearsal::Node& node : scene.nodes) {
    rehearsal::NodeType& type = singles[node.type];
    scheduler::Group& group = type.group;
    std::erase_if(group.labels, [&](const auto& label) {
      return label.first == workload::host_label ||
             (!looked_at.contains(label.first) && !rehearsal::is_needed_label(label.first));
    });
    std::erase_if(type.labels_by_hand, [&](const std::string& key) { return !group.labels.contains(key); });
    const auto [entry, is_new] =
        numbers.try_emplace(fmt::format("{} {} {} {} {} {} {}", type.pool, group.labels, group.taints,
                                        group.allocatable, group.gpu_resource, group.unreachable, type.labels_by_hand),
                            scene.types.size());
    if (is_new) scene.types.push_back(std::move(type));
    node.type = entry->second;
  }
}

// CloudNativePG guards a primary with a budget that allows nothing, and moves the role away once its node is cordoned:
// cloudnative-pg.io/documentation/current/kubernetes_upgrade.
bool makes_way(const Json& budget, const rehearsal::Scene& scene) {
  const Json& labels = core::at(budget, "/spec/selector/matchLabels");
  const std::string cluster = core::text_at(labels, "/cnpg.io~1cluster");
  if (cluster.empty() || !std::ranges::contains(labels, Json("primary"))) return false;
  return std::ranges::count_if(scene.pods, [&](const rehearsal::Pod& pod) {
           const workload::Workload& workload = scene.workloads[pod.workload];
           return pod.health == rehearsal::Health::Ready && workload.kind == "Cluster" && workload.name == cluster &&
                  workload.pod.namespace_name == core::text_at(budget, "/metadata/namespace");
         }) > 1;
}

void add_budget(rehearsal::Scene& scene, const Json& object) {
  if (makes_way(object, scene)) return;
  const auto has_failed = [](const Json& condition) { return core::text_at(condition, "/reason") == "SyncFailed"; };
  for (workload::Budget& rule :
       workload::take_inventory(std::array{document_of(object, "policy/v1", "PodDisruptionBudget")}, {}).budgets) {
    scene.budgets.push_back(
        {.rule = std::move(rule),
         .expected = core::integer_at(object, "/status/expectedPods"),
         .evicts_unready = core::text_at(object, "/spec/unhealthyPodEvictionPolicy") == "AlwaysAllow",
         .is_broken = std::ranges::any_of(core::list_at(object, "/status/conditions"), has_failed)});
  }
}

}  // namespace

Result<LiveScene> read_scene(const kube::Client& client, const catalog::Catalog& catalog) {
  LiveScene live;
  NodeReader nodes{catalog, live};
  TRY(client.for_each("/api/v1/nodes", std::bind_front(&NodeReader::add, &nodes)));
  TRY(read_pods(client, live.nodes, live.scene));
  TRY(client.for_each("/apis/policy/v1/poddisruptionbudgets", std::bind_front(add_budget, std::ref(live.scene))));
  Keys looked_at;
  for (workload::Workload& workload : live.scene.workloads) looked_at.merge(nodes.translate(workload.pod));
  merge_types(live.scene, looked_at);
  return live;
}

}  // namespace azkctl::pools
