// What a management cluster needs to host tenants: cert-manager, and the operator with its default datastore.
//
// Each is installed once, by whichever tenant comes first. From then on it is left alone, as is anyone else's.
#pragma once

#include <optional>

#include "lifecycle/in_cluster.h"

namespace azkctl::lifecycle {

// Returns the id of the last step. `api_unreachable` is the management cluster's, whose own steps must be in the job by
// now.
Result<ResourceId> add_operator(Job& job, const Session& session, const blueprint::Site& tenant,
                                const std::optional<PlannedAction>& api_unreachable);

}  // namespace azkctl::lifecycle
