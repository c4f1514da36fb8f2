#include "planes/machines/join_tokens.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "base/pki/digest.h"

namespace azkctl::planes {
namespace {

constexpr auto system_secrets = "/api/v1/namespaces/kube-system/secrets";

// The 256 values of a byte do not divide evenly among 36 characters, so the last few are passed over.
std::string random_word(std::size_t length) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::string word;
  while (word.size() < length) {
    const auto byte = static_cast<unsigned char>(pki::random_bytes(1)[0]);
    if (byte < 7 * alphabet.size()) word += alphabet[byte % alphabet.size()];
  }
  return word;
}

}  // namespace

Result<std::vector<JoinToken>> list_tokens(const kube::Client& client) {
  const Json secrets = TRY(
      client.list(fmt::format("{}?labelSelector={}&fieldSelector={}", system_secrets, http::escape(marks::pool_label),
                              http::escape("type=bootstrap.kubernetes.io/token"))));
  std::vector<JoinToken> tokens;
  for (const Json& secret : secrets) {
    const auto value = [&](const char* key) {
      return pki::from_base64(core::text_at(secret, core::child_pointer("/data", key))).value_or("");
    };
    tokens.push_back({.id = value("token-id"),
                      .text = core::Secret(value("token-id") + "." + value("token-secret")),
                      .pool = core::text_at(secret, core::child_pointer("/metadata/labels", marks::pool_label)),
                      .expires = core::parse_timestamp(value("expiration")).value_or(core::Time())});
  }
  std::ranges::sort(tokens, std::greater(), &JoinToken::expires);
  return tokens;
}

// kubernetes.io/docs/reference/access-authn-authz/bootstrap-tokens
Result<JoinToken> make_token(const kube::Client& client, const std::string& pool, core::Time expires) {
  const std::string id = random_word(6);
  const std::string secret = random_word(16);
  // The request may arrive twice.
  TRY(client.create_once(system_secrets,
                         {{"apiVersion", "v1"},
                          {"kind", "Secret"},
                          {"type", "bootstrap.kubernetes.io/token"},
                          {"metadata", {{"name", "bootstrap-token-" + id}, {"labels", {{marks::pool_label, pool}}}}},
                          {"stringData",
                           {{"description", fmt::format("Made by azkctl for the pool {}.", pool)},
                            {"token-id", id},
                            {"token-secret", secret},
                            {"expiration", core::timestamp(expires)},
                            {"usage-bootstrap-authentication", "true"},
                            {"usage-bootstrap-signing", "true"},
                            {"auth-extra-groups", "system:bootstrappers:kubeadm:default-node-token"}}}}));
  return JoinToken{id, core::Secret(id + "." + secret), pool, expires};
}

Result<> delete_tokens(const kube::Client& client, const std::string& pool, const std::string& kept) {
  const std::vector<JoinToken> tokens = TRY(list_tokens(client));
  for (const JoinToken& token : tokens) {
    if (token.pool == pool && token.id != kept)
      TRY(client.remove(fmt::format("{}/bootstrap-token-{}", system_secrets, http::escape(token.id))));
  }
  return {};
}

}  // namespace azkctl::planes
