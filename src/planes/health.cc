#include "planes/health.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/core/text.h"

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

void note_temporary_pool(const std::string& pool, const Json& tags, Health& health) {
  if (!tags.contains(marks::replaces_tag)) return;
  health.notes.push_back(
      fmt::format("pool {} is the temporary pool for {}, which is being replaced; if no run is active, `azkctl apply` "
                  "finishes the replacement",
                  pool, core::text_at(tags, core::child_pointer("", marks::replaces_tag))));
}

void note_expiry(const std::string& what, const Result<core::Time>& end, core::Time now, std::string_view remedy,
                 Health& health) {
  if (!end) return;
  health.expiries.push_back({what, *end});
  if (*end - now < renewal_margin)
    health.problems.push_back(fmt::format("{} expires at {}; {}", what, core::timestamp(*end), remedy));
}

}  // namespace azkctl::planes
