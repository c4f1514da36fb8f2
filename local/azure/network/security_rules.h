// What the rules of a network security group must be, each alone and all together.
#pragma once

#include <string>

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> check_security_rules(const Subscription& subscription, const std::string& id);

}  // namespace azkctl::local::azure
