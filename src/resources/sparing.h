// Resources of ours that hold data, or other people's things, stay unless --delete-data is given.
#pragma once

#include <vector>

#include "job/job.h"

namespace azkctl::resources {

// Adds to the deletions of `owned` what goes along with each, and has them look again when they run. Without consent,
// those that would lose data leave the plan for its notes, and so do those of all that they need in order to stay.
// `owned` is in the order of deletion.
Result<> spare_data(Job& job, const Session& session, const std::vector<engine::Resource>& owned);

// Each volume's disk, with its reclaim policy.
Result<std::map<ResourceId, std::string>> reclaim_policies(ClusterApi& api);

// In words, for a disk whose policy is not Delete.
std::string_view why_retained(bool asked, const std::string& policy);

}  // namespace azkctl::resources
