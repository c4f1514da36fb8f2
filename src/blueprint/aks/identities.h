// Who an AKS cluster is, how people sign in to it, and the identities of its workloads.
#pragma once

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// Adds the fields for all three to the managed cluster.
void declare_identities(engine::Resource& cluster, const Site& site);

// The identities, each with a federated credential for its service account. They follow the managed cluster.
engine::Graph workload_identities(const Site& site);

// Fills in the identities that a live cluster has and the file no longer names.
void keep_live_identities(config::Cluster& cluster, const Json& managed_cluster);

}  // namespace azkctl::blueprint
