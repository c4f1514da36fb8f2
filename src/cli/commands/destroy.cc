// `destroy`, `stop` and `start`.

#include "ops/destroy.h"

#include "cli/carry_out.h"
#include "ops/power.h"

namespace azkctl::cli {
namespace {

struct RemovalFlags {
  RemovalOptions options;
  bool yes = false;
};

}  // namespace

Command stop_command() {
  const auto flags = std::make_shared<RemovalFlags>();
  std::vector<Option> options = removal_options(flags->options, flags->yes);
  options.push_back(allow_outage_option(flags->options.allow_outage));
  return {.name = "stop",
          .summary = "Stop an AKS cluster's control plane and nodes, and keep its state",
          .examples = R"(azkctl stop
azkctl stop --cluster staging --yes)",
          .reads_file = true,
          .connects = true,
          .shows_plan = true,
          .options = std::move(options),
          .run = [flags](Context& context) {
            return run_operation(context, "stop", flags->yes, std::bind_back(ops::plan_stop, flags->options));
          }};
}

Command start_command() {
  const auto flags = std::make_shared<RemovalFlags>();
  return {
      .name = "start",
      .summary = "Start a stopped AKS cluster, and return when the nodes are Ready",
      .examples = R"(azkctl start
azkctl start --cluster staging --yes)",
      .reads_file = true,
      .connects = true,
      .shows_plan = true,
      .options = {{"--infra-only", "Do not wait for the nodes", &flags->options.infra_only}, yes_option(flags->yes)},
      .run = [flags](Context& context) {
        return run_operation(context, "start", flags->yes, std::bind_back(ops::plan_start, !flags->options.infra_only));
      }};
}

Command destroy_command() {
  const auto flags = std::make_shared<RemovalFlags>();
  return {.name = "destroy",
          .summary = "Remove what the cluster owns, and list what is left",
          .examples = R"(azkctl destroy
azkctl destroy --cluster staging --yes)",
          .reads_file = true,
          .connects = true,
          .shows_plan = true,
          .options = removal_options(flags->options, flags->yes),
          .run = [flags](Context& context) {
            return run_operation(context, "destroy", flags->yes, std::bind_back(ops::plan_destroy, flags->options));
          }};
}

}  // namespace azkctl::cli
