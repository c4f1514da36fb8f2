// Laying one file's documents over another's: mappings merge by key, and lists by their items' names.
#pragma once

#include <vector>

#include "base/yaml/node.h"

namespace azkctl::config {

// Each node keeps the position at which it was written. The diagnostics name no file yet.
std::vector<core::Diagnostic> lay_over(std::vector<yaml::Node>& clusters, const std::vector<yaml::Node>& overlay);

}  // namespace azkctl::config
