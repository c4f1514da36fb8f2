#include "base/yaml/parse.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck/gtest.h>

#include "base/yaml/convert.h"

namespace azkctl::yaml {
namespace {

Json json_of(std::string_view text) { return to_json(parse(text, "").value().at(0)); }

testing::AssertionResult is_refused(std::string_view text, int line, std::string_view cause) {
  const auto result = parse(text, "");
  if (result) return testing::AssertionFailure() << "it was read";
  const core::Diagnostic& error = result.error();
  return testing::AssertionResult(error.position.line == line && (error.message + error.help).contains(cause))
         << "line " << error.position.line << ": " << error.message << "; " << error.help;
}

TEST(Parse, CountsColumnsInCharacters) {
  EXPECT_EQ(parse("a: 1\né: \"ü\"", "")->at(0).find("é")->position, (core::Position{2, 4, 3}));
}

TEST(Parse, LeavesOutEmptyDocuments) {
  EXPECT_EQ(parse("---\n# none\n---\na: 1\n...\n---\nb: 2\n---\n", "")->size(), 2U);
}

TEST(Parse, LetsWrittenKeysWinOverMergedOnesAndEarlierOverLater) {
  EXPECT_EQ(json_of("x: &x {a: 1, b: 1}\ny: &y {b: 2, c: 2}\nz: {<<: [*x, *y], a: 3}")["z"],
            json_of("{a: 3, b: 1, c: 2}"));
}

TEST(Parse, NamesTheLineAndTheCauseOfAMistake) {
  EXPECT_TRUE(is_refused("a:\n\tb: 1", 2, "tab"));
  EXPECT_TRUE(is_refused("a: 1\nb: 2\na: 3", 3, "already set on line 1"));
  EXPECT_TRUE(is_refused("a:\n  b: 1\n   c: 2", 3, "indentation"));
  EXPECT_TRUE(is_refused("a:\n    b: 1\n  c: 2", 3, "indentation"));
  EXPECT_TRUE(is_refused("a: \"open\nb: 1\n", 1, "never closed"));
  EXPECT_TRUE(is_refused("a:\u00a01\nb: 2", 1, "no-break space"));
  EXPECT_TRUE(is_refused("```yaml\na: 1\n```", 1, "code fence"));
  EXPECT_TRUE(is_refused("a: 1\nb: @team", 2, "quotes"));
  EXPECT_TRUE(is_refused("a: 1\n# caf\xE9\n", 2, "UTF-8"));
  EXPECT_TRUE(is_refused("a: {{ name }}", 1, "template"));
  EXPECT_TRUE(is_refused("a: &a [*a]", 1, "anchor"));
}

TEST(Parse, StopsAtItsLimits) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(parse(nested(deepest_nesting), ""));
  EXPECT_TRUE(is_refused(nested(deepest_nesting + 1), 1, "limit"));

  std::string bomb = "[&a0 [x, x]";
  for (int i = 0; i < 50; ++i) bomb += fmt::format(", &a{1} [*a{0}, *a{0}]", i, i + 1);
  EXPECT_TRUE(is_refused(bomb + "]", 1, "limit"));
}

TEST(Convert, TypesPlainScalarsAsKubectlDoes) {
  EXPECT_EQ(json_of("[yes, 'yes', 0644, 0x10, 1.5, 1.2.3, ~]"),
            Json::parse(R"([true, "yes", 420, 16, 1.5, "1.2.3", null])"));
}

RC_GTEST_PROP(Convert, EmitsTextThatReadsBackAsText, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("01.e-:#'\"~ \nyno<[&*")));
  const Json value{{"key", Json::array({text.substr(0, 3), text})}};
  RC_ASSERT(json_of(emit(from_json(value))) == value);
}

}  // namespace
}  // namespace azkctl::yaml
