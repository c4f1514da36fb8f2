// Keeps a cluster's objects and machines current, and lets each stand-in act on them.
#pragma once

#include "local/addons/cluster.h"

namespace azkctl::local::addons {

// Returns when the API server on `control_plane` does not answer, or the cluster's stop token fires.
void run_passes(Cluster& cluster, const kube::Access& access, const azure::Machine& control_plane);

}  // namespace azkctl::local::addons
