// What a self-managed cluster has in its group that azkctl did not send itself: what goes with its machines, and what
// its cloud controller and disk driver made.
#pragma once

#include <set>

#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// For `destroy`, once the deletions of the machines are in the job. `contents` is the group's listing. A disk goes only
// if Kubernetes says that its volume is not retained, or with consent; otherwise it is noted and stays.
// Returns what Azure deletes along with the machines.
Result<std::set<ResourceId>> add_controller_leftovers(Job& job, const Session& session, const blueprint::Site& site,
                                                      const engine::State& contents);

}  // namespace azkctl::lifecycle
