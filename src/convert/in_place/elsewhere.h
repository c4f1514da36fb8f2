// Pools whose cluster is made by another configuration.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "convert/terraform/reader.h"

namespace azkctl::convert {

inline constexpr std::string_view made_elsewhere = "a cluster that is made elsewhere";

// A copy of the configuration with a placeholder cluster for the pools that belong to none of the drafts; none if there
// is no such pool. A placeholder has what its id or its data source says, and a first pool of which nothing is known.
std::optional<Configuration> with_clusters_made_elsewhere(const Configuration& configuration,
                                                          const std::vector<DraftedCluster>& drafts);

bool is_made_elsewhere(const Instance& cluster);

// The paths in its draft that hold only a default.
std::vector<std::string> defaulted_paths(const Instance& made_elsewhere_cluster);

}  // namespace azkctl::convert
