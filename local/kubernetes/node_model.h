// An AKS node as Kubernetes sees it: its name, labels, taints and room. Pure.
// https://learn.microsoft.com/azure/aks/use-labels and https://learn.microsoft.com/azure/aks/node-resource-reservations
#pragma once

#include <string>

#include "base/core/json.h"

namespace azkctl::local::kubernetes {

inline constexpr auto pool_label = "kubernetes.azure.com/agentpool";
inline constexpr auto disk_zone_label = "topology.disk.csi.azure.com/zone";
inline constexpr auto disk_driver = "disk.csi.azure.com";

// In a pool's profile here, and not in Azure's: the instances that were deleted one by one. An index skips them.
inline constexpr auto deleted_instances_key = "deletedInstances";

// Also only in the profile here. local/azure/aks/rollout.h explains them.
inline constexpr auto outdated_instances_pointer = "/rollout/outdated";
inline constexpr auto extra_instances_pointer = "/rollout/extra";

// The number in the scale set of the pool's node with this index.
int instance_at(const Json& pool, int index);

// The Node, without conditions or addresses. `pool` is one of the cluster's agentPoolProfiles.
Json model_node(const Json& cluster, const Json& pool, int index);
Json model_instance(const Json& cluster, const Json& pool, int instance);
std::string node_name(const Json& cluster, const Json& pool, int index);

}  // namespace azkctl::local::kubernetes
