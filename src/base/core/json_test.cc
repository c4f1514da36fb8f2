#include "base/core/json.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace azkctl::core {
namespace {

TEST(Json, ReadingAnyShapeGivesAnEmptyValue) {
  const Json value = Json::parse(R"({"a": [{"b": "x"}], "n": 3})");
  EXPECT_EQ(text_at(value, "/a/0/b"), "x");
  for (const char* pointer : {"/a/1/b", "/a/-1", "/a/b", "/n", "/n/deeper"})
    EXPECT_EQ(text_at(value, pointer), "") << pointer;
  EXPECT_TRUE(list_at(value, "/n").empty());
}

TEST(Json, KeysWithSlashesAndDigitsStayKeys) {
  Json value = 5;
  put(value, child_pointer(child_pointer("", "a/b~"), "0"), true);
  EXPECT_EQ(value.dump(), R"({"a/b~":{"0":true}})");
  erase(value, "/a~1b~0/0");
  EXPECT_EQ(value.dump(), R"({"a/b~":{}})");
}

TEST(Json, ErrorsQuoteNothingAndDepthIsLimited) {
  EXPECT_EQ(parse_json(R"({"access_token": "abc)").error().message, "not valid JSON");
  EXPECT_FALSE(parse_json(std::string(100'000, '[') + std::string(100'000, ']')));
  EXPECT_TRUE(parse_json("\"\\\"" + std::string(1000, '[') + "\""));
}

}  // namespace
}  // namespace azkctl::core
