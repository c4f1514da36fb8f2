#include "base/core/quantity.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace azkctl::core {
namespace {

Quantity quantity_of(std::string_view text) { return parse_quantity(text).value(); }

RC_GTEST_PROP(Quantity, ReadsWhatItPrints, (std::uint32_t digits, bool whole)) {
  const Quantity quantity{(std::int64_t{digits} << *rc::gen::inRange(0, 20)) * (whole ? 1000 : 1)};
  RC_ASSERT(parse_quantity(format_as(quantity)) == quantity);
}

RC_GTEST_PROP(Quantity, IsTheSameInEveryUnit, (std::uint16_t count)) {
  const auto in = [&](std::int64_t factor, std::string_view unit) {
    return quantity_of(fmt::format("{}{}", count * factor, unit));
  };
  RC_ASSERT(in(1, "Gi") == in(1024, "Mi") && in(1, "Ki") == in(1024, ""));
  RC_ASSERT(in(1, "G") == in(1, "e9") && in(1, "") == in(1000, "m"));
}

RC_GTEST_PROP(Quantity, AddsAndMultipliesAsNumbersDo, (std::uint32_t a, std::uint32_t b)) {
  const auto milli = [](std::int64_t count) { return quantity_of(fmt::format("{}m", count)); };
  RC_ASSERT(milli(a) + milli(b) == milli(std::int64_t{a} + b));
  RC_ASSERT(milli(a) * 3 == milli(a) + milli(a) + milli(a));
}

RC_GTEST_PROP(Quantity, RoundsUpAndByLessThanOneStep, (std::uint32_t millionths)) {
  const Quantity quantity = quantity_of(fmt::format("{}u", millionths));
  RC_ASSERT(quantity.thousandths == (std::int64_t{millionths} + 999) / 1000);
  RC_ASSERT(quantity.whole() == (std::int64_t{millionths} + 999'999) / 1'000'000);
}

TEST(Quantity, ReadsFractions) {
  EXPECT_EQ(quantity_of("1.5Gi"), quantity_of("1536Mi"));
  EXPECT_EQ(quantity_of(".25"), quantity_of("250m"));
}

TEST(Quantity, RefusesOtherUnitsAndWhatItCannotHold) {
  for (const char* text : {"", ".", "-1", "1GB", "1gi", "1 Gi", "1.2.3", "1e", "1e99", "9Pi", "99999999999999999999"}) {
    EXPECT_FALSE(parse_quantity(text)) << text;
  }
}

}  // namespace
}  // namespace azkctl::core
