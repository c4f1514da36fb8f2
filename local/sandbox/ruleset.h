// What Azure does to a virtual network's packets, as nftables rules for its router.
#pragma once

#include <set>
#include <string>

#include "local/sandbox/topology.h"

namespace azkctl::local::sandbox {

// The router's link to the machine with this address.
std::string link_to(core::Ipv4 address);

// Replaces whatever rules the router has. A backend with a probe gets connections only while that is `passing`.
std::string ruleset_of(const Topology& topology, const std::set<Probe>& passing);

}  // namespace azkctl::local::sandbox
