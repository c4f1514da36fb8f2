#include "config/decode.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/core/text.h"
#include "base/core/text_file.h"
#include "base/yaml/convert.h"
#include "config/defaults.h"
#include "config/shape.h"
#include "tests/support/files.h"

namespace azkctl::config {
namespace {

File decode_spec(std::string_view pool, std::string_view more = {}) {
  return decode(fmt::format("metadata: {{name: demo}}\nspec:\n  location: West Europe\n"
                            "  nodePools: [{{name: main, vmSize: Standard_D4s_v3, {}}}]\n  {}",
                            pool, more),
                "cluster.yaml");
}

core::Diagnostic only_finding(const File& file) {
  EXPECT_EQ(file.diagnostics.size(), 1U);
  return file.diagnostics.at(0);
}

TEST(Decode, LeavesOmittedFieldsEmpty) {
  const File file = decode_spec("count: ");
  ASSERT_TRUE(file.diagnostics.empty());
  const Cluster& cluster = file.clusters.at(0);
  EXPECT_EQ(cluster.location, "westeurope");
  EXPECT_EQ(cluster.resource_group, "demo");
  EXPECT_FALSE(cluster.node_pools[0].count || cluster.node_pools[0].zones || cluster.network.plugin);
  EXPECT_EQ(fmt::to_string(dns_service_ip(cluster)), "10.0.0.10");
}

TEST(Decode, TypesAScalarByItsField) {
  const File file = decode_spec("count: '3', mode: user, labels: {a: 1.10, b: no}",
                                "kubernetesVersion: 1.30\n  controlPlane: {private: Yes}");
  const Cluster& cluster = file.clusters.at(0);
  EXPECT_EQ(cluster.kubernetes_version, (core::Version{1, 30}));
  EXPECT_EQ(cluster.control_plane.is_private, true);
  EXPECT_EQ(cluster.node_pools[0].count, 3);
  EXPECT_EQ(cluster.node_pools[0].mode, Mode::User);
  EXPECT_EQ(cluster.node_pools[0].labels, (TextMap{{"a", "1.10"}, {"b", "no"}}));
}

TEST(Decode, SaysWhatAnUnknownKeyProbablyMeans) {
  EXPECT_EQ(only_finding(decode_spec("maxpod: 50")).help, "did you mean 'maxPods'?");
  EXPECT_TRUE(only_finding(decode_spec("", "maxPods: 50")).help.contains("under spec.nodePools[]"));
  EXPECT_TRUE(only_finding(decode_spec("count:3")).help.contains("space after the colon"));
}

TEST(Decode, DoesNotGuessAtAMappingWithoutAValue) { EXPECT_EQ(only_finding(decode_spec("spot: ")).rule, "wrong-type"); }

TEST(Decode, NamesACharacterThatCannotBeSeen) {
  EXPECT_TRUE(only_finding(decode_spec("osSku: Ubuntu\u200b")).note.contains("U+200B"));
}

TEST(Decode, FindsTypographicQuotesInFreeFormValuesToo) {
  const core::Diagnostic found = only_finding(decode_spec("", "addons:\n  - name: a\n    values:\n      b: [“true”]"));
  EXPECT_EQ(found.rule, "typographic-quote");
  EXPECT_EQ(found.position.line, 8);
}

TEST(Decode, RefusesANameThatCouldReachAnotherResource) {
  for (const char* name : {"a/b", "..", "a?b", "a%2Fb", "''"}) {
    EXPECT_EQ(only_finding(decode_spec("", fmt::format("resourceGroup: {}", name))).rule, "bad-value") << name;
  }
}

TEST(Decode, HoldsAListToItsLimit) {
  const auto with_waivers = [](std::size_t count) {
    return decode_spec("", fmt::format("waive: [{}]", core::join(std::vector<std::string>(count, "a"), ",")));
  };
  EXPECT_TRUE(with_waivers(most_items).diagnostics.empty());
  EXPECT_EQ(only_finding(with_waivers(most_items + 1)).rule, "file-limit");
}

TEST(PathSet, KnowsWhatLiesInsideAndAroundAPath) {
  PathSet paths;
  paths.insert("spec.nodePools[1].osDisk");
  EXPECT_TRUE(paths.covers("spec.nodePools[1].osDisk.type"));
  EXPECT_FALSE(paths.covers("spec.nodePools[1]"));
  for (const char* around : {"", "spec.nodePools", "spec.nodePools[1]"}) EXPECT_TRUE(paths.touches(around)) << around;
  for (const char* beside : {"spec.nodePools[1].os", "spec.nodePools[10]"})
    EXPECT_FALSE(paths.touches(beside)) << beside;
}

// A tree with the format's keys, and values that are as often wrong as right.
yaml::Node tree_like(const Shape& shape) {
  if (*rc::gen::inRange(0, 20) == 19) return {};
  yaml::Node node{.kind = shape.kind == Shape::Kind::List ? yaml::Kind::Sequence : yaml::Kind::Mapping};
  for (const Key& field : shape.fields) {
    if (field.about.required || *rc::gen::arbitrary<bool>()) node.set(field.key, tree_like(*field.shape));
  }
  if (shape.kind == Shape::Kind::List) node.items = {tree_like(*shape.element), tree_like(*shape.element)};
  if (shape.kind == Shape::Kind::Map) node.set("key", tree_like(*shape.element));
  if (shape.element || !shape.fields.empty()) return node;
  std::vector<std::string> texts{"1", "-1", "yes", "a", "1.34", "10.0.0.0/8", "a=b:NoSchedule", "99999999999"};
  return yaml::text_node(*rc::gen::elementOf(shape.choices.empty() ? texts : shape.choices));
}

std::vector<std::string> findings_of(const std::string& bytes) {
  std::vector<std::string> findings;
  for (const core::Diagnostic& each : decode(bytes, "").diagnostics) findings.push_back(each.path + each.message);
  return findings;
}

RC_GTEST_PROP(Decode, PlacesEveryFindingAndMarksItBroken, ()) {
  const File file = decode(yaml::emit(tree_like(cluster_shape())), "");
  for (const core::Diagnostic& each : file.diagnostics) {
    RC_ASSERT(each.position.line >= 1 && each.position.line <= std::ranges::count(file.text, '\n'));
    if (!file.clusters.empty()) RC_ASSERT(file.clusters[0].source.is_broken(each.path));
  }
}

RC_GTEST_PROP(Decode, FindsTheSameHoweverTheFileIsSaved, ()) {
  const std::string clean = yaml::emit(tree_like(cluster_shape()));
  std::string windows = "\xFF\xFE";
  for (const char c : "---\n# A comment\n" + clean)
    windows += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
  const support::ScratchFolder folder;
  RC_ASSERT(core::create_file(folder.path() / "cluster.yaml", windows).has_value());
  RC_ASSERT(findings_of(core::read_text(folder.path() / "cluster.yaml").value()) == findings_of(clean));
}

}  // namespace
}  // namespace azkctl::config
