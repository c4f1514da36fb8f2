#include "base/core/utf8.h"

#include <gtest/gtest.h>

namespace azkctl::core {
namespace {

TEST(Utf8, WritesReadsAndCountsCharactersOfEachLength) {
  std::string text;
  for (const char32_t code : std::u32string_view(U"aé€🚀")) {
    const std::size_t start = text.size();
    append_character(text, code);
    EXPECT_EQ(first_character(text.substr(start) + "é"), code);
  }
  EXPECT_EQ(text, "aé€🚀");
  EXPECT_EQ(count_characters(text), 4U);
}

}  // namespace
}  // namespace azkctl::core
