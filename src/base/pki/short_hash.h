// A short name for a text, where a tag, a label or a file's name has little room.
#pragma once

#include "base/pki/digest.h"

namespace azkctl::pki {

// So many bytes of its SHA-256, each as two hex digits.
inline std::string short_hash(std::string_view text, std::size_t bytes) { return hex(sha256(text).substr(0, bytes)); }

}  // namespace azkctl::pki
