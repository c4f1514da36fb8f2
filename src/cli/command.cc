#include "cli/command.h"

namespace azkctl::cli {

std::vector<Option> options_of(const Command& command, Context& context) {
  std::vector<Option> options = command.options;
  if (command.reads_file) {
    options.push_back(
        {.names = "-f,--filename",
         .help = "The file that describes the clusters; - is standard input. Repeat it to add overlays [cluster.yaml]",
         .target = &context.files,
         .value_name = "FILE",
         .takes_one = true});
    options.push_back({.names = "--var",
                       .help = "A value for ${NAME} in the files; without =VALUE, it comes from the environment",
                       .target = &context.variables,
                       .value_name = "NAME[=VALUE]",
                       .takes_one = true});
    options.push_back({.names = "--cluster",
                       .help = "Only this cluster of the file; may be repeated",
                       .target = &context.clusters,
                       .value_name = "NAME",
                       .takes_one = true});
    const auto has_the_letter = [](const Option& own) { return own.names.starts_with("-l,"); };
    options.push_back({.names = std::ranges::any_of(command.options, has_the_letter) ? "--selector" : "-l,--selector",
                       .help = "Only the clusters whose metadata.labels match, as env=prod or 'env in (dev,stage)'",
                       .target = &context.selectors,
                       .value_name = "SELECTOR",
                       .takes_one = true});
  }
  if (command.shows_plan)
    options.push_back(
        {"--verbose", "Show every Azure field that changes, in place of the file's keys", &context.verbose});
  if (!command.formats.empty())
    options.push_back({"-o,--output", "The output format [text]", &context.output, {}, command.formats});
  if (command.connects) {
    options.push_back({"--cloud",
                       "AzureCloud, AzureUSGovernment, AzureChinaCloud or local [$AZKCTL_CLOUD, else AzureCloud]",
                       &context.cloud, "NAME"});
    options.push_back({"--login",
                       "How to sign in; auto never tries a managed identity [$AZKCTL_LOGIN, else auto]",
                       &context.login,
                       {},
                       {"auto", "cli", "pipeline", "managed-identity"}});
    options.push_back({"--debug", "Log each request to standard error, with secrets masked", &context.debug});
  }
  return options;
}

Command root_command() {
  return {.name = "azkctl",
          .summary = "Kubernetes clusters on Azure, from one file.",
          .examples = R"(azkctl init shop     # write cluster.yaml
azkctl check         # find its mistakes, and its cost
azkctl plan          # see what would happen
azkctl apply         # create the cluster, or make it match the file
azkctl destroy)",
          .reads_file = true,
          .connects = true,
          .subcommands = {
              init_command(),       check_command(),      render_command(), fit_command(),     review_command(),
              plan_command(),       apply_command(),      roll_command(),   stop_command(),    start_command(),
              backup_command(),     restore_command(),    status_command(), list_command(),    outputs_command(),
              kubeconfig_command(), tunnel_command(),     logs_command(),   token_command(),   destroy_command(),
              import_command(),     export_command(),     sizes_command(),  catalog_command(), explain_command(),
              schema_command(),     completion_command(), man_command(),    local_command(),
          }};
}

}  // namespace azkctl::cli
