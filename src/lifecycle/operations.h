// What a run must read, or say, about maintenance windows and monitoring.
#pragma once

#include "blueprint/blueprint.h"
#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// Fills in the live cluster, and the region of the workspace if a rule must lie there.
Result<> gather_operations(const Session& session, const blueprint::Site& site, const engine::State& state,
                           blueprint::Inputs& inputs);

// Warns of changes that hurt more than they look, and gives a stranger's window its way out.
void remark_on_operations(Job& job);

// The cluster's maintenance windows and diagnostic settings, whoever made them.
Result<engine::State> read_operations(const Session& session, const ResourceId& cluster);

}  // namespace azkctl::lifecycle
