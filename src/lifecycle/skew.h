// How far a pool's version may be from its control plane's: kubernetes.io/releases/version-skew-policy.
#pragma once

#include <string>

#include "core/version.h"

namespace azkctl::lifecycle {

// Why a pool may not run this version beside that control plane, with the way out; empty if it may.
std::string skew_objection(const std::string& pool, const core::Version& own, const core::Version& control_plane);

}  // namespace azkctl::lifecycle
