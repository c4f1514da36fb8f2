// The steps of load balancers and their parts.
#pragma once

#include <string>
#include <vector>

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> check_balancer(const Subscription& subscription, const std::string& id);

// Adds the rules that use a frontend, a pool or a probe, and a pool's members.
void show_balancer_part(const Subscription& subscription, Json& part);

// An interface may be behind one public load balancer and one internal one. `code` is the error's for more.
Answer<> check_pools_joined(const Store& store, const std::vector<std::string>& pools, const std::string& code);

}  // namespace azkctl::local::azure
