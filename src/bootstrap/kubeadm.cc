#include "bootstrap/kubeadm.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "config/defaults.h"

namespace azkctl::bootstrap {
namespace {

// Any other label in Kubernetes' own domains stops the kubelet, so it is left to `apply`:
// kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#noderestriction.
bool kubelet_may_set(const std::string& key) {
  const std::string domain = key.contains('/') ? "." + key.substr(0, key.find('/')) : "";
  return !(domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io")) ||
         domain.ends_with(".kubelet.kubernetes.io") || domain.ends_with(".node.kubernetes.io");
}

Json arguments(const config::TextMap& flags) {
  Json list = Json::array();
  for (const auto& [name, value] : flags) list.push_back({{"name", name}, {"value", value}});
  return list;
}

// The node is named after its host. systemd splits the kubelet's flags at spaces and the kubelet its labels at commas,
// so a label with a character that Kubernetes would refuse anyway is not put there.
Json registration(const config::Cluster& cluster, const config::NodePool& pool) {
  const auto is_plain = [](std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char c) {
      return std::isalnum(c) != 0 || std::string_view("-_./").contains(static_cast<char>(c));
    });
  };
  std::vector<std::string> labels{fmt::format("{}={}", marks::guard_label, guard_name(pool))};
  for (const auto& [key, value] : node_labels(pool)) {
    if (kubelet_may_set(key) && is_plain(key) && is_plain(value)) labels.push_back(fmt::format("{}={}", key, value));
  }
  config::TextMap flags{{"cloud-provider", "external"}, {"node-labels", core::join(labels, ",")}};
  if (pool.max_pods) flags["max-pods"] = std::to_string(*pool.max_pods);
  if (cluster.network.dns_service_ip) flags["cluster-dns"] = fmt::to_string(*cluster.network.dns_service_ip);

  Json node{{"criSocket", "unix:///run/containerd/containerd.sock"}, {"kubeletExtraArgs", arguments(flags)}};
  if (!pool.taints.empty()) node["taints"] = node_taints(pool);
  return node;
}

// An image may bring patches of its own for the control plane's pods.
Json node_document(const char* kind, const config::Cluster& cluster, const config::NodePool& pool) {
  return {{"kind", kind},
          {"nodeRegistration", registration(cluster, pool)},
          {"patches", {{"directory", "/etc/kubernetes/patches"}}}};
}

Json cluster_document(const config::Cluster& cluster, const Endpoint& endpoint) {
  const config::Kubeadm& kubeadm = *cluster.control_plane.kubeadm;
  // Loopback is for a tunnel through the bastion.
  std::vector<std::string> names{endpoint.address, "127.0.0.1", "localhost"};
  names.append_range(kubeadm.cert_sans);
  std::vector<std::string> plugins = kubeadm.admission_plugins;
  if (!std::ranges::contains(plugins, "NodeRestriction")) plugins.emplace_back("NodeRestriction");

  const std::string name = core::lower(cluster.name);
  return {{"kind", "ClusterConfiguration"},
          {"clusterName", name},
          {"controlPlaneEndpoint", fmt::format("{}:{}", endpoint.name, endpoint.port)},
          {"networking",
           {{"podSubnet", fmt::to_string(*config::pod_cidr(cluster))},
            {"serviceSubnet", fmt::to_string(config::service_cidr(cluster))}}},
          {"apiServer",
           {{"certSANs", names}, {"extraArgs", arguments({{"enable-admission-plugins", core::join(plugins, ",")}})}}},
          {"controllerManager", {{"extraArgs", arguments({{"cloud-provider", "external"}, {"cluster-name", name}})}}}};
}

std::string text_of(Json document) {
  document["apiVersion"] = "kubeadm.k8s.io/v1beta4";
  return yaml::emit(yaml::from_json(document));
}

}  // namespace

config::TextMap node_labels(const config::NodePool& pool) {
  config::TextMap labels = pool.labels;
  labels[marks::pool_label] = pool.name;
  if (pool.spot) labels.emplace("kubernetes.azure.com/scalesetpriority", "spot");
  return labels;
}

std::string guard_name(const config::NodePool& pool) { return pool.pods_use_identity ? "v1-identity" : "v1"; }

Json node_taints(const config::NodePool& pool) {
  Json taints = Json::array();
  for (const config::Taint& taint : pool.taints) {
    taints.push_back({{"key", taint.key}, {"effect", format_as(taint.effect)}});
    if (!taint.value.value_or("").empty()) taints.back()["value"] = *taint.value;
  }
  return taints;
}

core::Secret init_file(const config::Cluster& cluster, const config::NodePool& control_plane, const Endpoint& endpoint,
                       const core::Secret& certificate_key) {
  Json init = node_document("InitConfiguration", cluster, control_plane);
  // kubeadm insists on making a token, which nobody needs.
  init["bootstrapTokens"] = Json::array({{{"ttl", "1s"}}});
  if (!certificate_key.empty()) init["certificateKey"] = certificate_key.reveal();
  return core::Secret(fmt::format("{}---\n{}", text_of(init), text_of(cluster_document(cluster, endpoint))));
}

core::Secret join_file(const config::Cluster& cluster, const config::NodePool& pool, const Endpoint& endpoint,
                       const Admission& admission) {
  Json join = node_document("JoinConfiguration", cluster, pool);
  join["discovery"]["bootstrapToken"] = {{"apiServerEndpoint", fmt::format("{}:{}", endpoint.name, endpoint.port)},
                                         {"token", admission.token.reveal()},
                                         {"caCertHashes", Json::array({"sha256:" + admission.authority_hash})}};
  if (!admission.certificate_key.empty())
    join["controlPlane"] = {{"certificateKey", admission.certificate_key.reveal()}};
  return core::Secret(text_of(join));
}

}  // namespace azkctl::bootstrap
