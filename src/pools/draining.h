// Emptying nodes before they go or restart.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "clients/kube/drain.h"
#include "job/work.h"

namespace azkctl::pools {

// Drains the nodes and then calls `act`. If either fails, our cordons are lifted.
Result<> drain_then(const Work& work, ClusterApi& api, const kube::NodeChoice& chosen,
                    const std::function<Result<>()>& act);

// The same for nodes that `remove` takes away. Their Nodes go too, where the cloud controller would take minutes.
Result<> retire_nodes(const Work& work, ClusterApi& api, const std::vector<std::string>& names,
                      const std::function<Result<>()>& remove);

// Transient errors are usual while etcd changes its members.
Result<std::vector<kube::Node>> list_nodes_with_retries(const Work& work, ClusterApi& api);

// Steps that drain run one at a time in a cluster, so that no pod is chased from one pool to the next and back.
std::string draining_key(const blueprint::Site& site);

}  // namespace azkctl::pools
