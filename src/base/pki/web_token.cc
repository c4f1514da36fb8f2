#include "base/pki/web_token.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>

#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/pki/libcrypto.h"

namespace azkctl::pki {
namespace {

using SigningKey = Owned<EVP_PKEY>;

std::string bytes_of(const BIGNUM* number) {
  std::array<unsigned char, 32> bytes{};
  LIBCRYPTO(BN_bn2binpad)(number, bytes.data(), bytes.size());
  return {bytes.begin(), bytes.end()};
}

Result<std::string> coordinate(const SigningKey& key, const char* name) {
  BIGNUM* number = nullptr;
  if (!key || LIBCRYPTO(EVP_PKEY_get_bn_param)(key.get(), name, &number) != 1) return fail("not a P-256 key");
  const Owned<BIGNUM> owner(number);
  return base64_url(bytes_of(number));
}

Json token_part(std::string_view token, std::size_t index) {
  const std::vector<std::string_view> parts = core::split(token, '.');
  if (parts.size() != 3 || parts[2].empty()) return nullptr;
  std::string text(parts[index]);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.resize((text.size() + 3) / 4 * 4, '=');
  return core::parse_json(from_base64(text).value_or("")).value_or(nullptr);
}

}  // namespace

std::string base64_url(std::string_view bytes) {
  std::string text = base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

Json token_header(std::string_view token) { return token_part(token, 0); }
Json token_claims(std::string_view token) { return token_part(token, 1); }

// A token's signature is the two numbers side by side, where OpenSSL gives DER.
Result<std::string> sign_token(const Json& claims, const core::Secret& key) {
  const std::string content = base64_url(R"({"typ":"JWT","alg":"ES256"})") + "." + base64_url(core::dump(claims));
  const SigningKey signer = read_key(key);
  const Owned<EVP_MD_CTX> context(LIBCRYPTO(EVP_MD_CTX_new)());
  std::array<unsigned char, 80> der{};
  std::size_t size = der.size();
  if (!signer ||
      LIBCRYPTO(EVP_DigestSignInit)(context.get(), nullptr, LIBCRYPTO(EVP_sha256)(), nullptr, signer.get()) != 1 ||
      LIBCRYPTO(EVP_DigestSign)(context.get(), der.data(), &size,
                                reinterpret_cast<const unsigned char*>(content.data()), content.size()) != 1)
    return fail("cannot sign a token with this key");
  const unsigned char* start = der.data();
  const Owned<ECDSA_SIG> signature(LIBCRYPTO(d2i_ECDSA_SIG)(nullptr, &start, static_cast<long>(size)));
  if (!signature) return fail("not a P-256 key");
  return content + "." +
         base64_url(bytes_of(LIBCRYPTO(ECDSA_SIG_get0_r)(signature.get())) +
                    bytes_of(LIBCRYPTO(ECDSA_SIG_get0_s)(signature.get())));
}

Result<Json> web_key(const core::Secret& key) {
  const SigningKey parsed = read_key(key);
  const std::string x = TRY(coordinate(parsed, OSSL_PKEY_PARAM_EC_PUB_X));
  const std::string y = TRY(coordinate(parsed, OSSL_PKEY_PARAM_EC_PUB_Y));
  return Json{{"kty", "EC"}, {"use", "sig"}, {"alg", "ES256"}, {"crv", "P-256"}, {"x", x}, {"y", y}};
}

}  // namespace azkctl::pki
