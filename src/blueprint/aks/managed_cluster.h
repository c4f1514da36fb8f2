// The AKS cluster itself.
#pragma once

#include "blueprint/blueprint.h"
#include "blueprint/site.h"

namespace azkctl::blueprint {

// `pools` are the file's, in its order. Those that can go into the create request do, which saves minutes.
Result<engine::Resource> managed_cluster(const Site& site, const Inputs& inputs, const engine::Graph& pools);

}  // namespace azkctl::blueprint
