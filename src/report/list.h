// The clusters of `list`.
#pragma once

#include <map>
#include <string>

#include "ops/list.h"
#include "report/style.h"

namespace azkctl::report {

// A table for each subscription that has any. `subscriptions` has their names by their ids.
std::string list_text(std::span<const ops::ListedCluster> clusters,
                      const std::map<std::string, std::string>& subscriptions, const Style& style);

Json list_json(std::span<const ops::ListedCluster> clusters);

}  // namespace azkctl::report
