// The functions of IPv4 and IPv6 ranges.
#include <algorithm>
#include <array>

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/core/text.h"
#include "terraform/hcl/functions.h"

namespace azkctl::hcl {
namespace {

__extension__ using Bits = unsigned __int128;

// The number with so many of its lowest bits set.
Bits ones(std::int64_t count) { return count >= 128 ? ~Bits{0} : (Bits{1} << count) - 1; }

struct Range {
  Bits address = 0;
  int prefix = 0;
  int width = 0;  // 32 or 128.

  Bits last_index() const { return ones(width - prefix); }

  std::string address_text() const {
    std::array<unsigned char, 16> bytes{};
    for (int i = 0; i < width / 8; ++i) bytes.at(i) = static_cast<unsigned char>(address >> (width - (8 * (i + 1))));
    std::array<char, INET6_ADDRSTRLEN> written{};
    return inet_ntop(width == 32 ? AF_INET : AF_INET6, bytes.data(), written.data(), written.size());
  }

  Value value() const { return text(fmt::format("{}/{}", address_text(), prefix)); }
};

// Unlike a range in our own file, it may have bits set beyond its prefix.
Result<Range> range_of(const Value& written) {
  const auto parts = core::split(written.text, '/');
  Range range{.width = written.text.contains(':') ? 128 : 32};
  const std::int64_t prefix = parts.size() == 2 ? core::parse_integer(parts[1]).value_or(-1) : -1;
  std::array<unsigned char, 16> bytes{};
  if (inet_pton(range.width == 32 ? AF_INET : AF_INET6, std::string(parts[0]).c_str(), bytes.data()) != 1 ||
      prefix < 0 || prefix > range.width)
    return fail("a range of addresses is needed");
  for (int i = 0; i < range.width / 8; ++i) range.address = range.address << 8U | bytes.at(i);
  range.prefix = static_cast<int>(prefix);
  range.address &= ~range.last_index();
  return range;
}

Result<Range> part_of(Range range, std::int64_t more_bits, Bits index) {
  if (more_bits < 0 || range.prefix + more_bits > range.width || index > ones(more_bits))
    return fail("the range has no room for that subnet or host");
  range.prefix += static_cast<int>(more_bits);
  range.address += index * (range.last_index() + 1);
  return range;
}

Result<Value> cidr_subnet(const Items& a) {
  const Range range = TRY(range_of(a[0]));
  return TRY(part_of(range, whole(a[1]), whole(a[2]))).value();
}

// A negative index counts from the end.
Result<Value> cidr_host(const Items& a) {
  const Range range = TRY(range_of(a[0]));
  const Bits index = whole(a[1]) + (a[1].number < 0 ? range.last_index() + 1 : 0);
  return text(TRY(part_of(range, range.width - range.prefix, index)).address_text());
}

Result<Value> cidr_subnets(const Items& a) {
  const Range range = TRY(range_of(a[0]));
  Items parts;
  for (Bits used = 0; const Value& bits : std::span(a).subspan(1)) {
    if (whole(bits) < 1) return fail("each part needs a longer prefix");
    const Bits size = TRY(part_of(range, whole(bits), 0)).last_index() + 1;
    const Bits index = (used + size - 1) / size;
    parts.push_back(TRY(part_of(range, whole(bits), index)).value());
    used = (index + 1) * size;
  }
  return list(std::move(parts));
}

Result<Value> cidr_netmask(const Items& a) {
  Range range = TRY(range_of(a[0]));
  if (range.width != 32) return fail("an IPv4 range is needed");
  range.address = ~range.last_index();
  return text(range.address_text());
}

constexpr auto all_address_functions = std::to_array<Function>({
    {"cidrhost", "tn", cidr_host},
    {"cidrnetmask", "t", cidr_netmask},
    {"cidrsubnet", "tnn", cidr_subnet},
    {"cidrsubnets", "t|n*", cidr_subnets},
});

}  // namespace

std::span<const Function> address_functions() { return all_address_functions; }

}  // namespace azkctl::hcl
