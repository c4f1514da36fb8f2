#include "lifecycle/destroy.h"

#include "cli/carry_out.h"
#include "cli/load.h"
#include "cli/provisioner.h"

namespace azkctl::cli {
namespace {

struct DestroyFlags {
  bool delete_data = false;
  bool yes = false;
};

Result<Exit> run_destroy(Context& context, const DestroyFlags& flags) {
  const std::vector<config::Cluster> clusters = TRY(load_clusters(context));
  Prepared prepared{.azure = TRY(Azure::open(context))};
  prepared.targets = TRY(prepared.azure->targets(clusters));
  prepared.job = TRY(lifecycle::plan_destroy(prepared.azure->session(), prepared.targets, flags.delete_data));
  TRY(add_provisioners(context, prepared, true));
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
          .options = {{"--delete-data", "Also delete the cluster's retained disks and snapshots", &flags->delete_data},
                      yes_option(flags->yes)},
          .run = [flags](Context& context) { return run_destroy(context, *flags); }};
}

}  // namespace azkctl::cli
