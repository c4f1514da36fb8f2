#include "engine/executor.h"

#include <mutex>
#include <set>

#include "base/core/task_group.h"

namespace azkctl::engine {
namespace {

// Hands out the steps that can start, and is told which ended. Not thread-safe.
class ReadyQueue {
 public:
  explicit ReadyQueue(const PassedPlan& passed) : plan_(passed.plan()), order_(passed.order()) {
    for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
      if (order_.unmet[i] == 0) ready_.insert(i);
    }
  }

  // The earliest ready step whose exclusion key is free.
  std::optional<std::size_t> take() {
    const auto free = std::ranges::find_if(ready_, [&](std::size_t i) { return !locked_.contains(key_of(i)); });
    if (free == ready_.end() || running_ == most_steps_at_once) return std::nullopt;
    const std::size_t index = ready_.extract(free).value();
    if (!key_of(index).empty()) locked_.insert(key_of(index));
    ++running_;
    return index;
  }

  void end(std::size_t index, bool succeeded) {
    locked_.erase(key_of(index));
    --running_;
    if (!succeeded) return;
    for (const std::size_t dependant : order_.dependants[index]) {
      if (--order_.unmet[dependant] == 0) ready_.insert(dependant);
    }
  }

 private:
  const std::string& key_of(std::size_t index) const { return plan_.steps[index].resource.exclusion; }

  const Plan& plan_;
  Order order_;
  std::set<std::size_t> ready_;
  std::set<std::string, core::LessIgnoringCase> locked_;
  int running_ = 0;
};

// There is no coordinating thread: each step that ends starts what it made ready.
class Execution {
 public:
  Execution(const PassedPlan& passed, Driver& driver, Events& events, core::Clock& clock, const std::stop_token& stop)
      : passed_(passed),
        plan_(passed.plan()),
        driver_(driver),
        events_(events),
        clock_(clock),
        stop_(stop),
        queue_(passed),
        outcomes_(plan_.steps.size()),
        tasks_(clock) {}

  std::vector<Outcome> run() && {
    start_ready(std::unique_lock(mutex_));
    tasks_.wait();
    return std::move(outcomes_);
  }

 private:
  void start_ready(std::unique_lock<std::mutex> /*held*/) {
    while (const auto index = stop_.stop_requested() ? std::nullopt : queue_.take()) {
      if (plan_.steps[*index].action == Action::Keep) {
        outcomes_[*index].fate = Fate::Done;
        queue_.end(*index, true);
      } else {
        tasks_.spawn([this, index] { run_step(*index); });
      }
    }
  }

  void run_step(std::size_t index) {
    const Step& step = plan_.steps[index];
    events_.started(step);
    const core::Time start = clock_.now();
    const Result<> result = driver_.carry_out(step, passed_.pass_for(index));
    Outcome outcome{.fate = Fate::Done, .elapsed = clock_.now() - start};
    if (!result) {
      outcome.fate = result.error().code == core::codes::interrupted ? Fate::Interrupted : Fate::Failed;
      outcome.error = result.error();
    }
    events_.ended(step, outcome);

    std::unique_lock lock(mutex_);
    outcomes_[index] = std::move(outcome);
    queue_.end(index, result.has_value());
    start_ready(std::move(lock));
  }

  const PassedPlan& passed_;
  const Plan& plan_;
  Driver& driver_;
  Events& events_;
  core::Clock& clock_;
  const std::stop_token& stop_;
  std::mutex mutex_;
  ReadyQueue queue_;
  std::vector<Outcome> outcomes_;
  core::TaskGroup tasks_;
};

}  // namespace

std::vector<Outcome> execute(const PassedPlan& passed, Driver& driver, Events& events, core::Clock& clock,
                             const std::stop_token& stop) {
  return Execution(passed, driver, events, clock, stop).run();
}

}  // namespace azkctl::engine
