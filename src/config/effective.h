// A cluster with every default written out, for policies to judge.
#pragma once

#include "base/yaml/node.h"
#include "config/cluster.h"

namespace azkctl::config {

// As a new cluster would get them. A key that `arm:` sets has that value. What only Azure decides stays out, and so do
// the keys of other control planes and of what is turned off. `written` is the document that the cluster was read from.
yaml::Node effective_document(Cluster cluster, const yaml::Node& written);

}  // namespace azkctl::config
