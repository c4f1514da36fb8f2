// Hashes that other programs' formats ask for. Some are broken, so none is for secrets or for trust.
#pragma once

#include <string>
#include <string_view>

#include "base/core/result.h"

namespace azkctl::pki {

// `algorithm` is as OpenSSL names it: md5, sha1, sha256 or sha512.
Result<std::string> checksum(const std::string& algorithm, std::string_view bytes);

}  // namespace azkctl::pki
