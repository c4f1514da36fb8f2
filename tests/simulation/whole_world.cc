#include "tests/simulation/whole_world.h"

#include <fmt/format.h>

#include "base/yaml/convert.h"

namespace azkctl::simulation {
namespace {

Lines node_lines(World& world) {
  Lines lines;
  for (const Json& node : world.kubernetes.list("/api/v1/nodes")) {
    const Json& labels = node["metadata"]["labels"];
    lines.push_back(fmt::format("{}{} {}", labels.value("azkctl/pool", ""),
                                labels.value("kubernetes.azure.com/agentpool", ""),
                                core::text_at(node, "/status/nodeInfo/kubeletVersion")));
  }
  std::ranges::sort(lines);
  return lines;
}

Json parts_of(const Json& body, std::initializer_list<const char*> pointers) {
  Json parts = Json::array();
  for (const char* pointer : pointers) parts.push_back(core::at(body, pointer));
  return parts;
}

}  // namespace

std::string aks_file(const std::string& work, const std::string& spec) {
  return shop(spec, fmt::format("{}, {{name: work, {}}}", system_pool, work));
}

std::string kubeadm_file(const std::string& work, const std::string& spec, const std::string& kubeadm) {
  return shop(fmt::format("controlPlane: {{kubeadm: {{{}}}}}, {}", kubeadm, spec),
              fmt::format("{{name: work, {}}}", work));
}

std::string hub_file() {
  return fmt::format("{{metadata: {{name: hub}}, spec: {{location: eastus2, nodePools: [{}]}}}}\n", system_pool);
}

std::string tenant_file(const std::string& work, const std::string& spec, const std::string& hosted) {
  return hub_file() + "---\n" +
         shop(fmt::format("controlPlane: {{hosted: {{managementCluster: hub, {}}}}}, {}", hosted, spec),
              fmt::format("{{name: work, {}}}", work));
}

void start_serving(World& world, const std::string& file) {
  world.kubernetes.pods = {{"web-1", ""}, {"web-2", ""}, {"web-3", ""}, {"web-4", ""}};
  ASSERT_EQ(world.apply(file).error(), "");
  const Json nodes = world.kubernetes.list("/api/v1/nodes");
  auto node = nodes.begin();
  for (auto& [pod, place] : world.kubernetes.pods) {
    do {
      node = std::next(node) == nodes.end() ? nodes.begin() : std::next(node);
    } while (core::text_at(*node, "/metadata/name").contains("control-plane"));
    place = core::text_at(*node, "/metadata/name");
  }
}

void lose_control_planes(World& world, std::initializer_list<int> numbers) {
  for (const int number : numbers)
    world.remove(
        fmt::format("{}/providers/Microsoft.Compute/virtualMachines/shop-control-plane-{}", shop_group, number));
}

void make_as_released(World& world) {
  Json& text = world.kubernetes.objects.at(
      "/api/v1/namespaces/kube-system/configmaps/kubeadm-config")["data"]["ClusterConfiguration"];
  Json configuration = json_of(text);
  configuration["apiServer"]["extraArgs"] = json_of("[{name: enable-admission-plugins, value: NodeRestriction}]");
  for (const char* program : {"apiServer", "controllerManager", "scheduler"})
    configuration[program].erase("extraVolumes");
  text = yaml::emit(yaml::from_json(configuration));
  for (const Json& node : world.kubernetes.list("/api/v1/nodes")) {
    for (const char* label : {"azkctl/setup", "azkctl/settings"})
      world.kubernetes.node(node["metadata"]["name"])["metadata"]["labels"].erase(label);
  }
  for (auto& [host, member] : world.guests.etcd) member.encryption = bootstrap::Encryption::None;
  world.guests.files.clear();
}

void add_local_volume(World& world, const std::string& node, const std::string& policy) {
  world.kubernetes.objects["/api/v1/persistentvolumes/fast"] = json_of(fmt::format(
      "{{metadata: {{name: fast}}, spec: {{local: {{path: /mnt}}, persistentVolumeReclaimPolicy: {}, "
      "claimRef: {{namespace: db, name: ledger}}, nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: "
      "[{{key: kubernetes.io/hostname, operator: In, values: [{}]}}]}}]}}}}}}}}",
      policy, node));
}

Json comparable_state(World& world) {
  Json state{{"nodes", node_lines(world)},
             {"etcd", world.guests.etcd.size()},
             {"secrets", world.kubernetes.list("/api/v1/namespaces/kube-system/secrets").size()}};
  for (const auto& [host, member] : world.guests.etcd)
    state["encryption"].push_back(std::to_underlying(member.encryption));
  for (const Json& revision : world.kubernetes.list("/api/v1/secrets", "owner=helm")) {
    const Json parts = parts_of(revision, {"/metadata/labels/name", "/metadata/labels/status", "/data/version"});
    if (parts[1] != "superseded") state["releases"].push_back(parts);
  }
  for (const auto& [path, object] : world.kubernetes.objects) {
    if (path.contains("/configmaps/")) state["configMaps"].push_back({path, core::at(object, "/data/version")});
  }
  if (world.management) {
    world.management->step();
    for (const auto& [path, object] : world.management->cluster.objects) {
      if (path.contains("/namespaces/shop") && !path.contains("/jobs/") && !path.contains("/pods/"))
        state["hosted"].push_back(path.substr(0, path.find(".azkctl-")));
    }
    state["plane"] = core::at(world.management->plane(), "/status/kubernetesResources");
  }
  for (const core::Document& resource : world.all()) {
    const std::string type = core::lower(core::text_at(*resource, "/type"));
    if (type.ends_with("/runcommands") || (type.ends_with("/extensions") && !type.contains("scalesets/ext"))) continue;
    Json body = *resource;
    for (const char* tag : {"azkctl-authority", "azkctl-certificates-end"})
      core::erase(body, core::child_pointer("/tags", tag));
    Json parts = parts_of(body, {"/properties/provisioningState", "/properties/hardwareProfile"});
    if (type.ends_with("/agentpools")) {
      core::erase(body, "/properties/eTag");
      parts = parts_of(body, {"/name", "/properties"});
    } else if (type.ends_with("/managedclusters")) {
      parts = parts_of(body, {"/sku", "/tags", "/properties/currentKubernetesVersion",
                              "/properties/apiServerAccessProfile/authorizedIPRanges"});
    } else if (type.ends_with("sets") && core::text_at(body, "/name").starts_with("shop-")) {
      parts = parts_of(body, {"/name", "/sku", "/tags", "/zones", "/properties/virtualMachineProfile/storageProfile"});
    }
    state[type].push_back(parts);
  }
  for (Json& list : state) {
    if (list.is_array()) std::ranges::sort(list.get_ref<Json::array_t&>());
  }
  return state;
}

std::string everything_in(World& world) {
  std::string text;
  for (const core::Document& resource : world.all()) text += resource->dump();
  if (world.management) text += Json(world.management->cluster.objects).dump();
  return text;
}

void expect_at_rest(World& world, const std::string& file) {
  const Attempt planned = world.plan(file, true);
  EXPECT_EQ(planned.error(), "") << file;
  EXPECT_EQ(planned.changes(), Lines()) << file;
  EXPECT_EQ(planned.plan.notes.texts(), Lines()) << file;
  EXPECT_EQ(world.kubernetes.lost_pods, 0) << file;
  EXPECT_EQ(world.kubernetes.stranded_pods, 0) << file;
  for (const Json& node : world.kubernetes.list("/api/v1/nodes")) {
    EXPECT_FALSE(core::flag_at(node, "/spec/unschedulable")) << node;
    EXPECT_EQ(core::text_at(node, "/status/conditions/0/status"), "True") << node;
  }
}

Attempt DayTwo::change_to(const std::string& file, bool prune) {
  Attempt applied = apply(file, prune);
  EXPECT_EQ(applied.error(), "") << file;
  const std::vector<http::Request> applied_writes = writes;
  expect_at_rest(*this, file);
  writes = applied_writes;
  return applied;
}

void DayTwo::give_lease_to(const std::string& holder) {
  kubernetes.objects.at(lease_object)["spec"]["holderIdentity"] = holder;
  kubernetes_wire = [this](const http::Request& /*request*/, const auto& send) {
    kubernetes.objects.at(lease_object)["metadata"]["resourceVersion"] = core::timestamp(clock.now());
    return send();
  };
}

Lines DayTwo::nodes() { return node_lines(*this); }

Lines DayTwo::node_names(const std::string& selector) {
  Lines names;
  for (const Json& node : kubernetes.list("/api/v1/nodes", selector))
    names.push_back(core::text_at(node, "/metadata/name"));
  return names;
}

}  // namespace azkctl::simulation
