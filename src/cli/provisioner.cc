// Finding tofu or terraform for extras/provisioner, and giving it our cloud and login.

#include "terraform/provisioner/provisioner.h"

#include <fmt/format.h>

#include "cli/azure.h"
#include "cli/environment.h"
#include "cli/pipeline_login.h"
#include "cli/redaction.h"

namespace azkctl::cli {
namespace {

// Our cloud and login, as the variables that the azurerm provider reads.
std::vector<std::string> provider_settings(const Endpoint& endpoint, const arm::Login& login) {
  std::vector<std::string> settings;
  if (endpoint.cloud.resource_manager != arm::public_cloud("AzureCloud")->resource_manager) {
    const std::string& url = endpoint.cloud.resource_manager;
    const std::string host = url.substr(url.find("//") + 2);
    settings = {"ARM_METADATA_HOSTNAME=" + host, "ARM_METADATA_HOST=" + host,
                "SSL_CERT_FILE=" + endpoint.connection.ca_file};
  }
  settings.append_range(pipeline_settings());
  const auto add_application = [&](const arm::Application& application, const std::string& proof) {
    settings.append_range(
        std::array{"ARM_TENANT_ID=" + application.tenant, "ARM_CLIENT_ID=" + application.client, proof});
  };
  // Without it, the provider would ask the Azure CLI for another profile's account.
  if (const std::string profile = variable("AZURE_CONFIG_DIR"); !profile.empty())
    settings.push_back("AZURE_CONFIG_DIR=" + profile);
  if (!variable("ARM_CLIENT_ID").empty()) return settings;  // The user has given it a login of its own.
  if (const auto* secret = std::get_if<arm::SecretLogin>(&login))
    add_application(secret->application, "ARM_CLIENT_SECRET=" + secret->secret.reveal());
  if (const auto* pipeline = std::get_if<arm::PipelineLogin>(&login))
    add_application(pipeline->application, "ARM_USE_OIDC=true");
  if (const auto* workload = std::get_if<arm::WorkloadLogin>(&login)) {
    add_application(workload->application, "ARM_OIDC_TOKEN_FILE_PATH=" + workload->token_file.string());
    settings.emplace_back("ARM_USE_OIDC=true");
  }
  return settings;
}

Result<process::Program> find_terraform(const Context& context, const std::string& subscription) {
  const std::string chosen = variable("AZKCTL_TERRAFORM");
  process::Program program = find_tool(chosen.empty() ? "tofu" : chosen);
  if (program.path.empty() && chosen.empty()) program = find_tool("terraform");
  if (program.path.empty()) {
    return fail(fmt::format("extras/provisioner needs {}, which is not installed",
                            chosen.empty() ? "tofu or terraform" : chosen),
                "install it and put it on PATH; nothing was changed");
  }
  std::vector<std::string> settings =
      provider_settings(TRY(choose_endpoint(context.cloud)), TRY(choose_login(context.login)));
  settings.append_range(std::array<std::string, 2>{"ARM_SUBSCRIPTION_ID=" + subscription, "TF_IN_AUTOMATION=1"});
  for (const std::string& setting : settings)
    std::erase_if(program.environment,
                  [&](const std::string& each) { return each.starts_with(setting.substr(0, setting.find('=') + 1)); });
  program.environment.append_range(settings);
  return program;
}

}  // namespace

Result<process::Program> terraform_for(const Context& context, const Target& target) {
  process::Program program = TRY(find_terraform(context, target.subscription));
  learn_terraform_secrets(program, provisioner::provisioner_folder(target.cluster), context.console.redactor());
  return program;
}

}  // namespace azkctl::cli
