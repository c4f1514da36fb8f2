// OpenSSL's libcrypto, which is loaded when it is first called.
#pragma once

#include <memory>
#include <string>

#include "base/core/late_library.h"
#include "base/core/secret.h"

struct bignum_st;
struct bio_st;
struct ECDSA_SIG_st;
struct evp_cipher_ctx_st;
struct evp_md_ctx_st;
struct evp_pkey_st;
struct x509_st;
struct X509_extension_st;
struct X509_req_st;

// One of its functions, as LIBCRYPTO(X509_new)().
#define LIBCRYPTO(name) LATE_FUNCTION("libcrypto.so.3", name)

namespace azkctl::pki {

struct FreeInLibcrypto {
  void operator()(bignum_st* handle) const;
  void operator()(bio_st* handle) const;
  void operator()(ECDSA_SIG_st* handle) const;
  void operator()(evp_cipher_ctx_st* handle) const;
  void operator()(evp_md_ctx_st* handle) const;
  void operator()(evp_pkey_st* handle) const;
  void operator()(x509_st* handle) const;
  void operator()(X509_extension_st* handle) const;
  void operator()(X509_req_st* handle) const;
};

template <typename Handle>
using Owned = std::unique_ptr<Handle, FreeInLibcrypto>;

// It reads from the text, which must outlive it.
Owned<bio_st> buffer_over(const std::string& text);

// Null if the text is no private key in PEM form.
Owned<evp_pkey_st> read_key(const core::Secret& pem);

}  // namespace azkctl::pki
