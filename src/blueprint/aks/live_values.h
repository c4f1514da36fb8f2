// A default never moves a live cluster.
#pragma once

#include "config/cluster.h"

namespace azkctl::blueprint {

// Most omitted fields are simply not compared. But some decide which other resources there are, as the outbound type
// does for a NAT gateway. This fills those in from the live cluster, which is null if there is none.
config::Cluster with_live_values(config::Cluster cluster, const Json& managed_cluster);

}  // namespace azkctl::blueprint
