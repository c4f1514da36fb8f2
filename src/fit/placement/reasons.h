// Why a workload has pending pods, pool by pool.
#pragma once

#include "fit/placement/remedies.h"

namespace azkctl::placement {

// Most begin with a pool's name: "work: needs 2 CPU; a Standard_DS2_v2 has 1900m, 1550m after system pods".
std::vector<std::string> reasons_for(const Outcome& outcome, int workload, Remedies& remedies);

}  // namespace azkctl::placement
