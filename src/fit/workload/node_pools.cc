#include "fit/workload/node_pools.h"

#include <algorithm>

#include "fit/workload/constraints.h"
#include "fit/workload/objects.h"

namespace azkctl::workload {
namespace {

void read_node_class(const Objects& objects, const std::string& name, NodePool& pool) {
  const auto found = std::ranges::find_if(objects.custom(), [&](const Object& each) {
    return each.group == "karpenter.azure.com" && each.kind == "AKSNodeClass" && each.name == name;
  });
  if (found == objects.custom().end()) return;
  const Reader spec = found->field["spec"];
  if (spec["maxPods"]) pool.max_pods = spec["maxPods"].integer(250, 10, 250);
  if (spec["osDiskSizeGB"]) pool.os_disk_gib = spec["osDiskSizeGB"].integer(128, 30, 2048);
  pool.image_family = spec["imageFamily"].text();
}

NodePool read_node_pool(const Objects& objects, const Object& object) {
  const Reader spec = object.field["spec"].required();
  const Reader node = spec["template"]["spec"];
  NodePool pool{.name = object.name,
                .weight = spec["weight"].integer(0),
                .labels = spec["template"]["metadata"]["labels"].labels(),
                .limits = spec["limits"].amounts()};
  for (const Reader& each : node["requirements"].items()) pool.requirements.push_back(read_node_requirement(each));
  for (const Reader& each : node["taints"].items()) {
    pool.taints.push_back({each["key"].required().text(), each["value"].text(),
                           each["effect"].required().word({"NoSchedule", "PreferNoSchedule", "NoExecute"})});
  }
  if (const Reader replicas = spec["replicas"]) {
    pool.limits["nodes"] = replicas.integer(0);
    replicas.not_modelled("a static NodePool", "only the nodes that pods need are counted");
  }
  read_node_class(objects, node["nodeClassRef"]["name"].text(), pool);
  return pool;
}

}  // namespace

std::vector<NodePool> read_node_pools(const Objects& objects) {
  std::vector<NodePool> pools;
  for (const Object& object : objects.custom()) {
    if (object.group != "karpenter.sh" || object.kind != "NodePool") continue;
    // It has no namespace, so a chart's and a file's of one name are the same.
    std::erase_if(pools, [&](const NodePool& each) { return each.name == object.name; });
    pools.push_back(read_node_pool(objects, object));
  }
  return pools;
}

}  // namespace azkctl::workload
