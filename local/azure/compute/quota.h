// vCPU quota: what pools and machines use, and the usages that report it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "local/azure/call.h"
#include "local/azure/catalog.h"
#include "local/azure/subscription.h"

namespace azkctl::local::azure {

// Refuses a pool that grows past a limit. `before` is null for a new pool.
Answer<> check_quota(const Subscription& subscription, const std::string& location, const Json& before,
                     const Json& pool);

// What machines of a size add to the store's totals, as an object of names and vCPUs.
Json quota_counts(const Size& size, std::string_view location, bool spot, std::int64_t machines = 1);

// Refuses a change from `held` to `wanted`, both from `quota_counts`, that grows past a limit.
Answer<> check_machine_quota(const Subscription& subscription, std::string_view location, const Json& held,
                             const Json& wanted);

Answer<Reply> list_compute_usages(Subscription& subscription, const Call& call);
Answer<Reply> list_network_usages(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
