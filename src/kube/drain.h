// Emptying nodes through the eviction API, as `kubectl drain` does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kube/nodes.h"

namespace azkctl::kube {

using NodeChoice = std::function<bool(const Node&)>;

// One round: cordons the chosen nodes and asks each pod to leave. Returns a line for each pod that is still there, with
// what holds it; call it again until there is none. Disruption budgets are never overridden. A pod that no controller
// would bring back is an error, before anything is touched.
Result<std::vector<std::string>> drain_once(const Client& client, const NodeChoice& chosen);

// Lifts our cordons from the chosen nodes.
Result<> undo_drain(const Client& client, const NodeChoice& chosen);

}  // namespace azkctl::kube
