#include <ranges>

#include "base/core/text.h"
#include "planes/health.h"

namespace azkctl::planes {
namespace {

// Of digits that start as 20260131.
std::optional<std::chrono::sys_days> day_in(std::string_view digits) {
  if (digits.size() < 8 || !digits.starts_with("20")) return std::nullopt;
  const auto number = static_cast<unsigned>(core::parse_integer(digits.substr(0, 8)).value_or(0));
  const std::chrono::year_month_day day{std::chrono::year(static_cast<int>(number / 10'000)),
                                        std::chrono::month(number / 100 % 100), std::chrono::day(number % 100)};
  return day.ok() ? std::optional(std::chrono::sys_days(day)) : std::nullopt;
}

}  // namespace

// Azure has no field for it, but publishers put the day into the version. The test has their forms.
std::optional<std::chrono::days> age_of_image(std::string_view version, core::Time now) {
  const auto parts = core::split(version.substr(version.find_last_of("-:") + 1), '.');
  if (parts.size() != 3) return std::nullopt;
  const std::string last = (parts[2].size() == 6 ? "20" : "") + std::string(parts[2]);
  for (const std::string& digits :
       {last, std::string(parts[1]), parts | std::views::join | std::ranges::to<std::string>()}) {
    if (const auto day = day_in(digits); day && *day <= now) return std::chrono::floor<std::chrono::days>(now - *day);
  }
  return std::nullopt;
}

}  // namespace azkctl::planes
