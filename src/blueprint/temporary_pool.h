// A pool's name cannot be had twice, so a pool is replaced by way of a temporary pool.
#pragma once

#include <string>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// Six characters at most, as a Windows pool's.
std::string temporary_pool_name(std::string_view pool);

// The body of an AKS pool's temporary pool; null if it has none.
const Json& live_temporary_pool(const Site& site, const std::string& pool, const engine::State& state);

// An AKS pool that is to take the place of a live one: what the file leaves out, it has from that one.
engine::Resource successor(engine::Resource pool, const Json& live);

}  // namespace azkctl::blueprint
