// Upgrading a kubeadm control plane in place, a minor at a time:
// kubernetes.io/docs/tasks/administer-cluster/kubeadm/kubeadm-upgrade.
#pragma once

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// Against a downgrade, and a pool that would be too far from the control plane; empty if there is none.
std::string version_refusal(const engine::State& state, const blueprint::Site& site);

// Whether the control plane runs another version than the file's.
bool needs_upgrade(const engine::State& state, const blueprint::Site& site);

// A step for each minor. Returns the last one's id, or `after` if there is none.
ResourceId add_kubeadm_upgrade(Job& job, const SharedCluster& cluster, const LocalFiles& files, ResourceId after);

}  // namespace azkctl::lifecycle
