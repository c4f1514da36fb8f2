// Runs tests/cases/.
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "base/core/text.h"
#include "rules/aks_features.h"
#include "rules/check.h"
#include "rules/rule_book.h"
#include "tests/support/rule_cases.h"

namespace azkctl::rules {
namespace {

using support::Case;
using support::Clusters;
using support::full_path;
using support::read_cases;

std::vector<core::Diagnostic> findings_in(const Clusters& clusters, const yaml::Node& terms = {}) {
  const config::File file = support::decoded(clusters);
  std::vector<core::Diagnostic> findings = check(file, {}, support::day_of_cases);
  if (terms.text_of("advice") == "true") findings.append_range(advice(file));
  return findings;
}

std::multiset<std::string> places_of(const std::vector<core::Diagnostic>& findings, bool errors_only = false) {
  std::multiset<std::string> places;
  for (const core::Diagnostic& each : findings) {
    if (!errors_only || each.severity == core::Severity::Error) places.insert(each.rule + " at " + each.path);
  }
  return places;
}

class Cases : public testing::TestWithParam<Case> {};

TEST_P(Cases, FindExactlyWhatIsListed) {
  const Case& each = GetParam();
  const std::string listed = each.terms.text_of("finds");
  std::multiset<std::string> expected;
  for (const std::string_view item : core::split(listed, ',')) {
    const auto words = core::split(core::trim(item), ' ');
    if (!item.empty())
      expected.insert(fmt::format("{} at {}", words.at(0), full_path(each.clusters.back(), words.at(2))));
  }
  const std::vector<core::Diagnostic> findings = findings_in(each.clusters, each.terms);
  EXPECT_EQ(places_of(findings), expected);

  std::string said;
  for (const core::Diagnostic& finding : findings) {
    said += finding.message + "\n" + finding.help + "\n";
    EXPECT_GT(finding.position.line, 0);
    const Rule* rule = find_rule(finding.rule);
    ASSERT_NE(rule, nullptr) << finding.rule;
    EXPECT_TRUE(!finding.help.empty() || !rule->can_be_waived() || rule->severity == core::Severity::Note)
        << finding.rule;
  }
  EXPECT_TRUE(said.contains(each.terms.text_of("says"))) << said;
}

TEST_P(Cases, AreMendedByEachSuggestedValue) {
  const std::vector<core::Diagnostic> before = findings_in(GetParam().clusters);
  for (const core::Diagnostic& finding : before) {
    for (const core::Fix& fix : finding.fixes) {
      const Clusters mended = support::mended(GetParam().clusters, fix);
      const std::vector<core::Diagnostic> after = findings_in(mended);
      SCOPED_TRACE(fmt::format("{}: {}\n{}", finding.help, places_of(after), yaml::emit(mended.back())));
      EXPECT_FALSE(places_of(after).contains(finding.rule + " at " + finding.path));
      EXPECT_TRUE(std::ranges::includes(places_of(before, true), places_of(after, true)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Offline, Cases, testing::ValuesIn(read_cases()));

TEST(RuleBook, HasACaseForEveryOfflineRule) {
  std::set<std::string> found{"removed-api", "unread-manifests", "unknown-value",
                              "unknown-variable"};  // These take other files.
  for (const Case& each : read_cases()) {
    for (const core::Diagnostic& finding : findings_in(each.clusters, each.terms)) found.insert(finding.rule);
  }
  for (const Rule& rule : rule_book()) EXPECT_TRUE(rule.stage != Stage::Offline || found.contains(rule.id)) << rule.id;
}

}  // namespace
}  // namespace azkctl::rules
