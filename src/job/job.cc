#include "job/job.h"

#include <fmt/format.h>

namespace azkctl {
namespace {

class JobDriver final : public engine::Driver {
 public:
  JobDriver(const Session& session, const Job& job, engine::Events& events)
      : session_(session), job_(job), events_(events), arm_(session.arm, job.state), leases_(session) {}

  Result<> carry_out(const engine::Step& step, const engine::Pass& pass) override {
    const Work work{session_, step, pass, arm_, events_, leases_, job_.draining};
    // What `destroy` deletes first may be needed to reach the API.
    const bool needs_lease = step.is_change() && !job_.consent.destroys;
    TRY(needs_lease ? leases_.confirm(std::bind_front(&Work::tell, &work)) : leases_.check());
    return step.task ? step.task(work) : work.carry_out();
  }

 private:
  const Session& session_;
  const Job& job_;
  engine::Events& events_;
  arm::Driver arm_;
  Leases leases_;
};

}  // namespace

Result<> Job::seal() {
  engine::judge(*this, consent);
  if (!has(engine::Action::Refuse)) return steps.seal().transform([](const engine::Order&) {});
  for (const engine::Step& step : lifts)
    notes.add(fmt::format("{}: {}, which `apply` does even though the rest of the plan is refused", step.resource.label,
                          step.reason));
  return {};
}

engine::Step task_step(const blueprint::Site& site, const StepId& id, Phase phase, std::string label,
                       PlannedAction planned) {
  return {.action = planned.action,
          .resource = {.id = id.path(), .label = std::move(label), .owner = site.owner},
          .id = id.path(),
          .reason = std::move(planned.reason),
          .fields = std::move(planned.fields),
          .effects = std::move(planned.losses),
          .phase = phase};
}

StepId readiness_id(const blueprint::Site& site) { return {site.id, "kubernetes", "nodes"}; }

engine::Step readiness_step(const blueprint::Site& site) {
  return task_step(site, readiness_id(site), Phase::Ready, "nodes of " + site.cluster.name);
}

engine::Step whole_cluster(const blueprint::Site& site) {
  return {.resource = {.id = site.id, .label = "cluster " + site.cluster.name, .owner = site.owner}, .id = site.id};
}

void precede(engine::Step& step, Task first) {
  step.task = [first = std::move(first), rest = step.task](const Work& work) -> Result<> {
    TRY(first(work));
    return rest ? rest(work) : work.carry_out();
  };
}

Result<std::vector<engine::Outcome>> run_job(const Session& session, const Job& job, engine::Events& events) {
  const engine::PassedPlan passed = TRY(engine::PassedPlan::from({job.steps}, job.consent));
  JobDriver driver(session, job, events);
  return engine::execute(passed, driver, events, session.clock, session.stop);
}

}  // namespace azkctl
