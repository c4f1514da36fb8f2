// `deletionProtection` is a tag that `destroy` honours. An Azure lock would pass on to the cluster's pools, which
// could then be neither replaced nor pruned, and only an Owner could set it.
#pragma once

#include <string_view>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// Tags one resource that lasts as long as the cluster, if it is to be protected.
void add_protection(engine::Graph& graph, const Site& site);

bool is_protected(const Json& body);

}  // namespace azkctl::blueprint
