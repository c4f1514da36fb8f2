// What the autoscaler expects of a scale set's next node. Pure.
#pragma once

#include "base/core/json.h"

namespace azkctl::local::addons {

// A Node made up from the size and the tags, as cloudprovider/azure/azure_template.go of kubernetes/autoscaler does.
Json template_node(const Json& scale_set);

}  // namespace azkctl::local::addons
