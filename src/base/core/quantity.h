// Kubernetes resource quantities: "250m", "512Mi", "1.5", "1e3".
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/core/result.h"

namespace azkctl::core {

// Held in thousandths, rounded up as Kubernetes does. That reaches to 8 PiB.
struct Quantity {
  std::int64_t thousandths = 0;

  std::int64_t whole() const { return (thousandths / 1000) + (thousandths % 1000 > 0 ? 1 : 0); }

  friend Quantity operator+(Quantity a, Quantity b) { return {a.thousandths + b.thousandths}; }
  friend Quantity operator*(Quantity a, std::int64_t times) { return {a.thousandths * times}; }
  auto operator<=>(const Quantity&) const = default;
};

// Negative quantities are refused: no resource has one.
Result<Quantity> parse_quantity(std::string_view text);

// With the largest binary suffix that loses nothing.
std::string format_as(Quantity quantity);

}  // namespace azkctl::core
