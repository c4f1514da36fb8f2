// The field table: the one description of the file format.
#pragma once

#include "config/cluster.h"
#include "config/codec.h"

namespace azkctl::config {

const Codec<Cluster>& cluster_codec();

}  // namespace azkctl::config
