// Every mistake that shows without asking Azure.
#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "config/decode.h"

namespace azkctl::rules {

using Date = std::chrono::year_month_day;

// The decoder's diagnostics and the rules', less the waived ones, in the order of the file. The rules report
// only on the clusters that are chosen.
std::vector<core::Diagnostic> check(const config::File& file, const catalog::Catalog& catalog, Date today,
                                    const config::Chooser& is_chosen = config::any_cluster);

// For each pool, the sizes in its region that meet its other settings and can do its present size's work. Cheapest
// first.
std::vector<std::vector<catalog::Listing>> other_sizes(const config::Cluster& cluster, const catalog::Catalog& catalog);

// The same for the machines at this path, as `spec.nodePools[1]`, if they are to be no smaller: the best of each
// family but their own, which has other hardware and a quota of its own. The most alike come first.
std::vector<catalog::Size> substitutes(const config::Cluster& cluster, const catalog::Catalog& catalog,
                                       std::string_view path);

}  // namespace azkctl::rules
