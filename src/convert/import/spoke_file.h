// The hub-and-spoke keys of the file, from the ARM bodies that hold them.
#pragma once

#include "convert/draft.h"
#include "engine/resource.h"

namespace azkctl::convert {

// Takes the private DNS zone and the outbound addresses out of a cluster's settings.
void describe_spoke(Draft& draft, Json& cluster);

// Takes the pod subnet out of a pool's settings, if it is one of the file's. `base` is the pool's place in the draft.
void describe_pod_subnet(Draft& draft, const std::string& base, Json& pool);

// `properties` are those of our side.
void describe_peering(Draft& draft, const Json& name, const Json& properties, bool both_sides);

// What a cluster of azkctl's has made in and around its live VNet. The draft lists its subnets by now.
void describe_own_network(Draft& draft, const ResourceId& vnet, const engine::State& state,
                          const engine::Claims& claims);

}  // namespace azkctl::convert
