#include "cli/provisioner.h"

#include <fmt/format.h>

#include "cli/pipeline_login.h"
#include "core/text_file.h"
#include "hcl/syntax.h"
#include "lifecycle/adoption.h"
#include "lifecycle/provisioner.h"
#include "lifecycle/provisioner_workspace.h"

namespace azkctl::cli {
namespace {

// The azurerm provider's names for the same things.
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
                "put it on PATH; nothing was changed");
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

void learn_literals(const hcl::Expression& expression, secrets::Redactor& redactor) {
  if (expression.form == hcl::Form::Literal) redactor.learn(expression.value.text);
  for (const hcl::Expression& part : expression.parts) learn_literals(part, redactor);
}

// The program quotes values in its errors, unless they are marked as sensitive.
void learn_terraform_secrets(const process::Program& program, const std::filesystem::path& folder,
                             secrets::Redactor& redactor) {
  for (const std::string_view setting : program.environment) {
    const std::string_view name = setting.substr(0, setting.find('='));
    if (name.starts_with("TF_VAR_") || secrets::is_secret_name(name))
      redactor.learn(setting.substr(std::min(name.size() + 1, setting.size())));
  }
  for (const std::filesystem::path& path : lifecycle::folder_entries(folder)) {
    if (path.extension() != ".tfvars") continue;
    const hcl::Block file = hcl::parse_file(core::read_text(path).value_or(""), path).value_or(hcl::Block());
    for (const hcl::Attribute& attribute : file.attributes) learn_literals(attribute.expression, redactor);
  }
}

}  // namespace

Result<> add_provisioners(const Context& context, Prepared& prepared) {
  if (prepared.job.plan.has(engine::Action::Refuse) || lifecycle::only_adopts(prepared.job)) return {};
  for (const lifecycle::Target& target : prepared.targets) {
    if (lifecycle::provisioner_folder(target.cluster).empty()) continue;
    const process::Program program = TRY(find_terraform(context, target.subscription));
    learn_terraform_secrets(program, lifecycle::provisioner_folder(target.cluster), context.console.redactor());
    TRY(lifecycle::add_provisioner(prepared.job, prepared.azure->session(), target, program));
  }
  return {};
}

}  // namespace azkctl::cli
