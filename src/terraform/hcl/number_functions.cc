// The functions of numbers and types.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "terraform/hcl/functions.h"

namespace azkctl::hcl {
namespace {

Result<Value> parse_in_base(const Items& a) {
  std::int64_t result = 0;
  const std::string_view digits = a[0].text;
  if (whole(a[1]) < 2 || whole(a[1]) > 36) return fail("the base must be 2 to 36");
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), result, static_cast<int>(whole(a[1])));
  if (error != std::errc() || end != digits.end()) return fail("the text is not a number in that base");
  return number(static_cast<double>(result));
}

Result<Value> cast(const Value& value, Kind kind) { return value.is(Kind::Null) ? value : convert(value, kind); }

Result<Value> made_sensitive(Value value) {
  value.secret = true;
  return value;
}

using R = Result<Value>;
constexpr auto all_number_functions = std::to_array<Function>({
    {"abs", "n", [](const Items& a) -> R { return number(std::abs(a[0].number)); }},
    {"ceil", "n", [](const Items& a) -> R { return number(std::ceil(a[0].number)); }},
    {"floor", "n", [](const Items& a) -> R { return number(std::floor(a[0].number)); }},
    {"signum", "n", [](const Items& a) -> R { return number(a[0].number == 0 ? 0 : std::copysign(1, a[0].number)); }},
    {"pow", "nn", [](const Items& a) { return finite_number(std::pow(a[0].number, a[1].number)); }},
    {"log", "nn", [](const Items& a) { return finite_number(std::log(a[0].number) / std::log(a[1].number)); }},
    {"min", "n*", [](const Items& a) -> R { return std::ranges::min(a, {}, &Value::number); }},
    {"max", "n*", [](const Items& a) -> R { return std::ranges::max(a, {}, &Value::number); }},
    {"parseint", "tn", parse_in_base},
    {"tostring", "a", [](const Items& a) { return cast(a[0], Kind::Text); }, true},
    {"tonumber", "a", [](const Items& a) { return cast(a[0], Kind::Number); }},
    {"tobool", "a", [](const Items& a) { return cast(a[0], Kind::Bool); }},
    {"sensitive", "a", [](const Items& a) { return made_sensitive(a[0]); }, true},
});

}  // namespace

std::span<const Function> number_functions() { return all_number_functions; }

}  // namespace azkctl::hcl
