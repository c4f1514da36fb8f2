#include "base/pki/digest.h"

#include <array>
#include <cstdint>
#include <cstdlib>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "base/pki/libcrypto.h"

namespace azkctl::pki {
namespace {

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.begin()); }

std::string digest_of(const EVP_MD* kind, std::string_view bytes) {
  std::string digest(LIBCRYPTO(EVP_MD_get_size)(kind), '\0');
  if (LIBCRYPTO(EVP_Digest)(bytes.data(), bytes.size(), bytes_of(digest), nullptr, kind, nullptr) != 1) std::abort();
  return digest;
}

std::string uuid_of(std::string bytes, unsigned version) {
  unsigned char* octets = bytes_of(bytes);
  octets[6] = (octets[6] & 0x0FU) | version << 4U;
  octets[8] = (octets[8] & 0x3FU) | 0x80U;
  const std::string digits = hex(bytes);
  return fmt::format("{}-{}-{}-{}-{}", digits.substr(0, 8), digits.substr(8, 4), digits.substr(12, 4),
                     digits.substr(16, 4), digits.substr(20, 12));
}

}  // namespace

std::string sha256(std::string_view bytes) { return digest_of(LIBCRYPTO(EVP_sha256)(), bytes); }

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  // Going on without randomness would make guessable secrets.
  if (LIBCRYPTO(RAND_bytes)(bytes_of(bytes), static_cast<int>(count)) != 1) std::abort();
  return bytes;
}

std::string aes_ctr(std::string bytes, std::string_view key) {
  const Owned<EVP_CIPHER_CTX> cipher(LIBCRYPTO(EVP_CIPHER_CTX_new)());
  const std::array<unsigned char, 16> counter{};
  int size = static_cast<int>(bytes.size());
  if (key.size() != key_bytes || !cipher ||
      LIBCRYPTO(EVP_EncryptInit_ex)(cipher.get(), LIBCRYPTO(EVP_aes_256_ctr)(), nullptr, bytes_of(key),
                                    counter.data()) != 1 ||
      LIBCRYPTO(EVP_EncryptUpdate)(cipher.get(), bytes_of(bytes), &size, bytes_of(bytes), size) != 1)
    std::abort();
  return bytes;
}

std::string hex(std::string_view bytes) {
  std::string digits;
  for (const unsigned char byte : bytes) digits += fmt::format("{:02x}", byte);
  return digits;
}

std::string base64(std::string_view bytes) {
  std::string text(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  text.resize(LIBCRYPTO(EVP_EncodeBlock)(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  return text;
}

Result<std::string> from_base64(std::string_view text) {
  std::string bytes((text.size() / 4 * 3) + 3, '\0');
  // The count that OpenSSL returns may include the padding, so count by the text.
  if (LIBCRYPTO(EVP_DecodeBlock)(bytes_of(bytes), bytes_of(text), static_cast<int>(text.size())) < 0)
    return fail("not base64");
  bytes.resize((text.find_last_not_of("= \r\n") + 1) * 3 / 4);
  return bytes;
}

std::string random_uuid() { return uuid_of(random_bytes(16), 4); }

std::string name_uuid(std::string_view name) {
  const std::string url_namespace("\x6b\xa7\xb8\x11\x9d\xad\x11\xd1\x80\xb4\x00\xc0\x4f\xd4\x30\xc8", 16);
  return uuid_of(digest_of(LIBCRYPTO(EVP_sha1)(), url_namespace + std::string(name)), 5);
}

Result<std::string> slow_hash(std::string_view text, std::string_view salt) {
  constexpr std::uint64_t cost = 1U << 15U;
  constexpr std::uint64_t block_size = 8;
  constexpr std::uint64_t most_memory = 64U << 20U;
  std::array<unsigned char, 32> key{};
  if (LIBCRYPTO(EVP_PBE_scrypt)(text.data(), text.size(), reinterpret_cast<const unsigned char*>(salt.data()),
                                salt.size(), cost, block_size, 1, most_memory, key.data(), key.size()) != 1)
    return fail("OpenSSL cannot run scrypt", "scrypt needs 32 MiB of memory, and is not available in FIPS mode");
  return std::string(key.begin(), key.end());
}

}  // namespace azkctl::pki
