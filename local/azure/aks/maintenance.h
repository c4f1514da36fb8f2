// A managed cluster's maintenance configurations: https://learn.microsoft.com/azure/aks/planned-maintenance
// They are kept and judged. No maintenance ever happens here.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

// Every method, on one of them or on their list.
Answer<Reply> serve_maintenance(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
