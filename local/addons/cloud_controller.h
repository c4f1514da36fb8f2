// Stands in for cloud-controller-manager: its controllers of Services and of Nodes' lives.
#pragma once

#include "local/addons/cluster.h"

namespace azkctl::local::addons {

void run_cloud_controller(Cluster& cluster);

}  // namespace azkctl::local::addons
