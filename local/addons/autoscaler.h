// Stands in for kubernetes/autoscaler's cluster-autoscaler. It grows scale sets, and never shrinks one.
#pragma once

#include "local/addons/cluster.h"

namespace azkctl::local::addons {

void run_autoscaler(Cluster& cluster);

}  // namespace azkctl::local::addons
