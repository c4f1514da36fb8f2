// Two pools cannot have the same name, so a pool is replaced by way of a temporary pool.
#pragma once

#include <string>

#include "blueprint/site.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// Six characters at most, as a Windows pool's.
std::string temporary_pool_name(std::string_view pool);

// The body of an AKS pool's temporary pool; null if it has none.
const Json& live_temporary_pool(const Site& site, const std::string& pool, const engine::State& state);

// The AKS pool that replaces a live pool. It inherits from the live pool what the file leaves out.
engine::Resource successor(engine::Resource pool, const Json& live);

}  // namespace azkctl::blueprint
