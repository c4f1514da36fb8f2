// What the cloud controller writes for a Service into a load balancer and a security group. Pure.
// The names and values are those of pkg/provider/azure_loadbalancer.go and pkg/provider/securitygroup.
#pragma once

#include <string>

#include "base/core/json.h"

namespace azkctl::local::addons {

// Replaces the Service's rules and probes with those for its ports. `frontend` and `pool` are ids.
void set_balancing_rules(Json& balancer, const Json& service, const std::string& frontend, const std::string& pool,
                         bool disables_outbound_snat);

// Takes out the Service's frontend, rules and probes.
void remove_service(Json& balancer, const Json& service);

// Lets the Service's clients reach `address` on its ports, and on no others. Services share a rule if they can.
void open_address(Json& security_group, const Json& service, const std::string& address);
void close_address(Json& security_group, const std::string& address);

}  // namespace azkctl::local::addons
