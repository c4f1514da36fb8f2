// A hash of something that may hold a password.
#pragma once

#include <string>
#include <string_view>

#include "base/core/result.h"

namespace azkctl::pki {

// 32 bytes by scrypt. Each guess at the text costs 32 MiB and about a tenth of a second.
Result<std::string> slow_hash(std::string_view text, std::string_view salt);

}  // namespace azkctl::pki
