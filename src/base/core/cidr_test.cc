#include "base/core/cidr.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace azkctl::core {
namespace {

// Ranges near one another, as random ones would hardly ever meet.
Cidr range_near(std::uint32_t base) {
  return enclosing({base ^ *rc::gen::inRange(0U, 1024U)}, *rc::gen::resize(100, rc::gen::inRange(0, 33)));
}

std::uint64_t end_of(Cidr range) { return range.address.bits + range.size(); }

RC_GTEST_PROP(Cidr, ReadsWhatItPrints, (std::uint32_t base)) {
  const Cidr range = range_near(base);
  RC_ASSERT(parse_cidr(format_as(range)) == range);
}

RC_GTEST_PROP(Cidr, OverlapsAndContainsAsIntervalsDo, (std::uint32_t base)) {
  const Cidr a = range_near(base);
  const Cidr b = range_near(base);
  RC_ASSERT(a.overlaps(b) == (a.address.bits < end_of(b) && b.address.bits < end_of(a)));
  RC_ASSERT(a.contains(b) == (a.address <= b.address && end_of(b) <= end_of(a)));
}

RC_GTEST_PROP(Cidr, HoldsExactlyItsOwnAddresses, (std::uint32_t base)) {
  const Cidr range = range_near(base);
  RC_ASSERT(range.contains(range.at(0)) && range.contains(range.at(range.size() - 1)));
  RC_ASSERT(range.prefix == 0 || !(range.contains(range.at(range.size())) || range.contains(range.at(-1))));
}

TEST(Cidr, NamesTheRangeMeantByAnAddressInsideIt) {
  EXPECT_EQ(parse_cidr("10.50.1.5/24").error().help, "use 10.50.1.0/24");
}

TEST(Cidr, RefusesWhatOtherProgramsWouldReadDifferently) {
  for (const char* text : {"", "10.0.0.0", "10.0.0/8", "010.0.0.0/8", "10.0.0.256/32", "10.0.0.0/33", "10.0.0.0/-0",
                           "10.0.0.0/8/8", "+10.0.0.0/8", "10.0.0.0 /8", "fd00::/8"}) {
    EXPECT_FALSE(parse_cidr(text)) << text;
  }
}

}  // namespace
}  // namespace azkctl::core
