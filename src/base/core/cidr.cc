#include "base/core/cidr.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::core {
namespace {

// No sign and no leading zero, which some programs read as octal.
std::optional<int> plain_number(std::string_view text, int most) {
  const auto value = parse_integer(text);
  if (!value || *value < 0 || *value > most || fmt::to_string(*value) != text) return std::nullopt;
  return static_cast<int>(*value);
}

}  // namespace

Result<Ipv4> parse_ipv4(std::string_view text) {
  const auto octets = split(text, '.');
  Ipv4 address;
  for (const std::string_view octet : octets) {
    const auto value = plain_number(octet, 255);
    if (!value || octets.size() != 4) {
      return fail(fmt::format("'{}' is not an IPv4 address", text), "write four numbers up to 255, as 10.0.0.10");
    }
    address.bits = address.bits << 8U | static_cast<std::uint32_t>(*value);
  }
  return address;
}

Result<Cidr> parse_cidr(std::string_view text) {
  const auto parts = split(text, '/');
  const auto address = parse_ipv4(parts[0]);
  const auto prefix = parts.size() == 2 ? plain_number(parts[1], 32) : std::nullopt;
  if (!address || !prefix) {
    return fail(fmt::format("'{}' is not an IPv4 range", text),
                address && parts.size() == 1 ? fmt::format("for a single address, write {}/32", text)
                                             : "write an address and a prefix length, as 10.224.0.0/16");
  }
  const Cidr range = enclosing(*address, *prefix);
  if (range.address != *address) {
    return fail(fmt::format("{} does not start at the first address of its range", text), fmt::format("use {}", range));
  }
  return range;
}

Cidr enclosing(Ipv4 address, int prefix) {
  const std::uint64_t size = Cidr{.prefix = prefix}.size();
  return {.address = {static_cast<std::uint32_t>(address.bits / size * size)}, .prefix = prefix};
}

std::vector<Cidr> without(const std::vector<Cidr>& ranges, const std::vector<Cidr>& holes) {
  std::vector<Cidr> left;
  for (std::vector<Cidr> open{Cidr()}; !open.empty();) {
    const Cidr part = open.back();
    open.pop_back();
    const auto holds_it = [&](Cidr each) { return each.contains(part); };
    const auto meets_it = [&](Cidr each) { return each.overlaps(part); };
    if (std::ranges::none_of(ranges, meets_it) || std::ranges::any_of(holes, holds_it)) continue;
    if (std::ranges::any_of(ranges, holds_it) && std::ranges::none_of(holes, meets_it)) {
      left.push_back(part);
    } else {
      open.push_back({part.at(static_cast<std::uint32_t>(part.size() / 2)), part.prefix + 1});
      open.push_back({part.address, part.prefix + 1});
    }
  }
  return left;
}

std::string format_as(Ipv4 address) {
  const std::uint32_t bits = address.bits;
  return fmt::format("{}.{}.{}.{}", bits >> 24U, bits >> 16U & 255U, bits >> 8U & 255U, bits & 255U);
}

std::string format_as(Cidr range) { return fmt::format("{}/{}", range.address, range.prefix); }

}  // namespace azkctl::core
