#include "lifecycle/node_group_data.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"

namespace azkctl::lifecycle {
namespace {

// People put addresses of their own here, for a Service to use. AKS and its cloud controller tag theirs.
bool is_made_by_aks(const ResourceId& id, const Json& body) {
  const Json& tags = core::at(body, "/tags");
  if (id.is_a(types::public_ip)) return tags.contains("aks-managed-type") || tags.contains("k8s-azure-service");
  const std::string type = core::lower(id.type());
  return type.starts_with("microsoft.network/") || type.starts_with("microsoft.compute/") || id.is_a(types::identity);
}

}  // namespace

Result<std::map<ResourceId, std::string>> reclaim_policies(ClusterApi& api) {
  const kube::Client client = TRY(api.client());
  const Json volumes = TRY(client.list("/api/v1/persistentvolumes"));
  std::map<ResourceId, std::string> policies;
  for (const Json& volume : volumes) {
    for (const char* pointer : {"/spec/csi/volumeHandle", "/spec/azureDisk/diskURI"}) {
      std::string& policy = policies[ResourceId(core::text_at(volume, pointer))];
      if (policy != "Retain") policy = core::text_at(volume, "/spec/persistentVolumeReclaimPolicy");
    }
  }
  return policies;
}

std::string_view why_retained(bool asked, const std::string& policy) {
  if (!asked) return "Kubernetes cannot be asked about it";
  return policy.empty() ? "no volume has it" : "its volume is retained";
}

Result<NodeGroupData> find_node_group_data(const Session& session, const ResourceId& node_group, ClusterApi& api) {
  // From Compute itself: the group's own list may lag behind a new disk.
  auto listed = session.arm.list(arm::list_path(node_group, types::disk));
  if (!listed && listed.error().code == "AuthorizationFailed")
    return NodeGroupData{.retained = {"whatever this login may not see there"}};
  if (!listed) return std::unexpected(listed.error());
  const std::vector<core::Document>& disks = *listed;
  const std::vector<core::Document> contents = TRY(session.arm.list(arm::contents_path(node_group)));
  NodeGroupData data;
  for (const core::Document& item : contents) {
    const ResourceId id(core::text_at(*item, "/id"));
    if (id.is_a(types::snapshot)) {
      data.retained.push_back("the snapshot " + id.name());
    } else if (id.is_a(types::storage_account)) {  // It holds the shares and blobs of file volumes.
      data.retained.push_back("the storage account " + id.name());
    } else if (!is_made_by_aks(id, *item)) {
      data.disposable.push_back(fmt::format("{} ({}, not made by AKS)", id.name(), id.type()));
    }
  }
  if (disks.empty()) return data;

  const auto policies = reclaim_policies(api);
  if (!policies && policies.error().code == core::codes::interrupted) return std::unexpected(policies.error());
  for (const core::Document& disk : disks) {
    const ResourceId id(core::text_at(*disk, "/id"));
    const std::string policy = policies && policies->contains(id) ? policies->at(id) : "";
    if (policy == "Delete") {
      data.disposable.push_back("the disk " + id.name());
    } else {
      data.retained.push_back(fmt::format("the disk {} ({})", id.name(), why_retained(policies.has_value(), policy)));
    }
  }
  return data;
}

}  // namespace azkctl::lifecycle
