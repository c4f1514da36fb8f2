#include "base/pki/checksum.h"

#include <array>

#include <openssl/evp.h>

#include "base/pki/libcrypto.h"

namespace azkctl::pki {

Result<std::string> checksum(const std::string& algorithm, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  std::size_t size = 0;
  if (LIBCRYPTO(EVP_Q_digest)(nullptr, algorithm.c_str(), nullptr, bytes.data(), bytes.size(), digest.data(), &size) !=
      1)
    return fail("OpenSSL does not offer " + algorithm);
  return std::string(digest.data(), digest.data() + size);
}

}  // namespace azkctl::pki
