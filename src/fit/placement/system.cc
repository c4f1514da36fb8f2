// What a new cluster holds before the user's workloads.

#include <set>

#include "base/core/text.h"
#include "base/yaml/parse.h"
#include "config/defaults.h"
#include "fit/placement/layout.h"

namespace azkctl::placement {
namespace {

constexpr std::string_view system_pods =
#include "fit/placement/system_pods.yaml.inc"
    ;

std::set<std::string> traits_of(const config::Cluster& cluster) {
  std::set<std::string> traits{std::string(format_as(cluster.plane))};
  if (config::plugin(cluster) == config::Plugin::AzureOverlay) traits.insert("overlay");
  if (config::policy(cluster) == config::Policy::Azure) traits.insert("npm");
  if (config::policy(cluster) == config::Policy::Calico || config::plugin(cluster) == config::Plugin::Calico)
    traits.insert("calico");
  if (config::dataplane(cluster) == config::Dataplane::Cilium) traits.insert("cilium");
  return traits;
}

workload::Workload system_workload(const yaml::Node& row) {
  const auto replicas = core::parse_integer(row.text_of("replicas"));
  const bool on_control_plane = row.find("controlPlane") != nullptr;
  workload::Workload made{.kind = replicas ? "Deployment" : "DaemonSet",
                          .name = row.text_of("name"),
                          .replicas = static_cast<int>(replicas.value_or(0)),
                          .system = true};
  workload::Pod& pod = made.pod;
  pod.namespace_name = "kube-system";
  pod.namespace_labels = {{"kubernetes.io/metadata.name", pod.namespace_name}};
  pod.labels = {{"k8s-app", made.name == "coredns" ? "kube-dns" : made.name}};
  pod.priority = replicas ? workload::cluster_critical_priority : workload::node_critical_priority;
  if (const auto cpu = core::parse_quantity(row.text_of("cpu"))) pod.requests["cpu"] = cpu->thousandths;
  if (const auto memory = core::parse_quantity(row.text_of("memory"))) pod.requests["memory"] = memory->whole();
  pod.on_arrival = pod.on_node = {
      .cpu = pod.requests.contains("cpu") ? pod.requests["cpu"] : workload::unstated_request.cpu,
      .memory = pod.requests.contains("memory") ? pod.requests["memory"] : workload::unstated_request.memory};
  pod.node_selector = workload::selector_of({{std::string(workload::os_label), "linux"}});
  if (on_control_plane)
    pod.node_selector.push_back({"node-role.kubernetes.io/control-plane", workload::Operator::Exists});
  pod.tolerations = {{.key = replicas && !on_control_plane ? "CriticalAddonsOnly" : ""}};
  if (replicas) {
    pod.node_preferences = {{100, workload::selector_of({{"kubernetes.azure.com/mode", "system"}})}};
    pod.spreads = workload::default_spreads(workload::selector_of(pod.labels));
  }
  return made;
}

}  // namespace

// https://learn.microsoft.com/azure/aks/concepts-storage#storage-classes, and the admission plugins in AKS's FAQ.
workload::Platform platform_of(const config::Cluster& cluster) {
  if (cluster.plane != config::Plane::Aks)
    return {.storage_classes = {{"managed-csi", {{.disk = true, .zonal = true}}}}, .default_class = "managed-csi"};

  std::set<int> zones;
  for (const config::NodePool& pool : cluster.node_pools) zones.insert_range(pool.zones.value_or(std::vector<int>()));
  const bool is_old = cluster.kubernetes_version && *cluster.kubernetes_version < core::Version{1, 29};
  const bool zone_redundant = zones.size() > 1 && !is_old;
  workload::Platform platform{
      .default_class = "default", .runtime_classes = {"runc"}, .tolerates_extended_resources = true};
  for (const std::string name : {"default", "managed", "managed-csi", "managed-premium", "managed-csi-premium"})
    platform.storage_classes[name] = {{.disk = true, .zonal = !zone_redundant, .premium = name.ends_with("premium")}};
  for (const char* name : {"azurefile", "azurefile-csi", "azurefile-premium", "azurefile-csi-premium"})
    platform.storage_classes[name] = {};
  return platform;
}

std::vector<workload::Workload> system_workloads(const config::Cluster& cluster) {
  const std::set<std::string> traits = traits_of(cluster);
  const std::vector<yaml::Node> documents = yaml::parse(system_pods, "").value();
  std::vector<workload::Workload> workloads;
  for (const yaml::Node& row : documents.front().items) {
    const yaml::Node* with = row.find("with");
    const bool has_all = with == nullptr || std::ranges::all_of(with->items, [&](const yaml::Node& each) {
                           return traits.contains(each.text);
                         });
    if (has_all && !traits.contains(row.text_of("without"))) workloads.push_back(system_workload(row));
  }
  return workloads;
}

}  // namespace azkctl::placement
