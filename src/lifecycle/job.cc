#include "lifecycle/job.h"

#include <fmt/format.h>

#include "core/azure_types.h"
#include "lifecycle/entra.h"
#include "lifecycle/power.h"

namespace azkctl::lifecycle {
namespace {

using namespace std::chrono_literals;

class JobDriver final : public engine::Driver {
 public:
  JobDriver(const Session& session, const Job& job, engine::Events& events)
      : session_(session), job_(job), events_(events), arm_(session.arm, job.state), leases_(session) {}

  Result<> carry_out(const engine::Step& step, const engine::Pass& pass) override {
    const Work work{session_, step, pass, arm_, events_, leases_, job_.draining};
    // What `destroy` deletes first may be the way to the API.
    const bool needs_lease = step.is_change() && !job_.consent.destroys;
    TRY(needs_lease ? leases_.confirm(std::bind_front(&Work::tell, &work)) : leases_.check());
    const auto task = job_.tasks.find(step.resource.id);
    return task == job_.tasks.end() ? work.carry_out() : task->second(work);
  }

 private:
  const Session& session_;
  const Job& job_;
  engine::Events& events_;
  arm::Driver arm_;
  Leases leases_;
};

// The parts of a step delete by that step's pass, not by their own.
class PartDriver final : public engine::Driver {
 public:
  PartDriver(const Work& work, const ResourceId& whole) : work_(work), whole_(whole) {}

  Result<> carry_out(const engine::Step& step, const engine::Pass& /*pass*/) override {
    if (step.action != engine::Action::Delete) return work_.driver.carry_out(step);
    return work_.driver.remove(step.resource, TRY(work_.pass.permit(whole_)));
  }

 private:
  const Work& work_;
  const ResourceId& whole_;
};

struct Unheard final : engine::Events {
  void started(const engine::Step& /*step*/) override {}
  void progressed(const engine::Step& /*step*/, const std::string& /*detail*/) override {}
  void ended(const engine::Step& /*step*/, const engine::Outcome& /*outcome*/) override {}
};

// Steps that are no Azure resource lie below their cluster, under one of these words.
bool names_a_step(const ResourceId& id) {
  const std::string type = id.type() + "/";
  const bool is_of_a_cluster = type.starts_with(types::managed_cluster) || type.starts_with("azkctl/");
  return is_of_a_cluster &&
         std::ranges::any_of(config::words("/kubernetes/", "/bootstrap/", "/operators/", "/upgrade/"),
                             [&](std::string_view word) { return type.contains(word); });
}

// An Azure resource without a step exists, or is not this run's to make, so nothing waits for it.
Result<engine::PassedPlan> pass_gate(engine::Plan plan, engine::Consent consent, const std::set<ResourceId>& optional) {
  std::set<ResourceId> planned;
  for (const engine::Step& step : plan.steps) planned.insert(step.resource.id);
  for (engine::Step& step : plan.steps) {
    std::erase_if(step.resource.after, [&](const ResourceId& id) {
      return !planned.contains(id) && (!names_a_step(id) || optional.contains(id));
    });
  }
  return engine::PassedPlan::from(std::move(plan), consent);
}

// Where Kubernetes does not let this login in, these are the steps that may change that.
bool changes_access(const Job& job, const blueprint::Site& site) {
  return std::ranges::any_of(job.plan.steps, [&](const engine::Step& step) {
    const auto is_of_entra = [](const engine::FieldChange& change) { return change.path.contains(".aadProfile."); };
    if (step.id == site.id.child("bootstrap", "tenant-control-plane")) return step.is_change();
    if (step.id == site.id) return std::ranges::any_of(step.fields, is_of_entra);
    return step.action == engine::Action::Create && opens_kubernetes(step, site);
  });
}

}  // namespace

Result<> Work::wait_until(core::Duration timeout, const std::function<Result<std::string>()>& attempt) const {
  const core::Time start = session.clock.now();
  std::string shown;
  while (true) {
    TRY(leases.check());
    const Result<std::string> waiting = attempt();
    if (waiting && waiting->empty()) return {};
    if (!waiting && !is_transient(waiting.error())) return std::unexpected(waiting.error());

    const core::Duration elapsed = session.clock.now() - start;
    if (elapsed >= timeout) {
      if (!waiting) return std::unexpected(waiting.error());
      return fail(fmt::format(
          "after {}: {}",
          elapsed < 1min ? core::counted(elapsed / 1s, "second") : core::counted(elapsed / 1min, "minute"), *waiting));
    }
    const std::string& words = waiting ? *waiting : waiting.error().message;
    if (words != std::exchange(shown, words)) tell(words);
    if (!session.clock.sleep_for(std::clamp<core::Duration>(elapsed / 4, 200ms, 5s), session.stop))
      return core::interrupted();
  }
}

Result<> Work::persist(const std::function<Result<>()>& attempt) const {
  return wait_until(2min, [&] { return attempt().transform([] { return std::string(); }); });
}

Result<> Work::remove(const engine::Resource& resource) const {
  return driver.remove(resource, TRY(pass.permit(resource.id)));
}

Result<kube::Client> Work::deleting_client(ClusterApi& api) const {
  return TRY(api.client()).permitted(TRY(pass.permit(step.id)));
}

Result<> Work::carry_out() const {
  return step.action == engine::Action::Delete ? remove(step.resource) : driver.carry_out(step);
}

// Of a plan that has passed, a step is skipped only after a failure or a stop.
Result<> Work::run_within(engine::Plan part, const ResourceId& whole) const {
  const engine::PassedPlan passed = TRY(pass_gate(std::move(part), {}, {}));
  PartDriver parts(*this, whole);
  Unheard unheard;
  for (const engine::Outcome& outcome : engine::execute(passed, parts, unheard, session.clock, session.stop)) {
    if (outcome.fate == engine::Fate::Failed) return std::unexpected(outcome.error);
  }
  return session.stop.stop_requested() ? core::interrupted() : Result<>();
}

void Job::add(engine::Step step, Task task) {
  if (task) tasks[step.resource.id] = std::move(task);
  plan.steps.push_back(std::move(step));
}

void Job::precede(const ResourceId& step, Task first) {
  Task& task = tasks[step];
  task = [first = std::move(first), rest = task](const Work& work) -> Result<> {
    TRY(first(work));
    return rest ? rest(work) : work.carry_out();
  };
}

void Job::judge() {
  engine::judge(plan, consent);
  if (!plan.has(engine::Action::Refuse)) return;
  for (const auto& [step, task] : lifts)
    plan.notes.push_back(fmt::format("{}: {}, which `apply` does even so", step.resource.label, step.reason));
}

engine::Step* Job::find(const ResourceId& id) {
  const auto found = std::ranges::find(plan.steps, id, &engine::Step::id);
  return found != plan.steps.end() ? &*found : nullptr;
}

std::shared_ptr<ClusterApi> Job::api(const Session& session, const blueprint::Site& site) {
  std::shared_ptr<ClusterApi>& known = apis[site.id];
  if (!known) known = open_api(session, site);
  return known;
}

ResourceId Job::if_planned(const ResourceId& step) { return *optional_steps.insert(step).first; }

ResourceId lease_id(const blueprint::Site& site) { return site.id.child("kubernetes", "lease"); }

void require_lease(Job& job, const Session& session, const blueprint::Site& site) {
  if (is_stopped(body_in(job.state, site.id))) return;  // No Kubernetes runs that could hold one.
  const ResourceId id = lease_id(site);
  for (engine::Step& step : job.plan.steps) {
    if (step.resource.owner == site.owner) step.resource.after.push_back(id);
  }
  std::optional<std::string> planned_at;
  if (job.lease_revisions.contains(site.id)) planned_at = job.lease_revisions[site.id];
  // Later steps take the lease once they are let in.
  const bool may_be_denied = !job.plan.has_changes() || changes_access(job, site);
  job.add({.action = engine::Action::Confirm,
           .resource = {.id = id, .label = "lease of " + site.cluster.name, .owner = site.owner},
           .id = id},
          [api = job.api(session, site), planned_at, may_be_denied](const Work& work) {
            std::ignore = api->sign_in();  // A step that needs Kubernetes will say why it cannot be had.
            const Result<> taken = work.take_lease(*api, planned_at);
            return !taken && may_be_denied && kube::is_denied(taken.error()) ? Result<>() : taken;
          });
}

Result<std::vector<engine::Outcome>> run(const Session& session, const Job& job, engine::Events& events) {
  const engine::PassedPlan passed = TRY(pass_gate(job.plan, job.consent, job.optional_steps));
  JobDriver driver(session, job, events);
  return engine::execute(passed, driver, events, session.clock, session.stop);
}

}  // namespace azkctl::lifecycle
