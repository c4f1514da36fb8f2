// The data in the group that Azure deletes together with an AKS cluster.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lifecycle/cluster_api.h"

namespace azkctl::lifecycle {

// Each volume's disk, with its reclaim policy.
Result<std::map<ResourceId, std::string>> reclaim_policies(ClusterApi& api);

// In words, for a disk whose policy is not Delete.
std::string_view why_retained(bool asked, const std::string& policy);

struct NodeGroupData {
  std::vector<std::string> disposable;  // Disks of volumes whose reclaim policy is Delete, and what AKS did not make.
  std::vector<std::string> retained;    // Each with the reason why it counts as such.
};

// A disk is disposable only if Kubernetes says so. Where that cannot be asked, every disk counts as retained.
Result<NodeGroupData> find_node_group_data(const Session& session, const ResourceId& node_group, ClusterApi& api);

}  // namespace azkctl::lifecycle
