#include <ranges>

#include <fmt/format.h>

#include "cli/carry_out.h"
#include "cli/saved_plan.h"
#include "ops/shortages.h"
#include "planes/plane.h"

namespace azkctl::cli {
namespace {

struct ApplyFlags {
  JobFlags job;
  bool yes = false;
  bool no_kubeconfig = false;
  std::string plan;
};

// Also when Kubernetes was out of reach, since kubectl may be used from elsewhere.
Result<> save_kubeconfigs(const Context& context, const Prepared& prepared, std::span<const engine::Outcome> outcomes) {
  const engine::StepGraph& steps = prepared.job.steps;
  // A kubeconfig without a current context gets the first: the last cluster of the first wave.
  auto targets = prepared.targets | std::views::reverse | std::ranges::to<std::vector>();
  std::ranges::stable_sort(targets, {}, [](const Target& each) { return each.cluster.wave; });
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    const auto reached = std::ranges::find(steps, planes::plane_of(site.cluster).api_step(site), &engine::Step::key);
    if (reached == steps.end()) continue;  // The run only adopted.
    if (engine::is_stopped(engine::body_in(prepared.job.state, site.id))) continue;
    const engine::Outcome& outcome = outcomes[reached - steps.begin()];
    if (outcome.fate != engine::Fate::Done && outcome.error.code != left_undone) continue;

    ClusterApi& api = *prepared.job.apis.at(site.id);
    const kube::Credentials credentials = TRY(api.credentials());
    const std::filesystem::path file = TRY(usual_kubeconfig());
    const kube::Merged merged = TRY(kube::merge_into(file, credentials, kube::Selection::IfNone));
    context.console.say(fmt::format("The context {} is in {}{}.\n", merged.context, file.string(),
                                    merged.is_current ? "" : ", but is not the current one"));
    if (api.has_tunnel())
      context.console.say("From this machine, kubectl reaches the cluster only while `azkctl tunnel` runs.\n");
  }
  return {};
}

Result<Prepared> prepare_as_planned(Context& context, ApplyFlags& flags) {
  std::optional<SavedPlan> saved;
  if (!flags.plan.empty()) saved = TRY(open_saved_plan(flags.plan, context, flags.job));
  Prepared prepared = TRY(prepare_apply(context, flags.job));
  if (saved) TRY(check_still_holds(*saved, context, prepared));
  prepared.follows_saved_plan = saved.has_value();
  return prepared;
}

Result<Exit> run_apply(Context& context, ApplyFlags& flags) {
  const Prepared prepared = TRY(prepare_as_planned(context, flags));
  TRY(check_live(context, prepared));
  std::vector<engine::Outcome> outcomes = TRY(carry_out(context, prepared, flags.yes));
  ops::suggest_sizes_and_zones(prepared.job, prepared.targets, prepared.checked.catalog, outcomes);
  const bool saves =
      !flags.no_kubeconfig && !flags.job.options.infra_only && !prepared.azure->session().stop.stop_requested();
  const Result<> saved = saves ? save_kubeconfigs(context, prepared, outcomes) : Result<>();
  const Exit exit = conclude(context, prepared, outcomes, flags.job.options.roll.empty() ? "apply" : "roll");
  if (!saved) return core::fail_in("the cluster exists, but its kubeconfig was not saved", saved.error());
  return exit;
}

std::vector<Option> apply_and_roll_options(ApplyFlags& flags) {
  std::vector<Option> options = job_options(flags.job);
  options.push_back({"--no-kubeconfig", "Do not add the cluster to your kubeconfig", &flags.no_kubeconfig});
  options.push_back(yes_option(flags.yes));
  return options;
}

}  // namespace

Command apply_command() {
  const auto flags = std::make_shared<ApplyFlags>();
  std::vector<Option> options = apply_and_roll_options(*flags);
  options.push_back(
      {"--plan", "Apply this plan from `plan --out`, and refuse if it is out of date", &flags->plan, "FILE"});
  return {.name = "apply",
          .summary = "Make the cloud match the file, and return when the nodes are Ready",
          .examples = R"(azkctl apply
azkctl apply -f prod.yaml --yes    # without a terminal
azkctl apply -l env=dev            # only some of the file's clusters
azkctl apply --soak 30m            # each wave must stay healthy before the next
azkctl apply --plan prod.plan      # apply only what was reviewed
azkctl apply --prune               # also remove the pools that the file no longer lists)",
          .reads_file = true,
          .connects = true,
          .shows_plan = true,
          .options = options,
          .run = [flags](Context& context) { return run_apply(context, *flags); }};
}

Command roll_command() {
  const auto flags = std::make_shared<ApplyFlags>();
  std::vector<Option> options = apply_and_roll_options(*flags);
  options.push_back({.names = "POOL",
                     .help = "The pools to roll. On a kubeadm cluster, control-plane is one too",
                     .target = &flags->job.options.roll,
                     .required = true});
  return {.name = "roll",
          .summary = "Apply the file, and give the named pools new nodes with the newest image",
          .examples = R"(azkctl roll batch
azkctl roll system batch --drain-timeout 1h)",
          .reads_file = true,
          .connects = true,
          .shows_plan = true,
          .options = options,
          .run = [flags](Context& context) { return run_apply(context, *flags); }};
}

}  // namespace azkctl::cli
