#include "local/azure/login.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "pki/digest.h"

namespace azkctl::local::azure {
namespace {

constexpr auto signing_key = "/tenant/signing";  // In the store, so that tokens outlive a restart.
constexpr std::int64_t usual_lifetime = 3599;

// https://learn.microsoft.com/entra/identity-platform/reference-error-codes
struct LoginError {
  int status;
  std::string_view error;
  int code;
  std::string text;
};
using Admission = std::expected<void, LoginError>;

std::unexpected<LoginError> deny(int status, std::string_view error, int code, std::string text) {
  return std::unexpected(LoginError{status, error, code, std::move(text)});
}

std::int64_t now_seconds(const Subscription& subscription) {
  return std::chrono::floor<std::chrono::seconds>(subscription.now).time_since_epoch().count();
}

std::string base64_url(std::string_view bytes) {
  std::string text = pki::base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

// Part 0 of a JSON web token is its header and part 1 its claims. Null if it is no such token.
Json token_part(std::string_view token, std::size_t index) {
  const std::vector<std::string_view> parts = core::split(token, '.');
  if (parts.size() != 3 || parts[2].empty()) return nullptr;
  std::string text(parts[index]);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.resize((text.size() + 3) / 4 * 4, '=');
  return core::parse_json(pki::from_base64(text).value_or("")).value_or(nullptr);
}

std::string signed_token(const Subscription& subscription, std::string_view content) {
  const std::string key = core::text_at(*subscription.store.find(signing_key), "/key");
  return fmt::format("{}.{}", content, base64_url(pki::sha256(key + pki::sha256(key + std::string(content)))));
}

Admission check_assertion(const Subscription& subscription, const Fields& form) {
  const std::string assertion = http::header(form, "client_assertion");
  const Json header = token_part(assertion, 0);
  const Json claims = token_part(assertion, 1);
  if (http::header(form, "client_assertion_type") != "urn:ietf:params:oauth:client-assertion-type:jwt-bearer" ||
      !header.is_object() || !claims.is_object()) {
    return deny(401, "invalid_client", 50027, "The client assertion is no JSON web token.");
  }
  if (core::integer_at(claims, "/exp") <= now_seconds(subscription)) {
    return deny(401, "invalid_client", 700024, "The client assertion has expired.");
  }
  // A certificate's assertion names its thumbprint and is for this endpoint. Another issuer's is for the exchange.
  const bool by_certificate = header.contains("x5t") || header.contains("x5t#S256");
  const std::string audience = by_certificate
                                   ? fmt::format("{}/{}/oauth2/v2.0/token", subscription.options.url, tenant_id)
                                   : "api://AzureADTokenExchange";
  if (core::text_at(claims, "/aud") != audience && core::text_at(claims, "/aud/0") != audience) {
    return deny(401, "invalid_client", 700212, fmt::format("The client assertion's audience is not {}.", audience));
  }
  if (by_certificate && (core::text_at(claims, "/sub") != client_id || core::text_at(claims, "/iss") != client_id)) {
    return deny(401, "invalid_client", 700021, "The client assertion is about another application.");
  }
  return {};
}

Admission admit(const Subscription& subscription, std::string_view tenant, const Fields& form) {
  const auto field = [&](std::string_view name) { return http::header(form, name); };
  if (!core::equals_ignoring_case(tenant, tenant_id)) {
    return deny(400, "invalid_request", 90002, fmt::format("There is no tenant '{}'.", tenant));
  }
  if (field("grant_type") != "client_credentials") {
    return deny(400, "unsupported_grant_type", 70003, "The only grant type here is client_credentials.");
  }
  if (!core::equals_ignoring_case(field("client_id"), client_id)) {
    return deny(400, "unauthorized_client", 700016, fmt::format("There is no application '{}'.", field("client_id")));
  }
  if (const std::string& url = subscription.options.url;
      field("scope") != url + "/.default" && field("scope") != url + "//.default") {
    return deny(400, "invalid_resource", 500011, fmt::format("The tenant has no resource for '{}'.", field("scope")));
  }
  if (form.contains("client_assertion")) return check_assertion(subscription, form);
  if (!form.contains("client_secret"))
    return deny(401, "invalid_client", 7000216, "A secret or an assertion is required.");
  if (field("client_secret") != client_secret)
    return deny(401, "invalid_client", 7000215, "The client secret is wrong.");
  return {};
}

}  // namespace

Reply issue_token(Subscription& subscription, std::string_view tenant, const Fields& form) {
  if (const Admission admitted = admit(subscription, tenant, form); !admitted) {
    const auto& [status, error, code, text] = admitted.error();
    const std::string trace = pki::random_uuid();
    return {.status = status,
            .body = Json{{"error", error},
                         {"error_description", fmt::format("AADSTS{}: {} Trace ID: {}", code, text, trace)},
                         {"error_codes", Json::array({code})},
                         {"timestamp", timestamp(subscription.now)},
                         {"trace_id", trace}}};
  }
  if (!subscription.store.contains(signing_key)) {
    subscription.store.put(signing_key, {{"key", pki::hex(pki::random_bytes(32))}});
  }
  const auto fault = strike(subscription.options.faults, Fault::Kind::Token, "POST", "");
  const std::int64_t lifetime = fault ? fault->lifetime : usual_lifetime;
  const Json claims = {{"aud", subscription.options.url},
                       {"tid", tenant_id},
                       {"appid", client_id},
                       {"oid", principal_id},
                       {"iat", now_seconds(subscription)},
                       {"exp", now_seconds(subscription) + lifetime},
                       {"uti", pki::random_uuid()}};
  const std::string content = base64_url(R"({"typ":"JWT","alg":"local"})") + "." + base64_url(core::dump(claims));
  return {.body = Json{{"token_type", "Bearer"},
                       {"expires_in", lifetime},
                       {"ext_expires_in", lifetime},
                       {"access_token", signed_token(subscription, content)}}};
}

Reply serve_federation(Subscription& subscription, std::string_view method, std::string_view path, const Fields& form) {
  if (method == "POST" && path == "/adfs/oauth2/token") return issue_token(subscription, tenant_id, form);
  if (method != "GET" || path != "/adfs/.well-known/openid-configuration") return {.status = 404};
  const std::string issuer = subscription.options.url + "/adfs";
  return {.body = Json{{"issuer", issuer},
                       {"authorization_endpoint", issuer + "/oauth2/authorize"},
                       {"token_endpoint", issuer + "/oauth2/token"}}};
}

Reply describe_endpoints(const Subscription& subscription) {
  const std::string& url = subscription.options.url;
  return {.body = Json{{"name", "LocalCloud"},
                       {"resourceManager", url},
                       {"microsoftGraphResourceId", url},
                       {"suffixes", {{"keyVaultDns", "vault.invalid"}, {"storage", "storage.invalid"}}},
                       {"authentication",
                        {{"loginEndpoint", url},
                         {"audiences", Json::array({url})},
                         {"tenant", "common"},
                         {"identityProvider", "AAD"}}}}};
}

Answer<> check_token(const Subscription& subscription, std::string_view authorization) {
  constexpr std::string_view scheme = "Bearer ";
  if (!core::equals_ignoring_case(authorization.substr(0, scheme.size()), scheme)) {
    return turn_away(401, "AuthenticationFailed", "The request has no Authorization header with a bearer token.");
  }
  const std::string_view token = authorization.substr(scheme.size());
  if (!subscription.store.contains(signing_key) ||
      token != signed_token(subscription, token.substr(0, token.rfind('.')))) {
    return turn_away(401, "InvalidAuthenticationToken", "The access token is not from this tenant.");
  }
  if (core::integer_at(token_part(token, 1), "/exp") <= now_seconds(subscription)) {
    return turn_away(401, "ExpiredAuthenticationToken", "The access token has expired.");
  }
  return {};
}

}  // namespace azkctl::local::azure
