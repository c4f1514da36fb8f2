// How many nodes of one kind some pods need, as an autoscaler estimates it. Pure.
#pragma once

#include <cstdint>
#include <span>

#include "base/core/json.h"

namespace azkctl::local::kubernetes {

// By node selector, required node affinity and taints.
bool admits(const Json& node, const Json& pod);

// For those of the pods that such a node admits and has the room for, beside the DaemonSets' pods that it admits.
// Replicas with a host port or with anti-affinity by host get a node each. Other rules between pods are not seen.
std::int64_t nodes_needed(const Json& node, std::span<const core::Document> pods,
                          std::span<const core::Document> daemons = {});

}  // namespace azkctl::local::kubernetes
