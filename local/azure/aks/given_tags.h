// AKS writes a cluster's tags over those of the route tables and addresses that it is given, and takes them off again
// when the cluster goes: https://learn.microsoft.com/azure/aks/use-tags.
#pragma once

#include "local/azure/store.h"

namespace azkctl::local::azure {

void tag_what_is_given(Store& store, const Json& cluster);
void untag_what_was_given(Store& store, const Json& cluster);

}  // namespace azkctl::local::azure
