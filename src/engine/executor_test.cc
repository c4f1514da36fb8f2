#include "engine/executor.h"

#include <mutex>

#include <gtest/gtest.h>

#include "base/core/simulated_clock.h"

namespace azkctl::engine {
namespace {

using namespace std::chrono_literals;

// Each step takes its `usual` time, and fails if its reason says so.
class Executor : public testing::Test, public Driver, public Events {
 protected:
  Step& add(const std::string& name, core::Duration takes, const std::vector<std::string>& after = {}) {
    for (const std::string& earlier : after) plan.steps.order({ResourceId(earlier)}, ResourceId(name));
    return plan.steps.add({.action = Action::Create, .resource = {.id = ResourceId(name)}, .usual = takes});
  }

  std::vector<Fate> run() {
    std::vector<Fate> fates;
    for (const Outcome& outcome : execute(PassedPlan::from(plan, {}).value(), *this, *this, clock, stop.get_token()))
      fates.push_back(outcome.fate);
    return fates;
  }

  Result<> carry_out(const Step& step, const Pass& /*pass*/) override {
    if (!clock.sleep_for(step.usual, stop.get_token())) return core::interrupted();
    if (step.reason == "stop") stop.request_stop();
    return step.reason == "fail" ? fail("it failed") : Result<>();
  }

  void started(const Step& step) override {
    const std::scoped_lock lock(mutex);
    starts[step.resource.id.text()] = clock.now() - core::Time();
  }

  core::SimulatedClock clock{core::Time()};
  std::stop_source stop;
  Plan plan;
  std::mutex mutex;
  std::map<std::string, core::Duration> starts;
};

TEST_F(Executor, StartsAStepTheMomentItsDependenciesEnd) {
  add("slow", 10min);
  add("quick", 1min);
  add("next", 1min, {"quick"});
  add("last", 1min, {"next", "slow"});
  run();

  EXPECT_EQ(starts, (decltype(starts){{"slow", 0min}, {"quick", 0min}, {"next", 1min}, {"last", 10min}}));
}

TEST_F(Executor, WritesSiblingsOfOneParentInTurn) {
  add("a", 1min).resource.exclusion = "net";
  add("b", 1min).resource.exclusion = "NET";
  add("c", 1min).resource.exclusion = "other";
  run();

  EXPECT_EQ(starts, (decltype(starts){{"a", 0min}, {"b", 1min}, {"c", 0min}}));
}

TEST_F(Executor, AFailureStopsOnlyItsDependantsEvenThroughWhatIsKept) {
  add("bad", 1min).reason = "fail";
  add("kept", 0min, {"bad"}).action = Action::Keep;
  add("dependant", 1min, {"kept"});
  add("independent", 5min);

  EXPECT_EQ(run(), (std::vector{Fate::Failed, Fate::Skipped, Fate::Skipped, Fate::Done}));
}

TEST_F(Executor, AStopEndsWhatRunsAndStartsNothingMore) {
  add("first", 1min).reason = "stop";
  add("long", 1h);
  add("second", 1min, {"first"});

  EXPECT_EQ(run(), (std::vector{Fate::Done, Fate::Interrupted, Fate::Skipped}));
}

TEST_F(Executor, HoldsToItsLimitOfStepsAtOnce) {
  for (int i = 0; i <= most_steps_at_once; ++i) add(std::to_string(i), 1min);
  run();

  EXPECT_EQ(std::ranges::count_if(starts, [](const auto& start) { return start.second == 0min; }), most_steps_at_once);
  EXPECT_EQ(clock.now() - core::Time(), 2min);
}

}  // namespace
}  // namespace azkctl::engine
