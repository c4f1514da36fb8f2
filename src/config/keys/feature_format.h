// The rows of the field table for `AksFeatures`.
#pragma once

#include <vector>

#include "config/cluster.h"
#include "config/codec.h"

namespace azkctl::config {

// The rows of `controlPlane.aks`, with these put in before the last.
std::vector<Row<Aks>> with_feature_rows(std::vector<Row<Aks>> rows);

}  // namespace azkctl::config
