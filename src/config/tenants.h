// What ties a hosted cluster, a tenant, to the management cluster that runs its control plane.
#pragma once

#include <span>
#include <string>

#include "config/cluster.h"

namespace azkctl::config {

// Of the subnet that a tenant gets by default. With Calico, only machines and load balancers take its addresses.
inline constexpr int tenant_subnet_prefix = 22;

// A tenant whose management cluster is among these gets that cluster's group and subscription, unless it names its own.
// Also sets the management cluster's `runs_backups`.
void link_tenants(std::span<Cluster> clusters);

bool hosts(const Cluster& management, const Cluster& tenant);

// For a management cluster whose file has no network. It is like the one that AKS would make, but its name is known
// beforehand.
Vnet hosting_vnet(const Cluster& management);

// The next three take a tenant. Of the management cluster, only the name and the group are known.
Cluster management_of(const Cluster& tenant);
std::string tenant_namespace(const Cluster& tenant);

// One of Kubernetes' components for which the file writes nothing gets modest requests, so that the scheduler keeps
// room for it.
PlaneResources plane_resources(const Cluster& tenant);

}  // namespace azkctl::config
