// Time as an effect. Every wait goes through a Clock, so that tests run hours of Azure in milliseconds.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

namespace azkctl::core {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// As 2026-01-31T12:00:00Z. Kubernetes and Azure write times in UTC; a fraction of a second is dropped.
std::string timestamp(Time time);
std::optional<Time> parse_timestamp(const std::string& text);

// In UTC.
inline std::chrono::year_month_day date_of(Time time) { return std::chrono::floor<std::chrono::days>(time); }

class Clock {
 public:
  virtual ~Clock() = default;

  virtual Time now() = 0;

  // False if `stop` fired first. Hold no mutex across it: a simulated clock would wait for the mutex's waiters.
  [[nodiscard]] virtual bool sleep_for(Duration duration, const std::stop_token& stop) = 0;

  // For TaskGroup, since a simulated clock lets threads take turns. A new thread first calls what `reserve_turn` has
  // returned, and a thread that ends or blocks calls `end_turn`.
  virtual std::function<void()> reserve_turn() {
    return [] {};
  }
  virtual void end_turn() {}
};

// The time of day at start-up, advanced by a monotonic clock, so that no deadline jumps.
class SystemClock final : public Clock {
 public:
  Time now() override;
  bool sleep_for(Duration duration, const std::stop_token& stop) override;

 private:
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point steady_start_ = std::chrono::steady_clock::now();
};

}  // namespace azkctl::core
