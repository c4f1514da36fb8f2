#include "base/pki/discarded.h"

#include <cstdlib>

#include <openssl/bn.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

#include "base/pki/digest.h"
#include "base/pki/libcrypto.h"

namespace azkctl::pki {
namespace {

// OpenSSL's MPI form is SSH's mpint: four bytes of length, then the signed big-endian number (RFC 4251).
std::string ssh_number(const EVP_PKEY* key, const char* name) {
  BIGNUM* number = nullptr;
  if (key == nullptr || LIBCRYPTO(EVP_PKEY_get_bn_param)(key, name, &number) != 1) std::abort();
  const Owned<BIGNUM> owner(number);
  std::string bytes(LIBCRYPTO(BN_bn2mpi)(number, nullptr), '\0');
  LIBCRYPTO(BN_bn2mpi)(number, reinterpret_cast<unsigned char*>(bytes.data()));
  return bytes;
}

std::string new_public_key() {
  const Owned<EVP_PKEY> key(LIBCRYPTO(EVP_PKEY_Q_keygen)(nullptr, nullptr, "RSA", std::size_t{2048}));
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
