#include "job/work.h"

#include <fmt/format.h>

namespace azkctl {
namespace {

using namespace std::chrono_literals;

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
      if (timeout == 0s) return fail(*waiting);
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
  const engine::PassedPlan passed = TRY(engine::PassedPlan::from(std::move(part), {}));
  PartDriver parts(*this, whole);
  engine::Events no_events;
  for (const engine::Outcome& outcome : engine::execute(passed, parts, no_events, session.clock, session.stop)) {
    if (outcome.fate == engine::Fate::Failed) return std::unexpected(outcome.error);
  }
  return session.stop.stop_requested() ? core::interrupted() : Result<>();
}

}  // namespace azkctl
