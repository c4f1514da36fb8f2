// Emptying nodes through the eviction API, as `kubectl drain` does.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clients/kube/nodes.h"

namespace azkctl::kube {

using NodeChoice = std::function<bool(const Node&)>;

// Cordons the chosen nodes, and returns them. A pod on them that no controller would bring back is an error, before
// anything is touched, unless `force` is given.
Result<std::vector<Node>> begin_drain(const Client& client, const NodeChoice& chosen, bool force);

// The pods that a drain's first round found, by uid. A later one that tolerates the cordon is left alone, as kubectl
// leaves it: it would come back for ever, as Calico's do (github.com/projectcalico/calico/issues/13997).
using Residents = std::optional<std::set<std::string>>;

// One round: asks each pod on the chosen nodes to leave. Returns a line for each that is still there, with what holds
// it; those that are shutting down come first. Call it again until there is none.
// Only `force` overrides a disruption budget, or a pod's annotation against eviction.
Result<std::vector<std::string>> drain_once(const Client& client, const NodeChoice& chosen, bool force,
                                            Residents& residents);

// Lifts our cordons from the chosen nodes.
Result<> undo_drain(const Client& client, const NodeChoice& chosen);

}  // namespace azkctl::kube
