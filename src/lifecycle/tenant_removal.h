// What `destroy` does about tenants: it takes their control planes out of the management cluster, and it keeps a
// management cluster that other tenants still need.
#pragma once

#include <span>

#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// Only reads. The job has the deletions of Azure's resources by now.
Result<> add_tenant_removals(Job& job, const Session& session, std::span<const Target> targets);

}  // namespace azkctl::lifecycle
