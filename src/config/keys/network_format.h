// The rows of the field table for `network` and `resources`.
#pragma once

#include "config/cluster.h"
#include "config/codec.h"

namespace azkctl::config {

Codec<Network> network_table();
Codec<ArmResource> resource_table();

}  // namespace azkctl::config
