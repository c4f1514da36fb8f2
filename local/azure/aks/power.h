// Stopping and starting a managed cluster: https://learn.microsoft.com/azure/aks/start-stop-cluster
#pragma once

#include <string_view>

#include "local/azure/types.h"

namespace azkctl::local::azure {

// From the moment that its stop is accepted.
bool is_stopped(const Json& cluster);

// POST .../stop and .../start.
Answer<Reply> switch_power(Subscription& subscription, const Call& call);

// A stopped cluster can only be started or deleted.
Answer<> check_not_stopped(const Subscription& subscription, const ResourceId& id, std::string_view method);

// The pools of a stopped cluster show no nodes.
void show_pool_power(const Subscription& subscription, Json& pool);

}  // namespace azkctl::local::azure
