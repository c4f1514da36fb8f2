// The machines on record, gathered up for whoever runs them.
#pragma once

#include <vector>

#include "local/azure/compute/guest.h"
#include "local/azure/store.h"

namespace azkctl::local::azure {

std::vector<Machine> report_machines(const Store& store);

}  // namespace azkctl::local::azure
