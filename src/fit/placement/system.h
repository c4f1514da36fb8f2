// What a new cluster holds before the user's workloads.
#pragma once

#include "config/cluster.h"
#include "fit/workload/inventory.h"

namespace azkctl::placement {

workload::Platform platform_of(const config::Cluster& cluster);

std::vector<workload::Workload> system_workloads(const config::Cluster& cluster);

}  // namespace azkctl::placement
