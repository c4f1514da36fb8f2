#include "lifecycle/job.h"

#include <fmt/format.h>

namespace azkctl::lifecycle {
namespace {

using namespace std::chrono_literals;

class JobDriver final : public engine::Driver {
 public:
  JobDriver(const Session& session, const Job& job, engine::Events& events)
      : session_(session), job_(job), events_(events), arm_(session.arm, job.state) {}

  Result<> carry_out(const engine::Step& step) override {
    const auto task = job_.tasks.find(step.resource.id);
    return task != job_.tasks.end() ? task->second({session_, step, arm_, events_}) : arm_.carry_out(step);
  }

 private:
  const Session& session_;
  const Job& job_;
  engine::Events& events_;
  arm::Driver arm_;
};

}  // namespace

Result<> Work::wait_until(core::Duration patience, const std::function<Result<std::string>()>& attempt) const {
  const core::Time start = session.clock.now();
  std::string shown;
  while (true) {
    const Result<std::string> waiting = attempt();
    if (waiting && waiting->empty()) return {};
    if (!waiting && !is_passing(waiting.error())) return std::unexpected(waiting.error());

    const core::Duration elapsed = session.clock.now() - start;
    if (elapsed >= patience) {
      if (!waiting) return std::unexpected(waiting.error());
      return fail(fmt::format("after {}: {}", core::counted(elapsed / 1min, "minute"), *waiting));
    }
    const std::string& words = waiting ? *waiting : waiting.error().message;
    if (words != std::exchange(shown, words)) events.progressed(step, words);
    if (!session.clock.sleep_for(std::clamp<core::Duration>(elapsed / 4, 200ms, 5s), session.stop))
      return core::interrupted();
  }
}

Result<> Work::persist(const std::function<Result<>()>& attempt) const {
  return wait_until(2min, [&] { return attempt().transform([] { return std::string(); }); });
}

void Job::add(engine::Step step, Task task) {
  if (task) tasks[step.resource.id] = std::move(task);
  plan.steps.push_back(std::move(step));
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

std::vector<engine::Outcome> run(const Session& session, const Job& job, engine::Events& events) {
  JobDriver driver(session, job, events);
  return engine::execute(job.plan, driver, events, session.clock, session.stop);
}

}  // namespace azkctl::lifecycle
