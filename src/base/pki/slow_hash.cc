#include "base/pki/slow_hash.h"

#include <array>
#include <cstdint>

#include <openssl/evp.h>

namespace azkctl::pki {

Result<std::string> slow_hash(std::string_view text, std::string_view salt) {
  constexpr std::uint64_t cost = 1U << 15U;
  constexpr std::uint64_t block_size = 8;
  constexpr std::uint64_t most_memory = 64U << 20U;
  std::array<unsigned char, 32> key{};
  if (EVP_PBE_scrypt(text.data(), text.size(), reinterpret_cast<const unsigned char*>(salt.data()), salt.size(), cost,
                     block_size, 1, most_memory, key.data(), key.size()) != 1)
    return fail("OpenSSL cannot run scrypt", "it needs 32 MiB of memory, and is not offered in FIPS mode");
  return std::string(key.begin(), key.end());
}

}  // namespace azkctl::pki
