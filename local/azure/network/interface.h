// The steps of network interfaces, and the private addresses that they and load balancers get.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> shape_interface(Subscription& subscription, const Draft& draft);
Answer<> check_interface(Subscription& subscription, const Draft& draft);
void show_interface(const Subscription& subscription, Json& interface);

// Of an interface, or a load balancer's frontend.
Answer<> shape_ip_configuration(Subscription& subscription, const Draft& draft);

// The item that has properties.primary, or else the first. Null if there is none.
const Json& primary_of(const Json& items);

}  // namespace azkctl::local::azure
