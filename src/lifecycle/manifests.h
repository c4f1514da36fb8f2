// The steps inside a cluster, once its nodes are Ready: the manifests, by server-side apply, and then the add-ons.
#pragma once

#include "lifecycle/in_cluster.h"
#include "lifecycle/local_files.h"

namespace azkctl::lifecycle {

// `blind` is from `blind_finding`.
Result<> add_manifests_and_addons(Job& job, const Session& session, const blueprint::Site& site,
                                  const LocalFiles& files, const std::optional<Finding>& blind, bool prune);

}  // namespace azkctl::lifecycle
