// The steps inside a cluster, once its nodes are Ready: the manifests, by server-side apply, and then the add-ons.
#pragma once

#include "incluster/local_files.h"
#include "incluster/steps.h"

namespace azkctl::incluster {

Result<> add_manifests_and_addons(Job& job, const Cluster& cluster, const LocalFiles& files, bool prune);

}  // namespace azkctl::incluster
