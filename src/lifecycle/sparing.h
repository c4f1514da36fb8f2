// Resources of ours that hold data, or other people's things, stay unless --delete-data is given.
#pragma once

#include <vector>

#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// Adds to the deletions of `owned` what goes along with each, and has them look again when they run. Without consent,
// those that would lose data leave the plan for its notes, and so do those of all that they need in order to stay.
// `owned` is in the order of deletion.
Result<> spare_data(Job& job, const Session& session, const std::vector<engine::Resource>& owned);

}  // namespace azkctl::lifecycle
