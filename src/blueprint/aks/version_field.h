// The Kubernetes version of a cluster or a pool.
#pragma once

#include <string>

#include "config/cluster.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// AKS echoes the version as it was asked for, and tells the one that runs at `running_pointer`. A downgrade is
// refused. With an upgrade channel the version is a floor.
engine::Field version_field(const config::Cluster& cluster, const core::Version& wanted, std::string pointer,
                            std::string running_pointer, std::string origin);

}  // namespace azkctl::blueprint
