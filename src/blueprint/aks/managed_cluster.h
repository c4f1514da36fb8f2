// The AKS cluster itself and its pools: their resources, and the values that a live one keeps.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/site.h"
#include "config/cluster.h"

namespace azkctl::blueprint {

// `pools` are the file's, in its order. Those that can go into the create request do, which saves minutes.
Result<engine::Resource> managed_cluster(const Site& site, const Inputs& inputs, const engine::Graph& pools);

// In the file's order.
Result<engine::Graph> agent_pools(const Site& site, const Inputs& inputs);

// Most omitted fields are simply not compared. But some decide which other resources there are, as the outbound type
// does for a NAT gateway. This fills those in from the live cluster, which is null if there is none.
config::Cluster with_live_values(config::Cluster cluster, const Json& managed_cluster);

}  // namespace azkctl::blueprint
