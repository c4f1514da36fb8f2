// The version that a control plane runs, as its tags tell it, against the one that the file asks for.
#pragma once

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::planes {

// The versions that the control plane is yet to be given. One that an earlier run began comes first.
std::vector<core::Version> upgrade_stages(const Json& set, const core::Version& wanted);

// Against a downgrade, and a pool that would be too far from the control plane; empty if there is none.
std::string version_refusal(const engine::State& state, const blueprint::Site& site);

// Whether the control plane runs another version than the file's.
bool needs_upgrade(const engine::State& state, const blueprint::Site& site);

}  // namespace azkctl::planes
