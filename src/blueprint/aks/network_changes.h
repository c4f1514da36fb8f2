// What AKS can change in a running cluster's network, and in which order.
#pragma once

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// The requests of one update, in their order. All other changes go in one last request. PolicyOff also turns off an
// Istio.
enum class Turn { Version = 1, Identity, PolicyOff, CiliumFirst, Overlay, Cilium, PolicyOn, PodRange, Outbound };

// Gives each change a request of its own, and refuses those that AKS does not make. Call it after the user's patch.
void order_network_changes(engine::Resource& cluster, const Site& site, const Json& live);

}  // namespace azkctl::blueprint
