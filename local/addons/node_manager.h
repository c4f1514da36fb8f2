// Stands in for cloud-node-manager, which tells each Node what the metadata service knows. It needs no identity.
#pragma once

#include "local/addons/cluster.h"

namespace azkctl::local::addons {

// With the subscription and the resource group in lower case.
std::string provider_id(const azure::Machine& machine);

void run_node_managers(Cluster& cluster);

}  // namespace azkctl::local::addons
