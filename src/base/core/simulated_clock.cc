#include "base/core/simulated_clock.h"

namespace azkctl::core {

Time SimulatedClock::now() {
  const std::scoped_lock lock(mutex_);
  return now_;
}

bool SimulatedClock::sleep_for(Duration duration, const std::stop_token& stop) {
  if (stop.stop_requested()) return false;
  Sleeper sleeper;
  std::unique_lock lock(mutex_);
  const auto entry = sleepers_.emplace(now_ + std::max(duration, Duration::zero()), &sleeper);
  lock.unlock();
  const std::stop_callback wake_early(stop, [&] {
    const std::scoped_lock held(mutex_);
    if (sleeper.woken) return;
    sleepers_.erase(entry);
    sleepers_.emplace(now_, &sleeper);
  });
  end_turn();
  await_turn(sleeper);
  return !stop.stop_requested();
}

std::function<void()> SimulatedClock::reserve_turn() {
  const auto sleeper = std::make_shared<Sleeper>();
  const std::scoped_lock lock(mutex_);
  sleepers_.emplace(now_, sleeper.get());
  return [this, sleeper] { await_turn(*sleeper); };
}

void SimulatedClock::end_turn() {
  const std::scoped_lock lock(mutex_);
  if (sleepers_.empty()) return;
  const auto next = sleepers_.extract(sleepers_.begin());
  now_ = next.key();
  next.mapped()->woken = true;
  next.mapped()->signal.notify_one();
}

void SimulatedClock::await_turn(Sleeper& sleeper) {
  std::unique_lock lock(mutex_);
  sleeper.signal.wait(lock, [&] { return sleeper.woken; });
}

}  // namespace azkctl::core
