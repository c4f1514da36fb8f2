// The functions of numbers, addresses and types.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "base/core/cidr.h"
#include "base/core/text.h"
#include "terraform/hcl/functions.h"

namespace azkctl::hcl {
namespace {

Result<Value> finite(double amount) {
  if (!std::isfinite(amount)) return fail("the result is no finite number");
  return number(amount);
}

// Unlike a range in our own file, it may have bits set beyond its prefix.
Result<core::Cidr> range_of(const Value& written) {
  const auto parts = core::split(written.text, '/');
  const auto address = core::parse_ipv4(parts[0]);
  const std::int64_t prefix = parts.size() == 2 ? core::parse_integer(parts[1]).value_or(-1) : -1;
  if (!address || prefix < 0 || prefix > 32) return fail("an IPv4 range is needed");
  return core::enclosing(*address, static_cast<int>(prefix));
}

Result<core::Cidr> part_of(const core::Cidr& range, std::int64_t more_bits, std::int64_t index) {
  if (more_bits < 0 || range.prefix + more_bits > 32 || index < 0 || index >= std::int64_t{1} << more_bits)
    return fail("the range has no room for that");
  core::Cidr part{.prefix = range.prefix + static_cast<int>(more_bits)};
  part.address = range.at(static_cast<std::uint32_t>(index * part.size()));
  return part;
}

Result<Value> cidr_host(const Items& a) {
  const core::Cidr range = TRY(range_of(a[0]));
  const std::int64_t index = whole(a[1]) + (a[1].number < 0 ? static_cast<std::int64_t>(range.size()) : 0);
  return text(fmt::to_string(TRY(part_of(range, 32 - range.prefix, index)).address));
}

Result<Value> cidr_subnets(const Items& a) {
  const core::Cidr range = TRY(range_of(a[0]));
  Items parts;
  for (std::uint64_t used = 0; const Value& bits : std::span(a).subspan(1)) {
    const std::uint64_t size = TRY(part_of(range, whole(bits), 0)).size();
    const std::uint64_t index = (used + size - 1) / size;
    parts.push_back(text(fmt::to_string(TRY(part_of(range, whole(bits), static_cast<std::int64_t>(index))))));
    used = (index + 1) * size;
  }
  return list(std::move(parts));
}

Result<Value> parse_in_base(const Items& a) {
  std::int64_t result = 0;
  const std::string_view digits = a[0].text;
  if (whole(a[1]) < 2 || whole(a[1]) > 36) return fail("the base must be 2 to 36");
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), result, static_cast<int>(whole(a[1])));
  if (error != std::errc() || end != digits.end()) return fail("the text is no number in that base");
  return number(static_cast<double>(result));
}

Result<Value> cast(const Value& value, Kind kind) { return value.is(Kind::Null) ? value : convert(value, kind); }

Result<Value> marked(Value value) {
  value.secret = true;
  return value;
}

using R = Result<Value>;
constexpr auto all_number_functions = std::to_array<Function>({
    {"abs", "n", [](const Items& a) -> R { return number(std::abs(a[0].number)); }},
    {"ceil", "n", [](const Items& a) -> R { return number(std::ceil(a[0].number)); }},
    {"floor", "n", [](const Items& a) -> R { return number(std::floor(a[0].number)); }},
    {"signum", "n", [](const Items& a) -> R { return number(a[0].number == 0 ? 0 : std::copysign(1, a[0].number)); }},
    {"pow", "nn", [](const Items& a) { return finite(std::pow(a[0].number, a[1].number)); }},
    {"log", "nn", [](const Items& a) { return finite(std::log(a[0].number) / std::log(a[1].number)); }},
    {"min", "n*", [](const Items& a) -> R { return std::ranges::min(a, {}, &Value::number); }},
    {"max", "n*", [](const Items& a) -> R { return std::ranges::max(a, {}, &Value::number); }},
    {"parseint", "tn", parse_in_base},
    {"cidrhost", "tn", cidr_host},
    {"cidrsubnets", "t|n*", cidr_subnets},
    {"cidrsubnet", "tnn",
     [](const Items& a) -> R {
       const Result<core::Cidr> range = range_of(a[0]);
       return text(fmt::to_string(TRY(range ? part_of(*range, whole(a[1]), whole(a[2])) : range)));
     }},
    {"cidrnetmask", "t",
     [](const Items& a) -> R {
       return text(fmt::to_string(core::enclosing({~0U}, TRY(range_of(a[0])).prefix).address));
     }},
    {"tostring", "a", [](const Items& a) { return cast(a[0], Kind::Text); }, true},
    {"tonumber", "a", [](const Items& a) { return cast(a[0], Kind::Number); }},
    {"tobool", "a", [](const Items& a) { return cast(a[0], Kind::Bool); }},
    {"sensitive", "a", [](const Items& a) { return marked(a[0]); }, true},
});

}  // namespace

std::span<const Function> number_functions() { return all_number_functions; }

}  // namespace azkctl::hcl
