// The steps inside a cluster, once its nodes are Ready: the manifests, by server-side apply, and then the add-ons.
#pragma once

#include "lifecycle/in_cluster.h"
#include "lifecycle/local_files.h"

namespace azkctl::lifecycle {

// `api_unreachable` is from `action_if_api_unreachable`.
Result<> add_manifests_and_addons(Job& job, const Session& session, const blueprint::Site& site,
                                  const LocalFiles& files, const std::optional<PlannedAction>& api_unreachable,
                                  bool prune);

}  // namespace azkctl::lifecycle
