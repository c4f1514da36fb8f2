// OpenSSL's libcrypto, which is loaded when it is first called.
#pragma once

#include <memory>

#include "base/core/late_library.h"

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

}  // namespace azkctl::pki
