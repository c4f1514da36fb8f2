#include "local/kubernetes/system.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "local/kubernetes/node_model.h"

namespace azkctl::local::kubernetes {
namespace {

// A workload without `replicas` is a DaemonSet. `if` and `unless` compare fields of the cluster's networkProfile.
// The requests are those seen on public nodes of AKS 1.30.
const Json& system_table() {
  static const Json table = Json::parse(
#include "local/kubernetes/system.json.inc"
  );
  return table;
}

bool profile_has(const Site& site, const Json& fields) {
  return std::ranges::all_of(fields.items(), [&](const auto& field) {
    return core::at(*site.cluster, "/properties/networkProfile/" + field.key()) == field.value();
  });
}

Result<> install(const Site& site, const std::string& collection, const std::string& name, Json object) {
  object["metadata"]["name"] = name;
  object["metadata"]["labels"][aks_label] = "aks";
  TRY(site.api.apply(collection + "/" + name, object, "aks"));
  return {};
}

Result<> install_workload(const Site& site, const Json& workload) {
  const std::string name = core::text_at(workload, "/name");
  const std::string kind = workload.contains("replicas") ? "Deployment" : "DaemonSet";
  const std::string collection = fmt::format("/apis/apps/v1/namespaces/kube-system/{}s", core::lower(kind));
  if (!profile_has(site, core::at(workload, "/if")) ||
      (workload.contains("unless") && profile_has(site, workload.at("unless")))) {
    return site.api.remove(collection + "/" + name);
  }
  Json pod = system_table().at("pods").at(kind);
  pod["containers"].push_back(
      {{"name", name}, {"image", "simulated.invalid/" + name}, {"resources", {{"requests", workload.at("requests")}}}});
  const Json labels = {{"k8s-app", name == "coredns" ? "kube-dns" : name}, {aks_label, "aks"}};
  Json spec = {{"selector", {{"matchLabels", labels}}},
               {"template", {{"metadata", {{"labels", labels}}}, {"spec", pod}}}};
  if (kind == "Deployment") spec["replicas"] = workload.at("replicas");
  return install(site, collection, name, {{"apiVersion", "apps/v1"}, {"kind", kind}, {"spec", spec}});
}

Result<> install_dns_service(const Site& site) {
  const Json spec = {{"clusterIP", core::at(*site.cluster, "/properties/networkProfile/dnsServiceIP")},
                     {"selector", {{"k8s-app", "kube-dns"}}},
                     {"ports", Json::array({{{"name", "dns"}, {"port", 53}, {"protocol", "UDP"}}})}};
  return install(site, "/api/v1/namespaces/kube-system/services", "kube-dns",
                 {{"apiVersion", "v1"}, {"kind", "Service"}, {"spec", spec}});
}

// https://learn.microsoft.com/azure/aks/concepts-storage#storage-classes
Result<> install_storage(const Site& site) {
  for (const auto& [name, sku] : system_table().at("storageClasses").items()) {
    Json object = {{"apiVersion", "storage.k8s.io/v1"},
                   {"kind", "StorageClass"},
                   {"provisioner", disk_driver},
                   {"parameters", {{"skuname", sku}}},
                   {"volumeBindingMode", "WaitForFirstConsumer"},
                   {"allowVolumeExpansion", true}};
    if (name == "default") object["metadata"]["annotations"]["storageclass.kubernetes.io/is-default-class"] = "true";
    TRY(install(site, "/apis/storage.k8s.io/v1/storageclasses", name, object));
  }
  return install(site, "/apis/storage.k8s.io/v1/csidrivers", disk_driver,
                 {{"apiVersion", "storage.k8s.io/v1"}, {"kind", "CSIDriver"}, {"spec", {{"attachRequired", false}}}});
}

}  // namespace

Result<> install_system(const Site& site) {
  for (const Json& workload : system_table().at("workloads")) TRY(install_workload(site, workload));
  TRY(install_dns_service(site));
  return install_storage(site);
}

}  // namespace azkctl::local::kubernetes
