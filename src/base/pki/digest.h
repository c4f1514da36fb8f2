// Hashes, random values and their encodings. Bytes are held in strings.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/core/result.h"

namespace azkctl::pki {

std::string sha256(std::string_view bytes);
std::string random_bytes(std::size_t count);

std::string hex(std::string_view bytes);
std::string base64(std::string_view bytes);
Result<std::string> from_base64(std::string_view text);

// AES-256 in counter mode, from zero. It both encrypts and decrypts, and a key is good for one text.
inline constexpr std::size_t key_bytes = 32;
std::string aes_ctr(std::string bytes, std::string_view key);

std::string random_uuid();

// The version 5 UUID of a name in the URL namespace (RFC 9562): the same name always gives the same UUID.
std::string name_uuid(std::string_view name);

// For where a tag, a label or a file's name has little room: so many bytes of its SHA-256, each as two hex digits.
inline std::string short_hash(std::string_view text, std::size_t bytes) { return hex(sha256(text).substr(0, bytes)); }

// For what may hold a password: 32 bytes by scrypt. Each guess at the text costs 32 MiB and about a tenth of a second.
Result<std::string> slow_hash(std::string_view text, std::string_view salt);

}  // namespace azkctl::pki
