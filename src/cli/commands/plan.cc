#include "report/plan.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/carry_out.h"
#include "cli/saved_plan.h"
#include "report/cost.h"
#include "report/markdown.h"

namespace azkctl::cli {
namespace {

struct PlanFlags {
  JobFlags job;
  bool exit_code = false;
  std::string out;
};

Result<std::string> plan_for_review(const Context& context, const Prepared& prepared) {
  const Job& plan = prepared.job;
  const std::string place = plan.has_changes() ? TRY(prepared.azure->subscription_heading(prepared.targets)) : "";
  return report::plan_markdown(plan, prepared.cluster_names(), place,
                               prepared.cost ? report::cost_change_text(*prepared.cost) : "", detail_of(context));
}

Result<Exit> run_plan(Context& context, const PlanFlags& flags) {
  if (!flags.out.empty()) TRY(check_place_for_plan(flags.out));
  const Prepared prepared = TRY(prepare_apply(context, flags.job));
  const Job& plan = prepared.job;
  // Replacing nodes needs quota and addresses for extra nodes, and would stop halfway without them.
  if (!plan.disruptions.empty()) TRY(check_live(context, prepared));
  if (context.wants_json()) {
    Json result = report::plan_json(plan);
    if (prepared.cost) result["cost"] = report::cost_change_json(*prepared.cost);
    context.console.result_json(result);
  } else if (context.output == "markdown") {
    context.console.result(TRY(plan_for_review(context, prepared)));
  } else {
    context.console.result(TRY(plan_for_people(context, prepared, context.console.result_style())));
  }
  if (plan.has(engine::Action::Refuse)) {
    if (!flags.out.empty()) context.console.say("A plan with a refusal is not saved.\n");
    return Exit::Failed;
  }
  if (!flags.out.empty()) {
    TRY(save_plan(flags.out, context, flags.job, prepared));
    context.console.say(fmt::format("Saved for `azkctl apply --plan {}`.\n", flags.out));
  }
  return flags.exit_code && plan.has_drift() ? Exit::Changes : Exit::Done;
}

}  // namespace

Command plan_command() {
  const auto flags = std::make_shared<PlanFlags>();
  std::vector<Option> options = job_options(flags->job);
  options.push_back({"--exit-code", "Exit with 3 if there is anything to do", &flags->exit_code});
  options.push_back({"--out", "Also save the plan, for `apply --plan`. It holds no secret", &flags->out, "FILE"});
  options.push_back({.names = "--roll",
                     .help = "Show what `azkctl roll` would do with this pool",
                     .target = &flags->job.options.roll,
                     .value_name = "POOL",
                     .takes_one = true});
  return {.name = "plan",
          .summary = "Show what apply would do, key by key. Only reads",
          .examples = R"(azkctl plan
azkctl plan --exit-code -o json    # in CI: has anything drifted?
azkctl plan -o markdown --out prod.plan > comment.md)",
          .reads_file = true,
          .connects = true,
          .shows_plan = true,
          .formats = {"text", "json", "markdown"},
          .options = options,
          .run = [flags](Context& context) { return run_plan(context, *flags); }};
}

}  // namespace azkctl::cli
