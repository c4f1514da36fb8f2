// What to write instead, when Azure has had no room or no quota for a pool's machines.
#pragma once

#include <span>

#include "job/job.h"

namespace azkctl::ops {

// Gives each such error a help with the sizes and zones that the catalog has on offer.
void suggest_sizes_and_zones(const Job& job, std::span<const Target> targets, const catalog::Catalog& catalog,
                             std::span<engine::Outcome> outcomes);

}  // namespace azkctl::ops
