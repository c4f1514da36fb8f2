// How a cluster is doing, as Azure and Kubernetes report it.
#pragma once

#include "job/session.h"
#include "planes/health.h"

namespace azkctl::ops {

Result<planes::Health> examine_health(const Session& session, const Target& target, const catalog::Catalog& catalog);

// What Kubernetes can tell beside its nodes: releases that failed, system and add-on workloads that lack pods, pods
// that no node can take, drains that were cut short, and who holds the lease.
Result<> add_problems(const kube::Client& client, const blueprint::Site& site, core::Time now, planes::Health& health);

}  // namespace azkctl::ops
