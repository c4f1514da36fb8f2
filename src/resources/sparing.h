// Resources of ours that hold data, or other people's resources, stay unless --delete-data is given. A part
// of the network that others use stays in any case.
#pragma once

#include <vector>

#include "job/job.h"
#include "resources/identity_users.h"

namespace azkctl::resources {

// Adds to each deletion of `owned` what Azure deletes along with it, and checks that again when the step runs. Without
// --delete-data, a deletion that would lose data becomes a note, and so do the deletions of what that resource needs.
// `owned` is in the order of deletion.
Result<> spare_data(Job& job, const Session& session, const std::vector<engine::Resource>& owned,
                    IdentityUsers& users_now);

// Each volume's disk, with its reclaim policy.
Result<std::map<ResourceId, std::string>> reclaim_policies(ClusterApi& api);

// Why a disk whose policy is not Delete stays. `asked` is whether the policies could be read.
std::string_view why_retained(bool asked, const std::string& policy);

}  // namespace azkctl::resources
