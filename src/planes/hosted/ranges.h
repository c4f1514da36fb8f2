// A tenant's `authorizedRanges`, which stay where its file omits them. Only its management cluster shows them.
#pragma once

#include "planes/guards.h"

namespace azkctl::planes {

// Of its public Service and its TenantControlPlane. Either may be null.
Ranges ranges_in(const Json& service, const Json& plane, const config::Cluster& tenant);

// Gives them to `live`, and notes that.
Result<> keep_tenant_ranges(Job& job, const Session& session, Target& live);

// For a step that writes them, in case the plan could not see them.
Result<> admit_tenant_ranges(const Work& work, const kube::Client& management, const blueprint::Site& tenant);

}  // namespace azkctl::planes
