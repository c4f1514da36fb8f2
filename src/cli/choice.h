// Which of the file's clusters --cluster and -l choose: those that have one of the names and match every selector.
#pragma once

#include <vector>

#include "cli/command.h"
#include "config/decode.h"

namespace azkctl::cli {

inline bool chooses(const Context& context) { return !context.clusters.empty() || !context.selectors.empty(); }

// Fails only if a selector cannot be parsed.
Result<config::Chooser> chooser_of(const Context& context);

// In the order of the file. Fails if no cluster has a given name or label, or if no cluster matches.
Result<std::vector<config::Cluster>> chosen_clusters(const Context& context, const config::File& file);

}  // namespace azkctl::cli
