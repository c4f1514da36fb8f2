#include "clients/arm/pipeline.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/json.h"
#include "base/http/url.h"
#include "clients/arm/failure.h"

namespace azkctl::arm {
namespace {

std::string_view exchange_audience(const Cloud& cloud) {
  return cloud.name == "AzureUSGovernment" ? "api://AzureADTokenExchangeUSGov"
         : cloud.name == "AzureChinaCloud" ? "api://AzureADTokenExchangeChina"
                                           : "api://AzureADTokenExchange";
}

// As GitHub's toolkit (packages/core/src/oidc-utils.ts) and Azure's SDKs (AzurePipelinesCredential) send it.
http::Request assertion_request(const Pipeline& pipeline, const Cloud& cloud) {
  http::Request request{
      .url = pipeline.url + (pipeline.url.contains('?') ? "&" : "?"),
      .headers = {{"Authorization", "Bearer " + pipeline.job_token.reveal()}, {"Accept", "application/json"}},
      .timeout = std::chrono::seconds(30)};
  if (pipeline.provider == Provider::GitHubActions) {
    request.url += "audience=" + http::escape(exchange_audience(cloud));
    return request;
  }
  request.method = "POST";
  request.url += "api-version=7.1&serviceConnectionId=" + http::escape(pipeline.service_connection);
  request.headers["Content-Type"] = "application/json";
  request.headers["X-TFS-FedAuthRedirect"] = "Suppress";  // A refusal would otherwise be a sign-in page.
  return request;
}

}  // namespace

Result<core::Secret> fetch_assertion(const Pipeline& pipeline, const Cloud& cloud, http::Transport& transport,
                                     const std::stop_token& stop) {
  const bool is_github = pipeline.provider == Provider::GitHubActions;
  const std::string problem = fmt::format("{} gave no assertion", is_github ? "GitHub Actions" : "Azure Pipelines");
  const Result<http::Response> response = transport.send(assertion_request(pipeline, cloud), stop);
  if (!response) return core::fail_in(problem, response.error());

  const Json body = core::parse_json(response->body).value_or(nullptr);
  const std::string assertion = core::text_at(body, is_github ? "/value" : "/oidcToken");
  if (response->ok() && !assertion.empty()) return core::Secret(assertion);
  const std::string said = core::text_at(body, "/message");
  const std::string message = fmt::format("{}: HTTP {}{}{}", problem, response->status, said.empty() ? "" : ": ", said);
  if (is_transient_status(response->status)) return fail(message, {}, core::codes::unreachable);
  return fail(message, is_github ? "the job needs `permissions: {id-token: write}`"
                                 : "a task of this job must name the service connection, and the step needs "
                                   "`SYSTEM_ACCESSTOKEN: $(System.AccessToken)` in its env");
}

}  // namespace azkctl::arm
