// Emptying nodes through the eviction API, as `kubectl drain` does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kube/nodes.h"

namespace azkctl::kube {

using NodeChoice = std::function<bool(const Node&)>;

// One round: cordons the chosen nodes and asks each pod to leave. Returns a line for each pod that is still there, with
// what holds it, the stubborn last; call it again until there is none. A pod that no controller would bring back is an
// error, before anything is touched. Only with `force` are such pods deleted, and those that a budget holds.
Result<std::vector<std::string>> drain_once(const Client& client, const NodeChoice& chosen, bool force);

// Lifts our cordons from the chosen nodes.
Result<> undo_drain(const Client& client, const NodeChoice& chosen);

}  // namespace azkctl::kube
