// `stop` and `start`.

#include "ops/power.h"

#include "cli/carry_out.h"

namespace azkctl::cli {
namespace {

struct PowerFlags {
  RemovalOptions options;
  bool yes = false;
};

Result<Exit> run_power(Context& context, const PowerFlags& flags, bool stops) {
  const std::vector<config::Cluster> clusters = TRY(load_clusters(context));
  Prepared prepared{.azure = TRY(Azure::open(context))};
  prepared.targets = TRY(prepared.azure->targets(clusters));
  const Session& session = prepared.azure->session();
  prepared.job = TRY(stops ? ops::plan_stop(session, prepared.targets, flags.options)
                           : ops::plan_start(session, prepared.targets, !flags.options.infra_only));
  TRY(prepared.job.seal());
  const std::vector<engine::Outcome> outcomes = TRY(carry_out(context, prepared, flags.yes));
  return conclude(context, prepared, outcomes, stops ? "stop" : "start");
}

}  // namespace

Command stop_command() {
  const auto flags = std::make_shared<PowerFlags>();
  return {.name = "stop",
          .summary = "Stop an AKS cluster's control plane and nodes, and keep its state",
          .examples = R"(azkctl stop
azkctl stop --cluster staging --yes)",
          .reads_file = true,
          .connects = true,
          .options = removal_options(flags->options, flags->yes),
          .run = [flags](Context& context) { return run_power(context, *flags, true); }};
}

Command start_command() {
  const auto flags = std::make_shared<PowerFlags>();
  return {
      .name = "start",
      .summary = "Start a stopped AKS cluster, and return when the nodes are Ready",
      .examples = R"(azkctl start
azkctl start --cluster staging --yes)",
      .reads_file = true,
      .connects = true,
      .options = {{"--infra-only", "Do not wait for the nodes", &flags->options.infra_only}, yes_option(flags->yes)},
      .run = [flags](Context& context) { return run_power(context, *flags, false); }};
}

}  // namespace azkctl::cli
