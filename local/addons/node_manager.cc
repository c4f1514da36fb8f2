#include "local/addons/node_manager.h"

#include <nlohmann/json.hpp>

#include "local/azure/resource_id.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::addons {
namespace {

Json addresses_of(const Worker& worker) {
  Json addresses = {{{"type", "InternalIP"}, {"address", worker.host.address}},
                    {{"type", "Hostname"}, {"address", worker.node}}};
  if (!worker.host.public_address.empty())
    addresses.push_back({{"type", "ExternalIP"}, {"address", worker.host.public_address}});
  return addresses;
}

// A machine in no zone is labelled with its fault domain.
Json cloud_labels(const azure::Machine& machine) {
  return {
      {"node.kubernetes.io/instance-type", machine.size},
      {"topology.kubernetes.io/region", core::lower(machine.location)},
      {"topology.kubernetes.io/zone", machine.zone.empty() ? std::to_string(machine.fault_domain) : zone_of(machine)}};
}

Result<> initialise_node(const Cluster& cluster, const Worker& worker, Json node) {
  const std::string path = kubernetes::path_of("nodes", node);
  if (core::at(node, "/status/addresses") != addresses_of(worker))
    node = TRY(cluster.api.merge_patch(path + "/status", {{"status", {{"addresses", addresses_of(worker)}}}}));

  Json::array_t taints = core::list_at(node, "/spec/taints");
  const auto removed = std::erase_if(taints, [](const Json& taint) {
    return core::text_at(taint, "/key") == "node.cloudprovider.kubernetes.io/uninitialized";
  });
  if (removed == 0) return {};
  TRY(cluster.api.merge_patch(path, {{"metadata",
                                      {{"labels", cloud_labels(worker.host)},
                                       {"resourceVersion", core::at(node, "/metadata/resourceVersion")}}},
                                     {"spec", {{"providerID", provider_id(worker.host)}, {"taints", taints}}}}));
  return {};
}

}  // namespace

std::string provider_id(const azure::Machine& machine) {
  const azure::ResourceId id = azure::parse_id(machine.id);
  return "azure:///subscriptions/" + core::lower(id.subscription) + "/resourceGroups/" + core::lower(id.group) +
         id.text.substr(id.scope.size());
}

void run_node_managers(Cluster& cluster) {
  for (const Worker& worker : cluster.workers("cloud-node-manager")) {
    const auto found = cluster.nodes.find(worker.node);
    if (found == cluster.nodes.end()) continue;
    const Json& node = *found->second;
    cluster.reconcile(node, "FailedToInitialize", core::text_at(node, "/metadata/resourceVersion"),
                      [&] { return initialise_node(cluster, worker, node); });
  }
}

}  // namespace azkctl::local::addons
