// Ways to sign in to Azure. The caller picks exactly one: a chain of attempts would stall on the metadata address.
#pragma once

#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <variant>

#include "base/core/clock.h"
#include "base/core/secret.h"
#include "base/http/transport.h"
#include "clients/arm/cloud.h"

namespace azkctl::arm {

struct Application {
  std::string tenant;
  std::string client;
};

struct SecretLogin {
  Application application;
  core::Secret secret;
};

struct CertificateLogin {
  Application application;
  std::filesystem::path pem_file;  // The certificate and its RSA key.
};

struct WorkloadLogin {
  Application application;
  std::filesystem::path token_file;  // Read anew for each token, as it is rotated.
};

struct CliLogin {
  std::string tenant;  // Empty: the CLI's current one.
};

struct ManagedIdentityLogin {
  std::string client;  // Empty: the system-assigned identity.
};

// A CI job's own identity. Its assertions expire within minutes, so each token takes a fresh one.
struct PipelineLogin {
  Application application;
  std::function<Result<core::Secret>(const Cloud&, const std::stop_token&)> fetch_assertion;
};

using Login = std::variant<SecretLogin, CertificateLogin, WorkloadLogin, CliLogin, ManagedIdentityLogin, PipelineLogin>;

inline constexpr auto how_to_sign_in =
    "run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; "
    "to try azkctl without Azure, see `azkctl local --help`";

struct Token {
  core::Secret text;
  core::Duration lifetime{};
};

// The application of every AKS API server, in every cloud: azure.github.io/kubelogin/concepts/aks.html.
inline constexpr std::string_view aks_audience = "6dae42f8-4368-4678-94ff-3960e28e3630";

// One attempt, with no cache. A transient failure has the code `unreachable`.
Result<Token> sign_in(const Login& login, const Cloud& cloud, http::Transport& transport, const std::stop_token& stop,
                      std::string_view audience = {});  // Empty: Resource Manager.

}  // namespace azkctl::arm
