// Runs the operators that are installed in one AKS cluster, the control planes whose pods run there, and the load
// balancers in front of those.
#pragma once

#include <stop_token>

#include "local/kubernetes/fleet.h"
#include "local/sandbox/guests.h"

namespace azkctl::local::addons {

// Until it is stopped. `guests` is null when machines are only records.
void serve_tenants(const kubernetes::Running& cluster, sandbox::Guests* guests, const std::stop_token& stop);

}  // namespace azkctl::local::addons
