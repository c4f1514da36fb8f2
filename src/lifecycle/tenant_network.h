// Finding a tenant's place in its management cluster's VNet.
#pragma once

#include <span>

#include "lifecycle/session.h"

namespace azkctl::lifecycle {

// Completes the network of the last of `settled`, which are the first of `targets` with their live values.
//
// A tenant gets its VNet, and a subnet if it lists none. A new management cluster without a network gets a VNet.
Result<> settle_network(const Session& session, std::span<Target> settled, std::span<const Target> targets,
                        const engine::State& state);

}  // namespace azkctl::lifecycle
