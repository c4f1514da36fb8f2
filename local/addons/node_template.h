// What the autoscaler expects of a scale set's next node, and how many of those some pods need. Pure.
#pragma once

#include <cstdint>
#include <span>

#include "core/json.h"

namespace azkctl::local::addons {

// A Node made up from the size and the tags, as cloudprovider/azure/azure_template.go of kubernetes/autoscaler does.
Json template_node(const Json& scale_set);

// By node selector, required node affinity and taints.
bool admits(const Json& node, const Json& pod);

// For those of the pods that such a node admits and has the processors and memory for.
std::int64_t nodes_needed(const Json& node, std::span<const core::Document> pods);

}  // namespace azkctl::local::addons
