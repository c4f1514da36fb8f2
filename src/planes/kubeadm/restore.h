// Bringing a kubeadm control plane back from a backup:
//
//   a machine that answers -> fetch and check -> save what is there -> the others leave -> restore -> all join again
#pragma once

#include <string>

#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// For `apply`, which must not initialise a second cluster among the first one's workers. Empty if it can go on.
std::string why_only_a_restore_helps(const engine::State& state, const blueprint::Site& site);

}  // namespace azkctl::planes
