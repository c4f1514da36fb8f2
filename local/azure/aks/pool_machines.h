// Which instances an AKS pool has: the lowest numbers, but for those that were deleted one by one.
#pragma once

#include <vector>

#include "local/azure/subscription.h"

namespace azkctl::local::azure {

// Of a stored pool.
std::vector<int> instances_of(const Json& pool);

// A node's and its machine's name. `profile` is the pool's properties.
std::string pool_machine_name(const Json& cluster, const std::string& pool, const Json& profile, int instance);

void remove_pool_machines(Subscription& subscription, const ResourceId& pool, const std::vector<int>& instances);

Answer<Reply> delete_pool_machines(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
