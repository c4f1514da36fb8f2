// The resource group in which AKS keeps what a cluster runs on.
// https://learn.microsoft.com/azure/aks/core-aks-concepts#node-resource-group
#pragma once

#include <string>
#include <string_view>

#include "local/azure/subscription.h"

namespace azkctl::local::azure {

// The group's id.
std::string node_group_of(const Json& cluster);

// These take a pool's properties, as they stand in agentPoolProfiles.
std::string scale_set_name(const Json& cluster, std::string_view pool_name, const Json& profile);
std::string subnet_id_of(const Json& cluster, const Json& profile);

// Makes the group and its content match the cluster and its pools.
void reconcile_node_group(Subscription& subscription, const std::string& cluster_id);

// With everything in it, whoever put it there.
void remove_node_group(Subscription& subscription, const Json& cluster);

}  // namespace azkctl::local::azure
