// The data in the group that Azure deletes together with an AKS cluster.
#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/effect.h"
#include "lifecycle/cluster_api.h"

namespace azkctl::lifecycle {

// Each volume's disk, with its reclaim policy.
Result<std::map<ResourceId, std::string>> reclaim_policies(ClusterApi& api);

// In words, for a disk whose policy is not Delete.
std::string_view why_retained(bool asked, const std::string& policy);

// All in it that AKS did not make, but for what is in `deleted_first`. A disk goes with the cluster only if Kubernetes
// says that its volume is not retained. Where that cannot be asked, every disk is data.
Result<engine::Effects> node_group_losses(const Session& session, const ResourceId& cluster, const Json& body,
                                          ClusterApi& api, const std::set<ResourceId>& deleted_first);

}  // namespace azkctl::lifecycle
