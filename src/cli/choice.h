// Which of the file's clusters --cluster and -l choose: those that have one of the names and match every selector.
#pragma once

#include <vector>

#include "cli/command.h"
#include "config/decode.h"

namespace azkctl::cli {

inline bool chooses(const Context& context) { return !context.clusters.empty() || !context.selectors.empty(); }

// An error only if a selector is none.
Result<config::Chooser> chooser_of(const Context& context);

// In the order of the file. It is an error if a name or a label is no cluster's, or if none is left.
Result<std::vector<config::Cluster>> chosen_clusters(const Context& context, const config::File& file);

}  // namespace azkctl::cli
