// What the providers and AKS make of a planned change to a pool.
//
// azurerm's part is from its source, at github.com/hashicorp/terraform-provider-azurerm, in
// internal/services/containers/: the Update functions of kubernetes_cluster_resource.go and
// kubernetes_cluster_node_pool_resource.go, from 3.117 to 5.2. azapi sends the body as it is.
#pragma once

#include "review/pairs.h"

namespace azkctl::review {

// Sets the `change` of each of the cluster's pools.
void predict_pool_changes(ClusterPair& cluster);

// Those for which AKS drains and reimages the nodes of all pools.
Differences reimaging_differences(const ClusterPair& cluster);

// The versions between which a pool that stays goes; none unless both are known, and differ.
std::optional<Upgrade> upgrade_of(const PoolPair& pool);

// The pool that has the name of this one's temporary pool, which may be itself. Null if there is none.
const PoolPair* holder_of_temporary_name(const ClusterPair& cluster, const PoolPair& pool);

// Of azapi's differences, whether Azure takes it only for a new pool.
bool is_fixed(const PoolPair& pool, const Difference& difference);

}  // namespace azkctl::review
