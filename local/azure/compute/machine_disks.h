// The managed disks of a machine: making, attaching, detaching and deleting them.
#pragma once

#include "local/azure/catalog.h"
#include "local/azure/types.h"

namespace azkctl::local::azure {

// Completes each data disk that the machine has already from what is known of it, and detaches those that are left out.
Answer<> keep_data_disks(Store& store, const Draft& draft);

// Makes or attaches the disks that are new to the machine, and notes their ids in it.
Answer<> attach_disks(Subscription& subscription, const Draft& draft, const Size& size);

// Of a deleted machine: deletes or detaches each, as its deleteOption says.
void release_disks(Subscription& subscription, const Json& machine);

}  // namespace azkctl::local::azure
