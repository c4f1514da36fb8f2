// Emptying nodes through the eviction API, as `kubectl drain` does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kube/nodes.h"

namespace azkctl::kube {

using NodeChoice = std::function<bool(const Node&)>;

// Cordons the chosen nodes, and returns them. A pod on them that no controller would bring back is an error, before
// anything is touched, unless `force` is given.
Result<std::vector<Node>> begin_drain(const Client& client, const NodeChoice& chosen, bool force);

// One round: asks each pod on the chosen nodes to leave. Returns a line for each that is still there, with what holds
// it, the stubborn last; call it again until there is none. Only `force` overrides a disruption budget.
Result<std::vector<std::string>> drain_once(const Client& client, const NodeChoice& chosen, bool force);

// Lifts our cordons from the chosen nodes.
Result<> undo_drain(const Client& client, const NodeChoice& chosen);

}  // namespace azkctl::kube
