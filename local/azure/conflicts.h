// Which requests Azure refuses while a long-running operation is in progress.
#pragma once

#include <string_view>

#include "local/azure/subscription.h"

namespace azkctl::local::azure {

// Refuses, as the resource's provider does, while an operation on it or its relatives is in the way.
Answer<> check_no_operation(const Subscription& subscription, const ResourceId& id, std::string_view method);

// The same, and also while the cluster that it belongs to is stopped.
Answer<> check_idle(const Subscription& subscription, const ResourceId& id, std::string_view method);

}  // namespace azkctl::local::azure
