#include "base/core/version.h"

#include <gtest/gtest.h>

namespace azkctl::core {
namespace {

TEST(Version, ComparesByNumberAndNotAsText) {
  EXPECT_LT(*parse_version("1.9"), *parse_version("1.30"));
  EXPECT_LT(*parse_version("1.30.9"), *parse_version("v1.30.10"));
}

TEST(Version, WithoutAPatchCoversEveryPatchOfItsMinor) {
  EXPECT_TRUE((Version{1, 34}.covers({1, 34, 3})));
  EXPECT_FALSE((Version{1, 34}.covers({1, 35, 0})));
  EXPECT_FALSE((Version{1, 34, 2}.covers({1, 34, 3})));
}

TEST(Version, RefusesOtherForms) {
  for (const char* text : {"", "1", "1,34", "1.34.", "1.34.3.1", "1.-34", "1.34.x", "latest"}) {
    EXPECT_FALSE(parse_version(text)) << text;
  }
}

}  // namespace
}  // namespace azkctl::core
