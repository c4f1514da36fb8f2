#include "base/pki/libcrypto.h"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

namespace azkctl::pki {

void FreeInLibcrypto::operator()(BIGNUM* handle) const { LIBCRYPTO(BN_free)(handle); }
void FreeInLibcrypto::operator()(BIO* handle) const { LIBCRYPTO(BIO_free)(handle); }
void FreeInLibcrypto::operator()(ECDSA_SIG* handle) const { LIBCRYPTO(ECDSA_SIG_free)(handle); }
void FreeInLibcrypto::operator()(EVP_CIPHER_CTX* handle) const { LIBCRYPTO(EVP_CIPHER_CTX_free)(handle); }
void FreeInLibcrypto::operator()(EVP_MD_CTX* handle) const { LIBCRYPTO(EVP_MD_CTX_free)(handle); }
void FreeInLibcrypto::operator()(EVP_PKEY* handle) const { LIBCRYPTO(EVP_PKEY_free)(handle); }
void FreeInLibcrypto::operator()(X509* handle) const { LIBCRYPTO(X509_free)(handle); }
void FreeInLibcrypto::operator()(X509_EXTENSION* handle) const { LIBCRYPTO(X509_EXTENSION_free)(handle); }
void FreeInLibcrypto::operator()(X509_REQ* handle) const { LIBCRYPTO(X509_REQ_free)(handle); }

Owned<BIO> buffer_over(const std::string& text) {
  return Owned<BIO>(LIBCRYPTO(BIO_new_mem_buf)(text.data(), static_cast<int>(text.size())));
}

Owned<EVP_PKEY> read_key(const core::Secret& pem) {
  return Owned<EVP_PKEY>(
      LIBCRYPTO(PEM_read_bio_PrivateKey)(buffer_over(pem.reveal()).get(), nullptr, nullptr, nullptr));
}

}  // namespace azkctl::pki
