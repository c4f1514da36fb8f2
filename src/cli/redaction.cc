#include "cli/redaction.h"

#include <nlohmann/json.hpp>

#include "base/core/text_file.h"
#include "base/pki/digest.h"
#include "terraform/hcl/syntax.h"
#include "terraform/provisioner/workspace.h"

namespace azkctl::cli {
namespace {

void learn_literals(const hcl::Expression& expression, secrets::Redactor& redactor) {
  if (expression.form == hcl::Form::Literal) redactor.learn(expression.value.text);
  for (const hcl::Expression& part : expression.parts) learn_literals(part, redactor);
}

}  // namespace

void learn_secrets(const config::File& file, secrets::Redactor& redactor) {
  redactor.allow(file.open_text);
  for (const core::Secret& secret : file.secrets) redactor.learn(secret.reveal());
}

// A chart or a webhook may quote what a manifest has put into the cluster, and a log may quote one of the user's files.
void learn_secrets(const incluster::LocalFiles& files, secrets::Redactor& redactor) {
  for (const auto& [registry, password] : files.user_files.registry_passwords) redactor.learn(password.reveal());
  for (const auto& [name, content] : files.user_files.for_control_plane) redactor.learn(content.reveal());
  for (const kube::Manifest& manifest : files.manifests) {
    redactor.allow(format_as(manifest.name));
    if (manifest.name.kind == "CustomResourceDefinition") continue;
    redactor.learn(*manifest.object, secrets::detected_in(*manifest.object));
    if (manifest.name.kind != "Secret") continue;
    for (const Json& text : core::at(*manifest.object, "/stringData")) redactor.learn(core::text_at(text, ""));
    for (const Json& text : core::at(*manifest.object, "/data"))
      redactor.learn(pki::from_base64(core::text_at(text, "")).value_or(core::text_at(text, "")));
  }
}

// Redacting the output is not enough: some formats cut long lines, and the redactor cannot recognise part of a secret.
Result<> redact_and_seal(Job& job, const secrets::Redactor& redactor) {
  using enum secrets::Words;
  for (engine::Step& step : job.steps) {
    const bool quotes_a_server = step.action == engine::Action::Refuse || step.action == engine::Action::Unknown;
    step.reason = redactor(step.reason, quotes_a_server ? Others : Own);
    for (engine::FieldChange& change : step.fields) {
      for (core::Document* value : {&change.from, &change.to, &change.cause.value})
        *value = redactor.within(**value, Own);
    }
  }
  return job.seal();
}

// Terraform quotes values in its errors, unless they are marked as sensitive.
void learn_terraform_secrets(const process::Program& program, const std::filesystem::path& folder,
                             secrets::Redactor& redactor) {
  for (const std::string_view setting : program.environment) {
    const std::string_view name = setting.substr(0, setting.find('='));
    if (name.starts_with("TF_VAR_") || secrets::is_secret_name(name))
      redactor.learn(setting.substr(std::min(name.size() + 1, setting.size())));
  }
  for (const std::filesystem::path& path : provisioner::folder_entries(folder)) {
    if (path.extension() != ".tfvars") continue;
    const hcl::Block file = hcl::parse_file(core::read_text(path).value_or(""), path).value_or(hcl::Block());
    for (const hcl::Attribute& attribute : file.attributes) learn_literals(attribute.expression, redactor);
  }
}

}  // namespace azkctl::cli
