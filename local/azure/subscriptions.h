// The two subscriptions: the usual one, and one for what a platform team would own, as a hub and its DNS zones.
#pragma once

#include <string>

#include "local/azure/resource_id.h"

namespace azkctl::local::azure {

// Unless the options say so, it has no cluster and is not listed, so that no client picks it as its default.
inline constexpr auto hub_subscription_id = "10ca1000-0000-4000-8000-0000000000f2";

// The key above the resources of both.
inline constexpr auto all_subscriptions = "/subscriptions";

inline bool is_of_hub(const ResourceId& id) { return core::equals_ignoring_case(id.subscription, hub_subscription_id); }

inline std::string subscription_of(const ResourceId& id) {
  return is_of_hub(id) ? std::string(all_subscriptions) + "/" + hub_subscription_id : subscription_path();
}

inline std::string group_of(const ResourceId& id) { return subscription_of(id) + "/resourceGroups/" + id.group; }

}  // namespace azkctl::local::azure
