// A clock under which one thread runs at a time, in an order that never varies. When that thread sleeps, time jumps to
// the next wake-up.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "base/core/clock.h"

namespace azkctl::core {

// The thread that makes it has the first turn. Start further threads through a TaskGroup.
class SimulatedClock final : public Clock {
 public:
  explicit SimulatedClock(Time start = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1)) : now_(start) {}

  Time now() override;
  bool sleep_for(Duration duration, const std::stop_token& stop) override;
  std::function<void()> reserve_turn() override;
  void end_turn() override;

 private:
  struct Sleeper {
    std::condition_variable signal;
    bool woken = false;
  };

  void await_turn(Sleeper& sleeper);

  std::mutex mutex_;
  Time now_;
  std::multimap<Time, Sleeper*> sleepers_;  // Those of one time are in the order in which they came.
};

}  // namespace azkctl::core
