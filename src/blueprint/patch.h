// The user's `arm:` merge patch (RFC 7386), as fields like any other.
#pragma once

#include <string>

#include "config/source.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// Each leaf of the patch becomes a field, in place of those that it covers. `origin` is the patch's path in the file.
Result<> apply_patch(engine::Resource& resource, const Json& patch, const config::Source& source,
                     const std::string& origin);

}  // namespace azkctl::blueprint
