// What Kubernetes can tell of a cluster's health beside its nodes.
#pragma once

#include "kube/client.h"
#include "lifecycle/health.h"

namespace azkctl::lifecycle {

// Releases that failed, system and add-on workloads that lack pods, drains that were cut short, and who holds the
// lease.
Result<> add_problems(const kube::Client& client, const blueprint::Site& site, core::Time now, Health& health);

}  // namespace azkctl::lifecycle
