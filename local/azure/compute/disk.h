// The steps of managed disks and snapshots.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> shape_disk(Subscription& subscription, const Draft& draft);

}  // namespace azkctl::local::azure
