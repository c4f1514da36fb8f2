// The changes of an AKS pool that take nodes away: shrinking, replacing and deleting it.
#pragma once

#include "lifecycle/apply.h"

namespace azkctl::lifecycle {

// Gives the pools' steps their tasks.
void add_agent_pool_changes(Job& job, const Session& session, const blueprint::Site& site, const ApplyOptions& options);

// For the step that deletes one.
Task agent_pool_deletion(std::shared_ptr<ClusterApi> api);

}  // namespace azkctl::lifecycle
