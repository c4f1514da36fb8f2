#include "convert/import/import.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text_file.h"
#include "cli/azure.h"
#include "cli/catalog_cache.h"
#include "cli/subject.h"
#include "cli/terraform_variables.h"
#include "convert/terraform/shown.h"
#include "ops/adoption.h"
#include "report/diagnostics.h"

namespace azkctl::cli {
namespace {

struct ImportFlags {
  std::string path;
  std::vector<std::string> variable_files;
  std::vector<std::string> settings;
  std::string subscription;
};

// No line of the source is shown, as it may hold a secret.
Result<Exit> print_import(Context& context, const convert::Imported& imported) {
  if (context.wants_json()) {
    context.console.result_json(
        {{"file", imported.text}, {"diagnostics", report::diagnostics_json(report::by_place(imported.findings))}});
  } else {
    context.console.result_unredacted(imported.text);
  }
  context.console.say(report::diagnostics_text(report::by_place(imported.summary()), "", context.console.style()));
  return Exit::Done;
}

Result<Exit> run_import_konvoy(Context& context, std::string path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    path = std::filesystem::path(path) / usual_file;
  const std::string content = TRY(path == "-" ? core::read_standard_input() : core::read_text(path));
  const std::string name = path == "-" ? "<stdin>" : path;
  if (content.empty())
    return fail(name + " is empty",
                "a shell empties the file after > before azkctl reads it, so write the output to another name");
  auto imported = convert::import_konvoy(content, name, open_catalog(context));
  if (imported) return print_import(context, *imported);
  context.console.say(report::diagnostics_text({&imported.error(), 1}, "", context.console.style()));
  if (context.wants_json())
    context.console.result_json({{"diagnostics", report::diagnostics_json({&imported.error(), 1})}});
  return Exit::Failed;
}

Result<Exit> run_import_terraform(Context& context, const ImportFlags& flags) {
  const convert::Variables variables = TRY(terraform_variables(flags.variable_files, flags.settings));
  return print_import(context, TRY(convert::import_terraform(flags.path, variables)));
}

Result<Exit> run_import_saved_aks(Context& context, const engine::State& saved, const std::string& file) {
  convert::Imported all;
  for (const ResourceId& id : saved | std::views::keys) {
    if (!id.is_a(types::managed_cluster)) continue;
    const convert::Imported one = TRY(convert::import_aks(id, true, saved, open_catalog(context)));
    all.text += (all.text.empty() ? "" : "---\n") + one.text;
    all.findings.append_range(one.findings);
  }
  all.drop({file == "-" ? "<stdin>" : file},
           "maintenance windows, logs, extensions and roles are not in the file: `az aks show` does not print them",
           "the live cluster keeps them; `azkctl import aks GROUP/NAME` reads them too");
  return print_import(context, all);
}

Result<Exit> run_import_aks(Context& context, const ImportFlags& flags) {
  if (const auto saved = TRY(saved_aks(flags.path))) return run_import_saved_aks(context, *saved, flags.path);
  const config::Cluster cluster = TRY(named_aks(flags.path, flags.subscription));
  const std::unique_ptr<Azure> azure = TRY(Azure::open(context));
  const std::vector<Target> targets = TRY(azure->targets({&cluster, 1}));
  const engine::State state = TRY(ops::read_for_import(azure->session(), targets[0]));
  return print_import(context, TRY(convert::import_aks(targets[0].site().id, cluster.subscription.has_value(), state,
                                                       open_catalog(context))));
}

}  // namespace

Command import_command() {
  const auto flags = std::make_shared<ImportFlags>();
  const auto source = [&](const char* name, const char* help) {
    return Option{.names = name, .help = help, .target = &flags->path, .required = true};
  };
  const auto repeated = [](Option option) {
    option.takes_one = true;
    return option;
  };
  return {
      .name = "import",
      .summary = "Print a cluster.yaml for a cluster that you have, and list what does not carry over",
      .formats = {},
      .subcommands = {
          {.name = "konvoy",
           .summary = "From the cluster.yaml of Konvoy 1",
           .examples = "azkctl import konvoy cluster.yaml > azkctl.yaml",
           .options = {source("PATH", "The file; - is standard input")},
           .run = [flags](Context& context) { return run_import_konvoy(context, flags->path); }},
          {.name = "terraform",
           .summary = "From .tf files, with no Terraform installed, or from the output of `terraform show -json`",
           .examples = R"(azkctl import terraform infra/ --var prefix=shop > cluster.yaml
terraform show -json | azkctl import terraform - > cluster.yaml)",
           .options = {source("PATH", "The root module's folder, or the JSON; - is standard input"),
                       repeated({"--var", "A value for a variable", &flags->settings, "NAME=VALUE"}),
                       repeated({"--var-file",
                                 "A .tfvars file to read in addition to those that Terraform loads automatically",
                                 &flags->variable_files, "FILE"})},
           .run = [flags](Context& context) { return run_import_terraform(context, *flags); }},
          {.name = "aks",
           .summary = "From a live AKS cluster, or from the saved output of `az aks show`. Only reads",
           .examples = R"(azkctl import aks my-group/my-cluster > cluster.yaml
azkctl apply --adopt)",
           .connects = true,
           .options =
               {source("CLUSTER",
                       "The cluster as GROUP/NAME, or a file with the output of `az aks show`; - is standard input"),
                {"--subscription", "The id of the cluster's subscription [the login's subscription]",
                 &flags->subscription, "GUID"}},
           .run = [flags](Context& context) { return run_import_aks(context, *flags); }}}};
}

}  // namespace azkctl::cli
