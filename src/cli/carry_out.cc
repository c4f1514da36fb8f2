#include "cli/carry_out.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/redaction.h"
#include "planes/guards.h"
#include "report/cost.h"
#include "report/plan.h"

namespace azkctl::cli {
namespace {

Result<> obtain_consent(const Context& context, const Prepared& prepared, const Job& job, const char* question) {
  if (!context.console.can_ask())
    return fail("there is no terminal to ask on, so nothing was changed", "pass --yes to go ahead", wrong_usage);
  context.console.say("\n" + TRY(prepared.azure->subscription_heading(prepared.targets)) +
                      report::stakes_text(job, context.console.style()));
  if (TRY(context.console.ask(question, prepared.azure->session().stop))) return {};
  return fail("not confirmed, so nothing was changed");
}

// Redacts before a progress line is cut to the screen, because the redactor cannot recognise part of a secret.
class RedactedProgress final : public report::Progress {
 public:
  RedactedProgress(const Console& console, core::Clock& clock, std::function<report::Screen()> screen, const Job& job)
      : Progress(std::bind_front(&Console::say, &console), clock, console.style(), std::move(screen),
                 report::ClusterNames(job)),
        console_(console) {}

  void progressed(const engine::Step& step, const std::string& detail) override {
    Progress::progressed(step, console_.redactor()(detail));
  }

 private:
  const Console& console_;
};

Result<std::vector<engine::Outcome>> run_with_progress(Context& context, const Prepared& prepared, const Job& job) {
  const Console& console = context.console;
  const Session& session = prepared.azure->session();
  RedactedProgress progress(console, session.clock, context.debug ? nullptr : console.screen(), job);
  std::vector<engine::Outcome> outcomes = TRY(run_job(session, job, progress));
  for (engine::Outcome& outcome : outcomes) outcome.error = console.redacted(std::move(outcome.error));
  return outcomes;
}

// Returns what was done, in words.
Result<std::string> lift_guards(Context& context, const Prepared& prepared, bool yes) {
  const Job lifts = planes::lifts_alone(prepared.job);
  if (!yes) TRY(obtain_consent(context, prepared, lifts, "Lift only the guards, and change nothing else?"));
  std::vector<std::string> done;
  for (const auto& [step, outcome] : std::views::zip(lifts.steps, TRY(run_with_progress(context, prepared, lifts)))) {
    if (outcome.fate == engine::Fate::Skipped) return core::interrupted();
    if (outcome.fate != engine::Fate::Done) return core::fail_in(step.resource.label, outcome.error);
    done.push_back(fmt::format("{}: {}", step.resource.label, step.reason));
  }
  return core::join(done, "; ") + "; nothing else was changed";
}

// A step that ends as `left_undone` has said why, and does not fail the run.
bool fails_the_run(const engine::Step& step, const engine::Outcome& outcome) {
  if (outcome.fate == engine::Fate::Done || step.action == engine::Action::Keep) return false;
  return outcome.error.code != left_undone;
}

}  // namespace

Result<std::string> plan_for_people(const Context& context, const Prepared& prepared, const report::Style& style) {
  std::string text = report::plan_text(prepared.job, detail_of(context), style);
  if (!prepared.job.has_changes()) return text;
  const std::string cost = prepared.cost ? report::cost_change_text(*prepared.cost) : "";
  return fmt::format("{}\n{}{}", TRY(prepared.azure->subscription_heading(prepared.targets)), text, cost);
}

Result<std::vector<engine::Outcome>> carry_out(Context& context, const Prepared& prepared, bool yes) {
  Console& console = context.console;
  const Job& plan = prepared.job;
  if (context.wants_json()) {
    console.say(TRY(plan_for_people(context, prepared, console.style())));
  } else {
    console.result(TRY(plan_for_people(context, prepared, console.result_style())));
  }
  if (plan.has(engine::Action::Refuse)) {
    if (context.wants_json()) console.result_json(report::plan_json(plan));
    const engine::Step& first = *std::ranges::find(plan.steps, engine::Action::Refuse, &engine::Step::action);
    return fail(fmt::format("{}: {}", report::ClusterNames(plan).label_of(first), first.reason),
                prepared.job.lifts.size() == 0 ? "nothing was changed" : TRY(lift_guards(context, prepared, yes)));
  }
  if (plan.has_changes() && !yes) TRY(obtain_consent(context, prepared, plan, "Go ahead?"));
  return run_with_progress(context, prepared, prepared.job);
}

Exit conclude(Context& context, const Prepared& prepared, std::span<const engine::Outcome> outcomes,
              std::string_view command) {
  const Job& plan = prepared.job;
  context.console.say(report::outcomes_text(plan, outcomes, context.console.style()));
  if (context.wants_json()) context.console.result_json(report::plan_json(plan, outcomes));

  bool complete = true;
  for (std::size_t i = 0; i < outcomes.size(); ++i) complete = complete && !fails_the_run(plan.steps[i], outcomes[i]);
  if (complete) return Exit::Done;
  const auto would_recur = [](const engine::Outcome& each) { return each.error.code == rerun_cannot_help; };
  if (std::ranges::any_of(outcomes, would_recur)) return Exit::Failed;
  const bool interrupted = prepared.azure->session().stop.stop_requested();
  if (interrupted) context.console.say("Interrupted. Azure finishes the operations that it has already started.\n");
  context.console.say(
      prepared.follows_saved_plan
          ? "This run has made the saved plan stale. To go on from here, plan again, or apply without --plan.\n"
          : fmt::format("Run the same `azkctl {}` again to go on from here.\n", command));
  return Exit::Failed;
}

Result<Exit> run_operation(Context& context, std::string_view command, bool yes, const Operation& operation) {
  Prepared prepared = TRY(open_clusters(context));
  prepared.job = TRY(operation(prepared.azure->session(), prepared.targets));
  TRY(redact_and_seal(prepared.job, context.console.redactor()));
  return conclude(context, prepared, TRY(carry_out(context, prepared, yes)), command);
}

}  // namespace azkctl::cli
