// Stands in for cloud-controller-manager: its Service controller and its Node lifecycle controller.
#pragma once

#include "local/addons/cluster.h"

namespace azkctl::local::addons {

void run_cloud_controller(Cluster& cluster);

}  // namespace azkctl::local::addons
