// Joining a pool's machines: those that exist by a run command, and later ones by themselves.
//
// A scale set's model gets an extension that holds the pool's own token. It lasts a year, and near its end `apply`
// makes a new one, updates the model, and only then deletes the old.
#pragma once

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// Returns the id of the last step. `group` is one of the cluster's.
Result<ResourceId> add_pool_join(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group);

// The id of the token in a scale set's model; empty if it has none.
std::string token_in_model(const Json& scale_set);

}  // namespace azkctl::lifecycle
