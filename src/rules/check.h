// Every mistake that shows without asking Azure.
#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "config/decode.h"

namespace azkctl::rules {

using Date = std::chrono::year_month_day;

// The decoder's diagnostics and the rules', less the waived ones, in the order of the file. With `only`, the rules
// look at just the cluster of that name.
std::vector<core::Diagnostic> check(const config::File& file, const catalog::Catalog& catalog, Date today,
                                    std::string_view only = {});

// For each pool, the sizes in its region that meet its other settings and can do its present size's work. Cheapest
// first.
std::vector<std::vector<catalog::Listing>> other_sizes(const config::Cluster& cluster, const catalog::Catalog& catalog);

}  // namespace azkctl::rules
