// Joining a pool's machines: those that exist by a run command, and later ones by themselves.
//
// A scale set's model gets an extension that holds the pool's own token. It lasts a year, and near its end `apply`
// makes a new one, updates the model, and only then deletes the old.
#pragma once

#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// With the pool's renewal and scale-in. Returns the id of the last step. `group` is one of the cluster's.
Result<StepId> add_pool_join(Job& job, const SharedCluster& cluster, const blueprint::MachineGroup& group,
                             StepIds after);

// The tasks of those steps.
Result<> update_model(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group);
Result<> join_workers(const Work& work, const SelfManaged& cluster, const blueprint::MachineGroup& group,
                      bool model_is_new);

// The id of the token in a scale set's model; empty if it has none.
std::string token_in_model(const Json& scale_set);

}  // namespace azkctl::planes
