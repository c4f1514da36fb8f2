// The steps of virtual machines, and of a Uniform scale set's instances, which are much the same.
//
// A machine's private part may have:
//   made        its scale set made it from its model; `order` tells when, and `model` which model it has
//   retired     it no longer counts in its scale set's capacity
//   bootError   why it never came up
//   faultDomain, updateDomain, counts, written
#pragma once

#include <string>

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> shape_machine(Subscription& subscription, const Draft& draft);
Answer<> realize_machine(Subscription& subscription, const Draft& draft);
void release_machine(Subscription& subscription, const Json& machine);
void show_machine(const Subscription& subscription, Json& machine);

// An id, or empty.
std::string scale_set_of(const Json& machine);

// The network interface that one of a model's networkInterfaceConfigurations stands for.
Json interface_from(const Json& configuration);

}  // namespace azkctl::local::azure
