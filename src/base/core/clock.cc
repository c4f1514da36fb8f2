#include "base/core/clock.h"

#include <condition_variable>
#include <mutex>

#include <fmt/chrono.h>

namespace azkctl::core {

Time SystemClock::now() {
  return std::chrono::time_point_cast<Duration>(start_ + (std::chrono::steady_clock::now() - steady_start_));
}

bool SystemClock::sleep_for(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

std::string timestamp(Time time) { return fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(time)); }

std::optional<Time> parse_timestamp(const std::string& text) {
  std::tm parts{};
  if (::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr) return std::nullopt;
  return Time(std::chrono::seconds(::timegm(&parts)));
}

}  // namespace azkctl::core
