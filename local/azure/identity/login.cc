#include "local/azure/identity/login.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/certificate.h"
#include "base/pki/digest.h"
#include "base/pki/web_token.h"
#include "local/azure/identity/directory.h"
#include "local/azure/identity/federation.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

constexpr auto signing_key = "/tenant/signing";      // In the store, so that tokens outlive a restart.
constexpr auto published_key = "/tenant/published";  // For tokens that others must be able to check.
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

std::string signed_token(const Subscription& subscription, std::string_view content) {
  const std::string key = core::text_at(*subscription.store.find(signing_key), "/key");
  return fmt::format("{}.{}", content, pki::base64_url(pki::sha256(key + pki::sha256(key + std::string(content)))));
}

Admission check_assertion(const Subscription& subscription, const Fields& form) {
  const std::string assertion = http::header(form, "client_assertion");
  const Json header = pki::token_header(assertion);
  const Json claims = pki::token_claims(assertion);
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
  const std::string client = http::header(form, "client_id");
  if (by_certificate && (core::text_at(claims, "/sub") != client || core::text_at(claims, "/iss") != client)) {
    return deny(401, "invalid_client", 700021, "The client assertion is about another application.");
  }
  return {};
}

// Null unless it is a managed identity's.
core::Document identity_with(const Store& store, const std::string& client) {
  for (const core::Document& identity : store.below(all_subscriptions, identity_type)) {
    if (core::text_at(*identity, "/properties/clientId") == client) return identity;
  }
  return {};
}

// From outside Azure, only a federated credential signs a managed identity in.
Admission admit_identity(const Subscription& subscription, const Json& identity, const Fields& form) {
  TRY(check_assertion(subscription, form));
  if (trusts(subscription.store, identity, pki::token_claims(http::header(form, "client_assertion")))) return {};
  return deny(400, "invalid_request", 70021, "No federated credential matches the assertion's issuer and subject.");
}

bool is_for_kubernetes(const Fields& form) {
  return http::header(form, "scope") == fmt::format("{}/.default", aks_server_id);
}

// Empty unless the scope is all of Resource Manager or of Blob storage.
std::string audience_of(const Subscription& subscription, const Fields& form) {
  const std::string scope = http::header(form, "scope");
  for (std::string audience : {subscription.options.url, std::string(storage_audience)}) {
    if (scope == audience + "/.default" || scope == audience + "//.default") return audience;
  }
  return {};
}

core::Secret published_key_of(Subscription& subscription) {
  if (!subscription.store.contains(published_key))
    subscription.store.put(published_key, {{"key", pki::make_authority("login").key.reveal()}});
  return core::Secret(core::text_at(*subscription.store.find(published_key), "/key"));
}

std::string token_for(Subscription& subscription, const Fields& form, std::int64_t lifetime) {
  const std::string client = core::lower(http::header(form, "client_id"));
  const Application* application = find_application(&Application::client, client);
  const std::string principal =
      application != nullptr ? std::string(application->principal)
                             : core::text_at(*identity_with(subscription.store, client), "/properties/principalId");
  Json claims = {{"aud", audience_of(subscription, form)},
                 {"tid", tenant_id},
                 {"appid", client},
                 {"oid", principal},
                 {"iat", now_seconds(subscription)},
                 {"exp", now_seconds(subscription) + lifetime},
                 {"uti", pki::random_uuid()}};
  if (is_for_kubernetes(form)) {
    claims.update({{"aud", aks_server_id}, {"iss", token_issuer(subscription.options.url)}, {"sub", principal}});
    if (application != nullptr && application->is_in_group) claims["groups"] = Json::array({admin_group_id});
    return pki::sign_token(claims, published_key_of(subscription)).value_or("");
  }
  if (!subscription.store.contains(signing_key))
    subscription.store.put(signing_key, {{"key", pki::hex(pki::random_bytes(32))}});
  return signed_token(subscription,
                      pki::base64_url(R"({"typ":"JWT","alg":"local"})") + "." + pki::base64_url(core::dump(claims)));
}

Admission admit(const Subscription& subscription, std::string_view tenant, const Fields& form) {
  const auto field = [&](std::string_view name) { return http::header(form, name); };
  if (!core::equals_ignoring_case(tenant, tenant_id)) {
    return deny(400, "invalid_request", 90002, fmt::format("There is no tenant '{}'.", tenant));
  }
  if (field("grant_type") != "client_credentials") {
    return deny(400, "unsupported_grant_type", 70003, "The only grant type here is client_credentials.");
  }
  const std::string client = core::lower(field("client_id"));
  const bool is_application = find_application(&Application::client, client) != nullptr;
  const core::Document identity = is_application ? core::Document() : identity_with(subscription.store, client);
  if (!is_application && identity->is_null()) {
    return deny(400, "unauthorized_client", 700016, fmt::format("There is no application '{}'.", field("client_id")));
  }
  if (audience_of(subscription, form).empty() && !is_for_kubernetes(form)) {
    return deny(400, "invalid_resource", 500011, fmt::format("The tenant has no resource for '{}'.", field("scope")));
  }
  if (!is_application) return admit_identity(subscription, *identity, form);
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
  const auto fault = trigger_fault(subscription.options.faults, Fault::Kind::Token, "POST", "");
  const std::int64_t lifetime = fault ? fault->lifetime : usual_lifetime;
  return {.body = Json{{"token_type", "Bearer"},
                       {"expires_in", lifetime},
                       {"ext_expires_in", lifetime},
                       {"access_token", token_for(subscription, form, lifetime)}}};
}

Reply issue_machine_token(Subscription& subscription, const Machine& machine, const http::Request& request) {
  const auto refusal = [](const char* error, const char* text) {
    return Reply{400, Json{{"error", error}, {"error_description", text}}};
  };
  const Fields query = parse_fields(std::string_view(request.url).substr(request.url.find('?') + 1));
  if (http::header(request.headers, "Metadata") != "true" || !query.contains("api-version"))
    return refusal("invalid_request", "The header Metadata: true and an api-version are required.");
  for (const std::string& id : machine.identities) {
    const std::string client = core::text_at(*subscription.store.find(id), "/properties/clientId");
    if (client.empty() || (!core::equals_ignoring_case(http::header(query, "msi_res_id"), id) &&
                           http::header(query, "client_id") != client))
      continue;
    const Fields form{{"client_id", client}, {"scope", http::header(query, "resource") + "/.default"}};
    if (audience_of(subscription, form).empty()) return refusal("invalid_resource", "The tenant has no such resource.");
    return {.body = Json{{"token_type", "Bearer"},
                         {"client_id", client},
                         {"resource", http::header(query, "resource")},
                         {"expires_in", std::to_string(usual_lifetime)},
                         {"access_token", token_for(subscription, form, usual_lifetime)}}};
  }
  return refusal("invalid_request", "Identity not found");
}

Reply serve_federation(Subscription& subscription, std::string_view method, std::string_view path, const Fields& form) {
  if (method == "POST" && path == "/adfs/oauth2/token") return issue_token(subscription, tenant_id, form);
  if (method != "GET" || path != "/adfs/.well-known/openid-configuration") return {.status = 404};
  const std::string issuer = subscription.options.url + "/adfs";
  return {.body = Json{{"issuer", issuer},
                       {"authorization_endpoint", issuer + "/oauth2/authorize"},
                       {"token_endpoint", issuer + "/oauth2/token"}}};
}

std::string token_issuer(const std::string& url) { return fmt::format("{}/{}/v2.0", url, tenant_id); }

Reply describe_issuer(Subscription& subscription, std::string_view path) {
  const std::string issuer = token_issuer(subscription.options.url);
  const std::string url = subscription.options.url + std::string(path);
  if (url == issuer + "/keys")
    return {.body = Json{{"keys", Json::array({pki::web_key(published_key_of(subscription)).value_or(nullptr)})}}};
  if (url != issuer + "/.well-known/openid-configuration") return {.status = 404};
  return {.body = Json{{"issuer", issuer},
                       {"jwks_uri", issuer + "/keys"},
                       {"id_token_signing_alg_values_supported", Json::array({"ES256"})}}};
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

Answer<std::string> check_token(const Subscription& subscription, std::string_view authorization,
                                std::string_view audience) {
  constexpr std::string_view scheme = "Bearer ";
  if (!core::equals_ignoring_case(authorization.substr(0, scheme.size()), scheme)) {
    return refuse_at_gateway(401, "AuthenticationFailed",
                             "The request has no Authorization header with a bearer token.");
  }
  const std::string_view token = authorization.substr(scheme.size());
  if (!subscription.store.contains(signing_key) ||
      token != signed_token(subscription, token.substr(0, token.rfind('.')))) {
    return refuse_at_gateway(401, "InvalidAuthenticationToken", "The access token is not from this tenant.");
  }
  const Json claims = pki::token_claims(token);
  if (core::integer_at(claims, "/exp") <= now_seconds(subscription)) {
    return refuse_at_gateway(401, "ExpiredAuthenticationToken", "The access token has expired.");
  }
  if (core::text_at(claims, "/aud") != audience)
    return refuse_at_gateway(401, "InvalidAuthenticationTokenAudience", "The access token is for another service.");
  return core::text_at(claims, "/oid");
}

}  // namespace azkctl::local::azure
