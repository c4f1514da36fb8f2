#include "base/core/text.h"

#include <gtest/gtest.h>

namespace azkctl::core {
namespace {

TEST(Text, NearestForgivesSlipsButNotOtherWords) {
  const std::vector<std::string> keys{"maxPods", "maxSurge", "name", "os"};
  EXPECT_EQ(nearest("maxpod", keys), "maxPods");
  EXPECT_EQ(nearest("nmae", keys), "name");
  EXPECT_EQ(nearest("location", keys), std::nullopt);
}

TEST(Text, ANumberIsTheWholeText) {
  EXPECT_EQ(parse_integer("+12"), 12);
  for (const char* text : {"", "12 ", "1.0", "+-1", "99999999999999999999"})
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  for (const char* text : {"nan", "inf", "1,5"}) EXPECT_EQ(parse_number(text), std::nullopt) << text;
}

TEST(Text, PrintableTextCannotSteerATerminal) { EXPECT_EQ(printable("a\x1b[2J\r\né"), "a [2J  é"); }

}  // namespace
}  // namespace azkctl::core
