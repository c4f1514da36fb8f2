#include "base/core/simulated_clock.h"

#include <gtest/gtest.h>

#include "base/core/task_group.h"

namespace azkctl::core {
namespace {

using namespace std::chrono_literals;

TEST(SimulatedClock, WakesSleepersInOrderAndEndsWithTheLongest) {
  SimulatedClock clock;
  const Time start = clock.now();
  std::vector<Duration> woken;  // The clock lets one sleeper run at a time.
  TaskGroup tasks(clock);
  for (const Duration nap : {3h, 1h, 2h}) {
    tasks.spawn([&, nap] {
      EXPECT_TRUE(clock.sleep_for(nap, {}));
      woken.push_back(clock.now() - start);
    });
  }
  tasks.wait();

  EXPECT_EQ(woken, (std::vector<Duration>{1h, 2h, 3h}));
  EXPECT_EQ(clock.now() - start, 3h);
}

TEST(SimulatedClock, WaitsForTasksThatTasksSpawn) {
  SimulatedClock clock;
  const Time start = clock.now();
  TaskGroup tasks(clock);
  tasks.spawn([&] {
    EXPECT_TRUE(clock.sleep_for(1h, {}));
    tasks.spawn([&] { EXPECT_TRUE(clock.sleep_for(1h, {})); });
  });
  tasks.wait();

  EXPECT_EQ(clock.now() - start, 2h);
}

TEST(SimulatedClock, LetsTasksTakeTurnsInTheOrderInWhichTheyCame) {
  SimulatedClock clock{Time()};
  std::stop_source stop;
  std::string turns;
  TaskGroup tasks(clock);
  for (const char name : {'a', 'b', 'c'}) {
    tasks.spawn([&, name] {
      turns += name;
      turns += clock.sleep_for(name == 'a' ? 9h : 1h, name == 'a' ? stop.get_token() : std::stop_token()) ? name : '!';
      stop.request_stop();
    });
  }
  turns += '-';
  tasks.wait();

  EXPECT_EQ(turns, "-abcbc!");
  EXPECT_EQ(clock.now() - Time(), 1h);
}

TEST(SystemClock, AStopEndsASleep) {
  SystemClock clock;
  std::stop_source stop;
  TaskGroup tasks(clock);
  tasks.spawn([&] { EXPECT_FALSE(clock.sleep_for(24h, stop.get_token())); });
  stop.request_stop();
}

}  // namespace
}  // namespace azkctl::core
