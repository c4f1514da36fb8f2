#include "base/pki/certificate.h"

#include <cstdlib>

#include <fmt/format.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/core/cidr.h"
#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/pki/libcrypto.h"

namespace azkctl::pki {
namespace {

using OwnedBuffer = Owned<BIO>;
using OwnedCertificate = Owned<X509>;
using OwnedKey = Owned<EVP_PKEY>;

struct Extension {
  int kind;
  std::string value;
};

// A null certificate stands for the one being signed.
struct Signer {
  X509* certificate = nullptr;
  EVP_PKEY* key = nullptr;
};

EVP_PKEY* new_key() { return LIBCRYPTO(EVP_PKEY_Q_keygen)(nullptr, nullptr, "EC", "P-256"); }

template <typename Write>
std::string written_by(const Write& write) {
  const OwnedBuffer buffer(LIBCRYPTO(BIO_new)(LIBCRYPTO(BIO_s_mem)()));
  write(buffer.get());
  char* text = nullptr;
  const long size = LIBCRYPTO(BIO_ctrl)(buffer.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&text));
  return {text, static_cast<std::size_t>(size)};
}

OwnedCertificate read_certificate(const std::string& text) {
  return OwnedCertificate(LIBCRYPTO(PEM_read_bio_X509)(buffer_over(text).get(), nullptr, nullptr, nullptr));
}

core::Secret pem_of(EVP_PKEY* key) {
  return core::Secret(written_by(
      [&](BIO* out) { LIBCRYPTO(PEM_write_bio_PrivateKey)(out, key, nullptr, nullptr, 0, nullptr, nullptr); }));
}

bool set_name(X509_NAME* name, const Subject& subject) {
  const auto add = [&](const char* field, const std::string& value) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(value.c_str());
    return value.empty() || LIBCRYPTO(X509_NAME_add_entry_by_txt)(name, field, MBSTRING_UTF8, bytes, -1, -1, 0) == 1;
  };
  return add("O", subject.organization) && add("CN", subject.name);
}

bool add_extension(X509* certificate, X509* issuer, const Extension& extension) {
  X509V3_CTX context{};
  LIBCRYPTO(X509V3_set_ctx)(&context, issuer, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION> made(
      LIBCRYPTO(X509V3_EXT_conf_nid)(nullptr, &context, extension.kind, extension.value.c_str()));
  return made && LIBCRYPTO(X509_add_ext)(certificate, made.get(), -1) == 1;
}

Result<Identity> certify(const Subject& subject, int days, std::vector<Extension> extensions, Signer signer) {
  const OwnedKey key(new_key());
  const OwnedCertificate owner(LIBCRYPTO(X509_new)());
  const Owned<BIGNUM> serial(LIBCRYPTO(BN_new)());
  X509* const certificate = owner.get();
  if (signer.certificate == nullptr) signer = {certificate, key.get()};
  extensions.push_back({NID_subject_key_identifier, "hash"});
  extensions.push_back({NID_authority_key_identifier, "keyid"});

  bool good = key && owner && serial &&
              LIBCRYPTO(BN_rand)(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
              LIBCRYPTO(BN_to_ASN1_INTEGER)(serial.get(), LIBCRYPTO(X509_get_serialNumber)(certificate)) != nullptr &&
              LIBCRYPTO(X509_set_version)(certificate, X509_VERSION_3) == 1 &&
              LIBCRYPTO(X509_set_pubkey)(certificate, key.get()) == 1 &&
              LIBCRYPTO(X509_time_adj_ex)(LIBCRYPTO(X509_getm_notBefore)(certificate), -1, 0, nullptr) != nullptr &&
              LIBCRYPTO(X509_time_adj_ex)(LIBCRYPTO(X509_getm_notAfter)(certificate), days, 0, nullptr) != nullptr &&
              set_name(LIBCRYPTO(X509_get_subject_name)(certificate), subject) &&
              LIBCRYPTO(X509_set_issuer_name)(certificate, LIBCRYPTO(X509_get_subject_name)(signer.certificate)) == 1;
  for (const Extension& extension : extensions)
    good = good && add_extension(certificate, signer.certificate, extension);
  if (!good || LIBCRYPTO(X509_sign)(certificate, signer.key, LIBCRYPTO(EVP_sha256)()) == 0) {
    return fail(fmt::format("cannot make a certificate for '{}'", subject.name));
  }
  return Identity{.certificate = written_by([&](BIO* out) { LIBCRYPTO(PEM_write_bio_X509)(out, certificate); }),
                  .key = pem_of(key.get())};
}

}  // namespace

Identity make_authority(std::string_view name) {
  Result<Identity> authority = certify(
      {.name = std::string(name)}, 3650,
      {{NID_basic_constraints, "critical,CA:TRUE"}, {NID_key_usage, "critical,keyCertSign,digitalSignature"}}, {});
  if (!authority) std::abort();  // Out of memory or of randomness.
  return *std::move(authority);
}

Result<Identity> issue(const Identity& authority, const Subject& subject) {
  if (!key_matches(authority))
    return fail("the certificate authority's certificate and key are invalid or do not match");

  std::vector<Extension> extensions{
      {NID_basic_constraints, "critical,CA:FALSE"},
      {NID_key_usage, "critical,digitalSignature"},
      {NID_ext_key_usage, subject.hosts.empty() ? "clientAuth" : "clientAuth,serverAuth"}};
  std::vector<std::string> names;
  names.reserve(subject.hosts.size());
  for (const std::string& host : subject.hosts) names.push_back((core::parse_ipv4(host) ? "IP:" : "DNS:") + host);
  if (!names.empty()) extensions.push_back({NID_subject_alt_name, core::join(names, ",")});
  return certify(subject, 365, std::move(extensions),
                 {read_certificate(authority.certificate).get(), read_key(authority.key).get()});
}

Result<Request> make_request(const Subject& subject) {
  const OwnedKey key(new_key());
  const Owned<X509_REQ> request(LIBCRYPTO(X509_REQ_new)());
  if (!key || !request || !set_name(LIBCRYPTO(X509_REQ_get_subject_name)(request.get()), subject) ||
      LIBCRYPTO(X509_REQ_set_pubkey)(request.get(), key.get()) != 1 ||
      LIBCRYPTO(X509_REQ_sign)(request.get(), key.get(), LIBCRYPTO(EVP_sha256)()) == 0) {
    return fail(fmt::format("cannot make a certificate request for '{}'", subject.name));
  }
  return Request{written_by([&](BIO* out) { LIBCRYPTO(PEM_write_bio_X509_REQ)(out, request.get()); }),
                 pem_of(key.get())};
}

bool key_matches(const Identity& identity) {
  const OwnedCertificate certificate = read_certificate(identity.certificate);
  const OwnedKey key = read_key(identity.key);
  return certificate && key && LIBCRYPTO(X509_check_private_key)(certificate.get(), key.get()) == 1;
}

Result<core::Time> expiry(const std::string& certificate) {
  const OwnedCertificate parsed = read_certificate(certificate);
  std::tm end{};
  if (!parsed || LIBCRYPTO(ASN1_TIME_to_tm)(LIBCRYPTO(X509_get0_notAfter)(parsed.get()), &end) != 1)
    return fail("not a certificate");
  return core::Time(std::chrono::seconds(::timegm(&end)));
}

Result<std::string> key_hash(const std::string& certificate) {
  const OwnedCertificate parsed = read_certificate(certificate);
  if (!parsed) return fail("not a certificate");
  return hex(sha256(written_by(
      [&](BIO* out) { LIBCRYPTO(i2d_X509_PUBKEY_bio)(out, LIBCRYPTO(X509_get_X509_PUBKEY)(parsed.get())); })));
}

}  // namespace azkctl::pki
