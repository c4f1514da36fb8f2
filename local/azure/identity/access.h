// Resource Manager's access control: which action a request is, and whether its caller may take it.
#pragma once

#include "local/azure/subscription.h"

namespace azkctl::local::azure {

Answer<> authorize(const Subscription& subscription, const Call& call);

// Azure does not refuse a list of a subscription's groups or resources. It leaves out what the caller may not read.
void leave_out_unreadable(const Subscription& subscription, const Call& call, Reply& reply);

}  // namespace azkctl::local::azure
