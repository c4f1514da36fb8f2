// The mistakes that show only against one subscription.
#pragma once

#include <span>
#include <vector>

#include "config/cluster.h"
#include "rules/live/facts.h"

namespace azkctl::rules {

// For the clusters of a file that `check` has passed; those without facts are left out. Only what is to be added
// counts, so a cluster that is as its file says has no error, whatever has happened to quota and offers since.
std::vector<core::Diagnostic> check_live(std::span<const config::Cluster> clusters, const ByName<Facts>& facts,
                                         const catalog::Catalog& catalog);

}  // namespace azkctl::rules
