#include "cli/pipeline_login.h"

#include <fmt/format.h>

#include "base/core/cidr.h"
#include "base/http/url.h"
#include "cli/environment.h"
#include "clients/arm/pipeline.h"

namespace azkctl::cli {
namespace {

constexpr auto github_url = "ACTIONS_ID_TOKEN_REQUEST_URL";
constexpr auto github_token = "ACTIONS_ID_TOKEN_REQUEST_TOKEN";
constexpr auto pipelines_url = "SYSTEM_OIDCREQUESTURI";
constexpr auto pipelines_token = "SYSTEM_ACCESSTOKEN";

// The AzureCLI and AzurePowerShell tasks of Azure Pipelines describe their service connection under the second name.
std::string login_variable(std::string_view suffix) {
  return first_variable({fmt::format("AZURE_{}", suffix).c_str(), fmt::format("AZURESUBSCRIPTION_{}", suffix).c_str()});
}

Result<std::string> required_login_variable(std::string_view suffix) {
  if (std::string value = login_variable(suffix); !value.empty()) return value;
  return fail(fmt::format("the CI job's identity needs AZURE_{}", suffix), "set it in the job's environment");
}

Result<arm::Pipeline> find_pipeline() {
  if (!variable(github_url).empty() && !variable(github_token).empty())
    return arm::Pipeline{arm::Provider::GitHubActions, variable(github_url), core::Secret(variable(github_token))};
  if (variable(pipelines_url).empty()) {
    return fail(fmt::format("no CI provider offers this job an OIDC token: neither {} with its token nor {} is set",
                            github_url, pipelines_url),
                "in GitHub Actions the job needs `permissions: {id-token: write}`, which a fork's pull request lacks");
  }
  if (variable(pipelines_token).empty()) {
    return fail(fmt::format("the CI job's identity needs {}", pipelines_token),
                "put `SYSTEM_ACCESSTOKEN: $(System.AccessToken)` in the step's env");
  }
  return arm::Pipeline{arm::Provider::AzurePipelines, variable(pipelines_url), core::Secret(variable(pipelines_token)),
                       TRY(required_login_variable("SERVICE_CONNECTION_ID"))};
}

bool is_this_machine(const std::string& host) {
  return host == "localhost" || host == "[::1]" || (host.starts_with("127.") && core::parse_ipv4(host));
}

}  // namespace

bool has_pipeline_login() { return find_pipeline() && !login_variable("CLIENT_ID").empty(); }

Result<arm::Login> pipeline_login(http::Connection connection) {
  const arm::Pipeline pipeline = TRY(find_pipeline());
  const bool is_github = pipeline.provider == arm::Provider::GitHubActions;
  const Result<http::Url> url = http::parse_url(pipeline.url);
  if (!url || (url->scheme != "https" && (url->scheme != "http" || !is_this_machine(url->host))))
    return fail(fmt::format("{} must be an https URL", is_github ? github_url : pipelines_url));
  if (core::printable(pipeline.job_token.reveal()) != pipeline.job_token.reveal())
    return fail(
        fmt::format("{} holds a line break or a control character", is_github ? github_token : pipelines_token));
  if (url->scheme == "http") connection.proxy = {};  // The job's token must not leave the machine in the clear.

  const arm::Application application{TRY(required_login_variable("TENANT_ID")),
                                     TRY(required_login_variable("CLIENT_ID"))};
  return arm::PipelineLogin{application, [pipeline, connection](const arm::Cloud& cloud, const std::stop_token& stop) {
                              return arm::fetch_assertion(pipeline, cloud, *http::make_curl_transport(connection),
                                                          stop);
                            }};
}

std::vector<std::string> pipeline_settings() {
  std::vector<std::string> settings;
  for (const char* name : {github_url, github_token, pipelines_url, pipelines_token}) {
    if (!variable(name).empty()) settings.push_back(fmt::format("{}={}", name, variable(name)));
  }
  constexpr auto connection = "ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID";
  if (const std::string id = login_variable("SERVICE_CONNECTION_ID"); !id.empty() && variable(connection).empty())
    settings.push_back(fmt::format("{}={}", connection, id));
  return settings;
}

}  // namespace azkctl::cli
