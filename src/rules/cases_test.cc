// Runs tests/cases/. Its README describes the form.
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "base/core/file.h"
#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "rules/aks_features.h"
#include "rules/check.h"
#include "rules/rule_book.h"

namespace azkctl::rules {
namespace {

using Clusters = std::vector<yaml::Node>;

struct Case {
  std::string title;
  Clusters clusters;
  yaml::Node terms;
};

void PrintTo(const Case& each, std::ostream* out) { *out << each.title; }

// Label keys hold dots, so under `labels` and `tags` the rest of the path is one key.
void edit(yaml::Node& node, std::string_view path, const yaml::Node& value, bool is_map = false) {
  const bool removes = value.kind == yaml::Kind::Null;
  const bool is_index = path.starts_with('[');
  const std::size_t end = is_map     ? path.size()
                          : is_index ? path.find(']') + 1
                                     : std::min(path.find_first_of(".["), path.size());
  const std::string_view key = path.substr(0, end);
  const std::string_view rest = path.substr(end + (path.substr(end).starts_with('.') ? 1 : 0));
  const auto index = is_index ? *core::parse_integer(key.substr(1, key.size() - 2)) : 0;
  if (removes && rest.empty()) {
    if (is_index) node.items.erase(node.items.begin() + index);
    std::erase_if(node.entries, [&](const yaml::Entry& entry) { return entry.key == key; });
    return;
  }
  yaml::Node& child = is_index ? node.items.at(index) : node.find(key) != nullptr ? *node.find(key) : node.set(key, {});
  if (rest.empty()) {
    child = value;
  } else {
    edit(child, rest, value, key == "labels" || key == "tags");
  }
}

std::string full_path(const yaml::Node& cluster, std::string_view path) {
  const std::string_view head = path.substr(0, path.find('.'));
  if (head == "metadata" || head == "apiVersion") return std::string(path);
  if (head != "first" && head != "last") return fmt::format("spec.{}", path);
  const std::size_t pools = cluster.find("spec")->find("nodePools")->items.size();
  return config::item_path("spec.nodePools", head == "first" ? 0 : pools - 1).append(path.substr(head.size()));
}

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  const std::filesystem::directory_iterator folder(AZKCTL_SOURCE_DIR "/tests/cases");
  for (const std::filesystem::path& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (path.extension() != ".yaml") continue;
    Clusters base = yaml::parse(core::read_file(path).value(), path).value();
    const yaml::Node table = std::move(base.back());
    base.pop_back();
    for (const yaml::Entry& entry : table.entries) {
      Case each{path.stem().string() + ": " + entry.key, base, entry.value};
      const yaml::Node* changes = entry.value.find("with");
      for (const yaml::Entry& change : changes != nullptr ? changes->entries : std::vector<yaml::Entry>{}) {
        edit(each.clusters.back(), full_path(each.clusters.back(), change.key), change.value);
      }
      cases.push_back(std::move(each));
    }
  }
  return cases;
}

std::vector<core::Diagnostic> findings_in(const Clusters& clusters, const yaml::Node& terms = {}) {
  std::string text;
  for (const yaml::Node& cluster : clusters) text += "---\n" + yaml::emit(cluster);
  using namespace std::chrono;
  const config::File file = config::decode(text, "cluster.yaml");
  std::vector<core::Diagnostic> findings = check(file, {}, 2026y / December / 25);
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
      Clusters mended = GetParam().clusters;
      for (const core::Edit& change : fix) {
        edit(mended.back(), change.path, change.value ? yaml::parse(*change.value, "").value().at(0) : yaml::Node{});
      }
      const std::vector<core::Diagnostic> after = findings_in(mended);
      SCOPED_TRACE(fmt::format("{}: {}\n{}", finding.help, places_of(after), yaml::emit(mended.back())));
      EXPECT_FALSE(places_of(after).contains(finding.rule + " at " + finding.path));
      EXPECT_TRUE(std::ranges::includes(places_of(before, true), places_of(after, true)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Offline, Cases, testing::ValuesIn(read_cases()));

TEST(RuleBook, HasACaseForEveryOfflineRule) {
  std::set<std::string> found{"removed-api", "unread-manifests", "unknown-value"};  // These take other files.
  for (const Case& each : read_cases()) {
    for (const core::Diagnostic& finding : findings_in(each.clusters, each.terms)) found.insert(finding.rule);
  }
  for (const Rule& rule : rule_book()) EXPECT_TRUE(rule.stage != Stage::Offline || found.contains(rule.id)) << rule.id;
}

}  // namespace
}  // namespace azkctl::rules
