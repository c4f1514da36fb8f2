

#include "ops/destroy.h"

#include "cli/carry_out.h"

namespace azkctl::cli {
namespace {

struct DestroyFlags {
  RemovalOptions options;
  bool yes = false;
};

Result<Exit> run_destroy(Context& context, const DestroyFlags& flags) {
  const std::vector<config::Cluster> clusters = TRY(load_clusters(context));
  Prepared prepared{.azure = TRY(Azure::open(context))};
  prepared.targets = TRY(prepared.azure->targets(clusters));
  prepared.job = TRY(ops::plan_destroy(prepared.azure->session(), prepared.targets, flags.options));
  TRY(prepared.job.seal());
  const std::vector<engine::Outcome> outcomes = TRY(carry_out(context, prepared, flags.yes));
  return conclude(context, prepared, outcomes, "destroy");
}

}  // namespace

Command destroy_command() {
  const auto flags = std::make_shared<DestroyFlags>();
  return {.name = "destroy",
          .summary = "Remove what the cluster owns, and list what is left",
          .examples = R"(azkctl destroy
azkctl destroy --cluster staging --yes)",
          .reads_file = true,
          .connects = true,
          .options = removal_options(flags->options, flags->yes),
          .run = [flags](Context& context) { return run_destroy(context, *flags); }};
}

}  // namespace azkctl::cli
