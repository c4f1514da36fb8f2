#include "report/plan.h"

#include <nlohmann/json.hpp>

#include "cli/carry_out.h"
#include "cli/provisioner.h"
#include "report/cost.h"

namespace azkctl::cli {
namespace {

struct PlanFlags {
  JobFlags job;
  bool exit_code = false;
};

Result<Exit> run_plan(Context& context, const PlanFlags& flags) {
  Prepared prepared = TRY(prepare_apply(context, flags.job));
  TRY(add_provisioners(context, prepared, false));
  const engine::Plan& plan = prepared.job.plan;
  if (context.wants_json()) {
    Json result = report::plan_json(plan);
    if (prepared.cost) result["cost"] = report::cost_change_json(*prepared.cost);
    context.console.result_json(result);
  } else {
    context.console.result(TRY(plan_for_people(prepared, context.console.result_style())));
  }
  if (plan.has(engine::Action::Refuse)) return Exit::Failed;
  return flags.exit_code && plan.has_changes() ? Exit::Changes : Exit::Done;
}

}  // namespace

Command plan_command() {
  const auto flags = std::make_shared<PlanFlags>();
  std::vector<Option> options = job_options(flags->job);
  options.push_back({"--exit-code", "Exit with 3 if there is anything to do", &flags->exit_code});
  return {.name = "plan",
          .summary = "Show what apply would do, field by field. Only reads",
          .examples = R"(azkctl plan
azkctl plan --exit-code -o json    # in CI: has anything drifted?)",
          .reads_file = true,
          .connects = true,
          .options = options,
          .run = [flags](Context& context) { return run_plan(context, *flags); }};
}

}  // namespace azkctl::cli
