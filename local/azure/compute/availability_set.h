// Availability sets, and the fault domain that a machine gets in one of them or in a scale set.
#pragma once

#include <cstdint>

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> shape_availability_set(Subscription& subscription, const Draft& draft);
void show_availability_set(const Subscription& subscription, Json& set);

// Judges the set that a machine names, and gives the machine its domains. Returns what it adds to the store's totals.
Answer<core::Document> place_machine(const Store& store, const Draft& draft);

// The zone of a scale set that has the fewest of its machines. Null if it has no zones.
Json emptiest_zone(const Store& store, const Json& set);

// The number of fault domains in the resource's region.
std::int64_t fault_domains_of(const Json& resource);

}  // namespace azkctl::local::azure
