// `azkctl token` as the login plugin of a kubeconfig.

#include <nlohmann/json.hpp>
#include <unistd.h>

#include "cli/azure.h"

namespace azkctl::cli {
namespace {

// The bare name outlives an upgrade, and serves on another machine.
std::string own_command() {
  const auto found = process::find_program("azkctl", process::search_folders(variable("PATH")));
  std::error_code ignored;
  return found && std::filesystem::equivalent(*found, process::own_path(), ignored) ? "azkctl"
                                                                                    : process::own_path().string();
}

// kubernetes.io/docs/reference/config-api/client-authentication.v1.
Result<Exit> run_token(Context& context) {
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  const core::Time asked = azure->session().clock.now();
  const arm::Token token = TRY(azure->session().entra.token());
  const Json credential{
      {"apiVersion", "client.authentication.k8s.io/v1"},
      {"kind", "ExecCredential"},
      {"status", {{"token", token.text.reveal()}, {"expirationTimestamp", core::timestamp(asked + token.lifetime)}}}};
  context.console.result_unredacted(core::dump(credential, 2) + "\n");
  return Exit::Done;
}

}  // namespace

EntraLogin token_plugin(const Context& context, const process::Program& helm) {
  const std::string cloud = context.cloud.empty() ? variable("AZKCTL_CLOUD") : context.cloud;
  EntraLogin login{.plugin = {own_command(), "token", "--cloud", cloud.empty() ? "AzureCloud" : cloud}};
  if (!context.login.empty()) login.plugin.insert(login.plugin.end(), {"--login", context.login});
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (!std::ranges::contains(helm.environment, setting) && !setting.starts_with("HELM_") &&
        !setting.starts_with("KUBECONFIG="))
      login.environment.emplace_back(setting);
  }
  return login;
}

Command token_command() {
  return {.name = "token",
          .summary = "Print a token for a cluster that uses Microsoft Entra ID. Its kubeconfig runs this",
          .examples = "azkctl token | jq -r .status.expirationTimestamp",
          .connects = true,
          .formats = {},
          .run = run_token};
}

}  // namespace azkctl::cli
