// Where a cluster's resources live, and whose they are.
#pragma once

#include <string>

#include "base/core/resource_id.h"
#include "config/cluster.h"

namespace azkctl::blueprint {

struct Site {
  Site(const config::Cluster& described, const std::string& subscription_id);

  ResourceId pool(const std::string& name) const { return managed_cluster.child("agentPools", name); }
  ResourceId subnet(const std::string& name) const { return vnet.child("subnets", name); }
  ResourceId named(std::string_view type, std::string_view suffix) const;  // CLUSTER-SUFFIX in the cluster's group.
  ResourceId scope(const config::Scope& written) const;
  ResourceId identity_of(const config::WorkloadIdentity& workload) const;

  const config::Cluster& cluster;
  std::string owner;       // The cluster's identity in ownership marks: GROUP/NAME in lower case.
  std::string short_name;  // Its name in lower case, as Kubernetes and the hosts know it.
  ResourceId subscription;
  ResourceId group;
  ResourceId managed_cluster;
  ResourceId id;  // The cluster's: on AKS the managed cluster's, and elsewhere one that no Azure resource has.
  ResourceId node_group;
  ResourceId vnet;              // Empty when AKS manages the network.
  ResourceId route_table;       // Empty unless the file names one.
  ResourceId identity;          // Empty when the cluster has a system-assigned one.
  ResourceId kubelet_identity;  // Empty when AKS makes it, or when nothing needs one.
};

}  // namespace azkctl::blueprint
