#include "clients/arm/failure.h"

#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::arm {
namespace {

void read_cause(const Json& body, Failure& failure) {
  const Json& error = core::at(body, "/error").is_object() ? core::at(body, "/error") : body;
  const std::string code = core::text_at(error, "/code");
  const std::string message = core::text_at(error, "/message");
  // AKS repeats its error as an "Unspecified" detail in gRPC's words.
  if (code == "Unspecified" && !failure.message.empty()) return;
  if (!code.empty()) failure.codes.push_back(code);
  if (const std::string subcode = core::text_at(error, "/subcode"); !subcode.empty()) {
    failure.codes.insert(failure.codes.begin(), subcode);
  }

  // A deployment, and Compute when it throttles, put JSON into a message.
  const Json nested = message.starts_with('{') ? core::parse_json(message).value_or(nullptr) : Json();
  if (nested.is_object()) {
    read_cause(nested, failure);
  } else if (!message.empty()) {
    failure.message = message;
  }
  if (const Json& detail = core::at(error, "/details/0"); detail.is_object()) read_cause(detail, failure);
}

bool has_any(const Failure& failure, std::initializer_list<std::string_view> codes) {
  return std::ranges::any_of(codes, [&](std::string_view code) { return failure.has(code); });
}

// AKS says OperationNotAllowed both for "another operation is in progress" and for what will never be allowed, and
// Compute for exceeded quota. Only the words differ: github.com/cilium/cilium/issues/25944.
bool is_busy(const Failure& failure) {
  const auto says = [&](std::string_view words) { return core::contains_ignoring_case(failure.message, words); };
  return has_any(failure,
                 {"AnotherOperationInProgress", "RetryableError", "ReferencedResourceNotProvisioned",
                  "NicReservedForAnotherVm", "ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity"}) ||
         (has_any(failure, {"OperationNotAllowed", "Conflict"}) && (says("in progress") || says("in-progress")));
}

// Azure lets a person read without a second factor, and asks for one at the first write:
// learn.microsoft.com/entra/identity-platform/claims-challenge.
std::string claims_in(const std::string& challenge) {
  constexpr std::string_view key = " claims=\"";
  const std::size_t start = challenge.find(key);
  if (start == std::string::npos || !challenge.contains("insufficient_claims")) return {};
  const std::string rest = challenge.substr(start + key.size());
  const std::string claims = rest.substr(0, rest.find('"'));
  const auto is_base64 = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+' || c == '/' || c == '='; };
  return std::ranges::all_of(claims, is_base64) ? claims : "";
}

std::string help_for(const Failure& failure) {
  if (!failure.claims.empty())
    return "Azure asks for a stronger sign-in: run `az logout`, then `az login --claims-challenge " + failure.claims +
           "`";
  if (failure.has("InvalidAuthenticationTokenTenant"))
    return "the subscription is in another tenant than the login; set AZURE_TENANT_ID to the tenant that Azure names";
  if (failure.has("AuthorizationFailed") && core::contains_ignoring_case(failure.message, "roleAssignments/write"))
    return "ask for Role Based Access Control Administrator on that scope, or set manageRoles: false to have the roles "
           "printed";
  if (has_any(failure, {"AuthorizationFailed", "LinkedAuthorizationFailed"}))
    return "the signed-in identity lacks this right; docs/reference/login.md lists the roles that azkctl needs";
  if (failure.has("MissingSubscriptionRegistration"))
    return "register the provider once: az provider register --namespace NAME";
  if (failure.has("SubscriptionNotFound")) return "check spec.subscription and AZURE_SUBSCRIPTION_ID";
  return {};
}

}  // namespace

bool Failure::has(std::string_view code) const {
  return std::ranges::any_of(codes, [&](std::string_view each) { return core::equals_ignoring_case(each, code); });
}

Failure failure_of(const http::Response& response) {
  Failure failure{.status = response.status,
                  .request_id = http::header(response.headers, "x-ms-request-id"),
                  .retry_after = retry_after(response),
                  .claims = claims_in(http::header(response.headers, "WWW-Authenticate"))};
  if (failure.request_id.empty()) failure.request_id = http::header(response.headers, "x-ms-correlation-request-id");
  read_cause(core::parse_json(response.body).value_or(nullptr), failure);
  return failure;
}

std::optional<core::Duration> retry_after(const http::Response& response) {
  constexpr std::int64_t longest = 600;  // The most that ARM's contract allows.
  const auto seconds = core::parse_integer(core::trim(http::header(response.headers, "Retry-After")));
  if (!seconds || *seconds < 0) return std::nullopt;
  return std::chrono::seconds(std::min(*seconds, longest));
}

Remedy remedy_for(const Failure& failure) {
  if (failure.status == 412 || failure.has("EtagMismatch")) return Remedy::Reread;
  if (failure.status == 401) return Remedy::RenewToken;
  // AKS tries the roles of the cluster's identity at once, and new role assignments take minutes to replicate.
  if (has_any(failure, {"PrincipalNotFound", "CustomKubeletIdentityMissingPermissionError",
                        "ResourceMissingPermissionError", "AzureKeyVaultKmsValidateIdentityPermissionCustomerError"}))
    return Remedy::Replicate;
  if (failure.status == 429 || is_busy(failure)) return Remedy::Wait;
  // Compute and AKS say so of an identity that was made a moment before, and of one that does not exist.
  if (failure.has("FailedIdentityOperation")) return Remedy::Retry;
  if (failure.status == 408 || (failure.status >= 500 && failure.status != 501)) return Remedy::Retry;
  return failure.retry_after && failure.status >= 400 ? Remedy::Retry : Remedy::GiveUp;
}

Error error_of(const Failure& failure, const std::string& operation) {
  const std::string code = failure.codes.empty() ? "" : failure.codes.back();
  std::vector<std::string> references;
  if (failure.status >= 300) references.push_back(fmt::format("HTTP {}", failure.status));
  if (!failure.request_id.empty()) references.push_back("request id " + failure.request_id);

  std::string message = fmt::format("{}: {}{}{}", operation, code, code.empty() ? "" : ": ",
                                    failure.message.empty() ? "Azure gave no reason" : failure.message);
  if (!references.empty()) message += fmt::format(" ({})", core::join(references, ", "));
  return {.message = core::printable(message),
          .help = help_for(failure),
          .code = remedy_for(failure) == Remedy::Reread ? changed_meanwhile : code,
          .status = failure.status};
}

// learn.microsoft.com/troubleshoot/azure/virtual-machines/windows/allocation-failure, and
// learn.microsoft.com/azure/azure-resource-manager/troubleshooting/error-resource-quota.
Shortage shortage_in(const Error& error) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> codes) {
    return has_any({.codes = {error.code}}, codes);
  };
  if (is_one_of({"AllocationFailed", "ZonalAllocationFailed", "OverconstrainedAllocationRequest",
                 "OverconstrainedZonalAllocationRequest", "SkuNotAvailable"}))
    return Shortage::Capacity;
  const bool is_quota =
      is_one_of({"ErrCode_InsufficientVCPUQuota", "InsufficientVCPUQuota"}) ||
      (is_one_of({"OperationNotAllowed", "QuotaExceeded"}) && core::contains_ignoring_case(error.message, "quota"));
  return is_quota ? Shortage::Quota : Shortage::None;
}

}  // namespace azkctl::arm
