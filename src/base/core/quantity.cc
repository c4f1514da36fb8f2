#include "base/core/quantity.h"

#include <array>
#include <limits>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::core {
namespace {

struct Scale {
  std::string_view suffix;
  int twos = 0;
  int tens = 0;
};

constexpr auto scales = std::to_array<Scale>({{"Ei", 60, 0},
                                              {"Pi", 50, 0},
                                              {"Ti", 40, 0},
                                              {"Gi", 30, 0},
                                              {"Mi", 20, 0},
                                              {"Ki", 10, 0},
                                              {"", 0, 0},
                                              {"n", 0, -9},
                                              {"u", 0, -6},
                                              {"m", 0, -3},
                                              {"k", 0, 3},
                                              {"M", 0, 6},
                                              {"G", 0, 9},
                                              {"T", 0, 12},
                                              {"P", 0, 15},
                                              {"E", 0, 18}});

std::optional<Scale> scale_of(std::string_view suffix) {
  for (const Scale& scale : scales) {
    if (scale.suffix == suffix) return scale;
  }
  const auto exponent =
      suffix.starts_with('e') || suffix.starts_with('E') ? parse_integer(suffix.substr(1)) : std::nullopt;
  if (!exponent || *exponent < -99 || *exponent > 99) return std::nullopt;
  return Scale{.tens = static_cast<int>(*exponent)};
}

}  // namespace

Result<Quantity> parse_quantity(std::string_view text) {
  const std::string_view unsigned_text = text.starts_with('+') ? text.substr(1) : text;
  const std::string_view number = unsigned_text.substr(0, unsigned_text.find_first_not_of("0123456789."));
  const auto parts = split(number, '.');
  const std::string_view fraction = parts.size() > 1 ? parts[1] : "";
  const auto digits = parse_integer(std::string(parts[0]).append(fraction));
  const auto scale = scale_of(unsigned_text.substr(number.size()));
  if (!digits || !scale || parts.size() > 2) {
    return fail(fmt::format("'{}' is not a quantity", text), "write it as 250m, 2 or 512Mi");
  }

  constexpr auto most = std::numeric_limits<std::int64_t>::max();
  auto value = static_cast<__int128_t>(*digits) << scale->twos;
  int tens = scale->tens + 3 - static_cast<int>(fraction.size());
  for (; tens > 0 && value <= most; --tens) value *= 10;
  for (; tens < 0; ++tens) value = (value + 9) / 10;
  if (value > most) return fail(fmt::format("the quantity {} is too large", text), "the limit is 8Pi");
  return Quantity{static_cast<std::int64_t>(value)};
}

std::string format_as(Quantity quantity) {
  if (quantity.thousandths % 1000 != 0) return fmt::format("{}m", quantity.thousandths);
  const std::int64_t whole = quantity.whole();
  for (const Scale& scale : scales) {
    const std::int64_t unit = std::int64_t{1} << scale.twos;
    if (whole != 0 && whole % unit == 0) return fmt::format("{}{}", whole / unit, scale.suffix);
  }
  return "0";
}

}  // namespace azkctl::core
