#include "base/pki/certificate.h"

#include <memory>

#include <gtest/gtest.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace azkctl::pki {
namespace {

std::shared_ptr<X509> read_certificate(const std::string& pem) {
  const std::shared_ptr<BIO> buffer(BIO_new_mem_buf(pem.c_str(), -1), BIO_free);
  return {PEM_read_bio_X509(buffer.get(), nullptr, nullptr, nullptr), X509_free};
}

bool may_serve(const Identity& server, const Identity& authority) {
  const std::shared_ptr<X509_STORE> trusted(X509_STORE_new(), X509_STORE_free);
  X509_STORE_add_cert(trusted.get(), read_certificate(authority.certificate).get());
  X509_STORE_set_flags(trusted.get(), X509_V_FLAG_X509_STRICT);
  X509_STORE_set_purpose(trusted.get(), X509_PURPOSE_SSL_SERVER);
  const auto certificate = read_certificate(server.certificate);
  const std::shared_ptr<X509_STORE_CTX> check(X509_STORE_CTX_new(), X509_STORE_CTX_free);
  X509_STORE_CTX_init(check.get(), trusted.get(), certificate.get(), nullptr);
  return X509_verify_cert(check.get()) == 1;
}

TEST(Certificate, AServerIsTrustedByItsOwnAuthorityForItsOwnHosts) {
  const Identity authority = make_authority("ours");
  const Identity server = issue(authority, {.name = "server", .hosts = {"127.0.0.1", "api.invalid"}}).value();
  EXPECT_TRUE(may_serve(server, authority));
  EXPECT_FALSE(may_serve(server, make_authority("ours")));

  const auto certificate = read_certificate(server.certificate);
  EXPECT_EQ(X509_check_ip_asc(certificate.get(), "127.0.0.1", 0), 1);
  EXPECT_EQ(X509_check_host(certificate.get(), "api.invalid", 0, 0, nullptr), 1);
  EXPECT_EQ(X509_check_host(certificate.get(), "other.invalid", 0, 0, nullptr), 0);
}

TEST(Certificate, AClientCannotServe) {
  const Identity authority = make_authority("ours");
  EXPECT_FALSE(may_serve(issue(authority, {.name = "user", .organization = "group"}).value(), authority));
}

TEST(Certificate, AnAuthorityWithAnotherKeyIssuesNothing) {
  EXPECT_FALSE(issue({make_authority("one").certificate, make_authority("other").key}, {.name = "user"}));
}

TEST(Certificate, TellsItsKeyAndItsEnd) {
  const Identity one = make_authority("one");
  const Identity other = make_authority("other");
  EXPECT_TRUE(key_matches(one));
  EXPECT_FALSE(key_matches({one.certificate, other.key}));
  EXPECT_NE(key_hash(one.certificate).value(), key_hash(other.certificate).value());
  EXPECT_FALSE(key_hash("text"));
  const auto left = expiry(issue(one, {.name = "user"}).value().certificate).value() - std::chrono::system_clock::now();
  EXPECT_EQ(std::chrono::round<std::chrono::days>(left).count(), 365);
}

}  // namespace
}  // namespace azkctl::pki
