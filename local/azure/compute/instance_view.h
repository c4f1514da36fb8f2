// Instance views: how a machine, a scale set or a script is doing.
#pragma once

#include "local/azure/types.h"

namespace azkctl::local::azure {

Json observe_machine(const Subscription& subscription, const Json& machine);
Json observe_scale_set(const Subscription& subscription, const Json& set);
Json observe_script(const Subscription& subscription, const Json& resource);  // A run command or an extension.

}  // namespace azkctl::local::azure
