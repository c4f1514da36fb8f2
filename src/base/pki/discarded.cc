#include "base/pki/discarded.h"

#include <cstdlib>
#include <memory>

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include "base/pki/digest.h"

namespace azkctl::pki {
namespace {

// OpenSSL's MPI form is SSH's mpint: four bytes of length, then the signed big-endian number (RFC 4251).
std::string ssh_number(const EVP_PKEY* key, const char* name) {
  BIGNUM* number = nullptr;
  if (key == nullptr || EVP_PKEY_get_bn_param(key, name, &number) != 1) std::abort();
  const std::unique_ptr<BIGNUM, decltype(&BN_free)> owner(number, BN_free);
  std::string bytes(BN_bn2mpi(number, nullptr), '\0');
  BN_bn2mpi(number, reinterpret_cast<unsigned char*>(bytes.data()));
  return bytes;
}

std::string new_public_key() {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", std::size_t{2048}), EVP_PKEY_free);
  return "ssh-rsa " + base64(std::string("\0\0\0\7ssh-rsa", 11) + ssh_number(key.get(), OSSL_PKEY_PARAM_RSA_E) +
                             ssh_number(key.get(), OSSL_PKEY_PARAM_RSA_N));
}

}  // namespace

core::Secret discarded_password() { return core::Secret("Az9!" + base64(random_bytes(24))); }

std::string discarded_ssh_key() {
  static const std::string key = new_public_key();
  return key;
}

}  // namespace azkctl::pki
