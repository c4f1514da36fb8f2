#include "config/layers.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck/gtest.h>

#include "base/yaml/convert.h"
#include "base/yaml/parse.h"

namespace azkctl::config {
namespace {

constexpr auto shop_base = R"(metadata: {name: shop}
spec:
  location: eastus2
  tags: {team: web, cost: "7"}
  nodePools:
    - {name: system, vmSize: Standard_D4s_v3, count: 2, zones: [1, 2, 3]}
    - {name: batch, vmSize: Standard_D8s_v3, spot: {}, labels: {kind: batch}}
  addons:
    - name: web
      values: {env: [{name: A, value: a}, {name: B, value: b}], ports: [80], probe: {path: /}}
)";

constexpr auto two_clusters = R"(metadata: {name: red}
spec: {location: eastus, nodePools: [{name: p, vmSize: x}]}
---
metadata: {name: blue}
spec: {location: westus, nodePools: [{name: p, vmSize: x}]}
)";

// The files are named 0, 1 and so on.
File laid(std::initializer_list<std::string> texts, const Variables& variables = {}) {
  std::vector<Layer> layers;
  for (const std::string& text : texts) layers.push_back({fmt::to_string(layers.size()), text});
  return decode(std::move(layers), variables);
}

// As "FILE:LINE RULE: HELP; ".
std::string findings_of(const File& file) {
  std::string text;
  for (const core::Diagnostic& each : file.diagnostics)
    text += fmt::format("{}:{} {}: {}; ", each.file, each.position.line, each.rule, each.help);
  return text;
}

Cluster shop_under(const std::string& spec, const Variables& variables = {}) {
  const File file = laid({shop_base, "spec: " + spec}, variables);
  EXPECT_EQ(findings_of(file), "");
  return file.clusters.at(0);
}

template <typename Named>
std::string names_in(const std::vector<Named>& items) {
  std::string names;
  for (const Named& item : items) names += (names.empty() ? "" : " ") + item.name;
  return names;
}

Json parsed_as_json(const std::string& text) { return yaml::to_json(yaml::parse(text, "").value().at(0)); }

TEST(Overlay, MergesMappingsByKeyAndListsByName) {
  const Cluster cluster =
      shop_under("{tags: {cost: 9, stage: prod}, nodePools: [{name: gpu, vmSize: x}, {name: SYSTEM, zones: [2]}]}");
  EXPECT_EQ(cluster.tags, (TextMap{{"team", "web"}, {"cost", "9"}, {"stage", "prod"}}));
  EXPECT_EQ(names_in(cluster.node_pools), "system batch gpu");
  EXPECT_EQ(cluster.node_pools[0].count, 2);
  EXPECT_EQ(cluster.node_pools[0].zones, std::vector{2});
}

TEST(Overlay, RemovesByNullAndByDirective) {
  const Cluster cluster = shop_under(
      "{tags: {cost: ~}, addons: [], nodePools: [{name: system, $patch: delete}, {name: batch, spot: null, os: "
      "null}]}");
  EXPECT_EQ(cluster.tags, (TextMap{{"team", "web"}}));
  EXPECT_TRUE(cluster.addons.empty());
  EXPECT_EQ(names_in(cluster.node_pools), "batch");
  EXPECT_FALSE(cluster.node_pools[0].spot);
}

TEST(Overlay, ReplacesWhereItSaysSo) {
  EXPECT_EQ(shop_under("{tags: {$patch: replace, a: b}}").tags, (TextMap{{"a", "b"}}));
  EXPECT_FALSE(shop_under("{nodePools: [{name: batch, vmSize: x, $patch: replace}]}").node_pools.at(1).spot);
  EXPECT_EQ(names_in(shop_under("{nodePools: [{name: b, vmSize: x}, $patch: replace]}").node_pools), "b");
}

TEST(Overlay, TakesNothingAwayByAKeyWithoutAValue) {
  const Cluster cluster = shop_under("\n  tags:\n  nodePools:\n    # - {name: batch, count: 1}\n");
  EXPECT_EQ(cluster.tags.size(), 2U);
  EXPECT_EQ(names_in(cluster.node_pools), "system batch");
  EXPECT_EQ(findings_of(laid({shop_base, "# Nothing yet.\n", "{}"})), "");
}

TEST(Overlay, KeepsNullForHelmAndNamesCaseWithinValues) {
  const auto values = [](const std::string& text) {
    return *shop_under(fmt::format("{{addons: [{{name: web, values: {}}}]}}", text)).addons.at(0).values;
  };
  EXPECT_EQ(values("{env: [{name: B, value: c}, {name: a}], ports: [443], probe: null}"),
            parsed_as_json("{env: [{name: A, value: a}, {name: B, value: c}, {name: a}], ports: [443], probe: null}"));
  EXPECT_EQ(values("{env: [{name: C}, {name: C}], ports: {$patch: delete}, probe: {port: 1}}"),
            parsed_as_json("{env: [{name: C}, {name: C}], probe: {path: /, port: 1}}"));
}

TEST(Overlay, RefusesWhatWouldOtherwisePassUnnoticed) {
  for (const auto& [spec, found] : std::initializer_list<std::pair<std::string, const char*>>{
           {"{nodePools: [{name: bacth, $patch: delete}]}", "1:1 overlay: did you mean 'batch'?"},
           {"{tags: {taem: null}}", "1:1 overlay: did you mean 'team'?"},
           {"{tgas: null}", "1:1 unknown-key: did you mean 'tags'?"},
           {"{tags: {$patch: remove}}", "1:1 overlay"},
           {"{waive: [$patch: delete]}", "1:1 overlay: write its name"},
           {"{nodePools: [{count: 3, vmSize: x}]}", "1:1 missing-key"},
           {"{nodePools: [{name: batch, count: 1}, {name: batch, vmSize: x}]}", "1:1 duplicate-name"},
           {"{nodePools: {batch: {count: 1}}}", "1:1 wrong-type"}}) {
    const File file = laid({shop_base, "spec: " + spec});
    EXPECT_TRUE(file.diagnostics.size() == 1 && findings_of(file).starts_with(found)) << spec << findings_of(file);
  }
}

TEST(Overlay, LeavesEachFindingInTheFileThatSetTheValue) {
  const File file = laid({"metadata: {name: a}\nspec:\n  location: '?'\n  nodePools: [{name: p, vmSize: x, count: x}]",
                          "spec:\n  nodePools: [{name: p, count: 1, maxPods: y}]", "\n\n\nspec: {subscription: z}"});
  EXPECT_EQ(findings_of(file),
            "0:3 bad-value: write it as westeurope or West Europe; 1:2 bad-value: write only digits, with no unit; "
            "2:4 bad-value: use the id, not the name; ");
  EXPECT_EQ(file.clusters.at(0).source.diagnose("", "spec.nodePools[0].count", "").file, "1");
  EXPECT_EQ(file.clusters.at(0).source.diagnose("", "spec.nodePools[0].os", "").file, "0");
  EXPECT_EQ(findings_of(laid({"a: 'b", "{}", "\n\ta: b"})), "0:1 yaml-syntax: ; 2:2 yaml-syntax: indent with spaces; ");
}

TEST(Overlay, FindsItsClusterByName) {
  const File file =
      laid({two_clusters, "spec: {tags: {a: all}}\n---\n{metadata: {name: blue}, spec: {tags: {a: one}}}"});
  EXPECT_EQ(file.clusters.at(0).tags.at("a") + file.clusters.at(1).tags.at("a"), "allone");
  EXPECT_EQ(names_in(laid({two_clusters, "{metadata: {name: red}, $patch: delete}"}).clusters), "blue");
  EXPECT_EQ(names_in(laid({two_clusters, shop_base}).clusters), "red blue shop");
  EXPECT_EQ(findings_of(laid({two_clusters, "metadata: {name: bleu}"})), "1:1 overlay: did you mean 'blue'?; ");
  EXPECT_EQ(findings_of(laid({shop_base, "{metadata: {name: shop}, $patch: delete}"})), "0:1 missing-key: ; ");
}

TEST(Overlay, NamesALoneCluster) {
  EXPECT_EQ(laid({shop_base, "metadata: {name: prod}"}).clusters.at(0).resource_group, "prod");
  EXPECT_EQ(names_in(laid({shop_base, two_clusters}).clusters), "shop red blue");
  const File copies = laid({"spec: {tags: {a: b}}", two_clusters});
  EXPECT_EQ(names_in(copies.clusters), "red blue");
  EXPECT_EQ(copies.clusters.at(1).tags.at("a") + copies.clusters.at(1).location, "bwestus");
}

TEST(Overlay, StopsBeforeItsWorkMultiplies) {
  std::string pattern = "spec: {tags: {a: " + std::string(std::size_t{1} << 20U, 'x') + "}}";
  std::string names;
  for (int i = 0; i < 200; ++i) names += fmt::format("---\nmetadata: {{name: c{}}}\n", i);
  EXPECT_EQ(laid({std::move(pattern), names}).diagnostics.at(0).rule, "file-limit");
}

TEST(Overlay, HasPathsRelativeToItself) {
  const File file = decode({{"base", std::string(shop_base) + "  ssh: {publicKeyFile: key.pub}\n", "no/base"},
                            {"prod",
                             "spec: {manifests: [app, /abs, ~/home], addons: [{name: web, chart: ../base/web}, "
                             "{name: other, chart: repo/other}]}",
                             "no/prod"}},
                           {});
  const Cluster& cluster = file.clusters.at(0);
  EXPECT_EQ(cluster.source.folder, "no/base");
  EXPECT_EQ(cluster.ssh.public_key_file, "key.pub");
  EXPECT_EQ(cluster.manifests, (std::vector<std::string>{"../prod/app", "/abs", "~/home"}));
  EXPECT_EQ(cluster.addons.at(0).chart, "./web");
  EXPECT_EQ(cluster.addons.at(1).chart, "repo/other");
}

TEST(Overlay, HasControlPlaneFilesAndPasswordFilesRelativeToItself) {
  const File file = decode({{"base", shop_base, "no/base"},
                            {"prod",
                             "spec: {controlPlane: {kubeadm: {files: {policy.yaml: policy.yaml}}}, machines: "
                             "{registryLogins: [{registry: r.example, username: u, passwordFile: password}]}}",
                             "no/prod"}},
                           {});
  const Cluster& cluster = file.clusters.at(0);
  EXPECT_EQ(cluster.control_plane.kubeadm.value().settings.files.at("policy.yaml"), "../prod/policy.yaml");
  EXPECT_EQ(cluster.machines.registry_logins.at(0).password_file, "../prod/password");
}

TEST(Variables, FillOnlyWhatIsDeclared) {
  const Cluster cluster = shop_under(R"({nodePools: [{name: "${POOL}", count: "${N}"}],
      addons: [{name: other, values: {a: "$${HOME} $$${HOME} ${N}${N} $${N} ${N:-1} $N ${", b: "${LOOP}"}}]})",
                                     {{"POOL", "batch"}, {"N", "5"}, {"LOOP", "${N}"}});
  EXPECT_EQ(cluster.node_pools.at(1).count, 5);
  EXPECT_EQ(*cluster.addons.at(1).values, (Json{{"a", "${HOME} $${HOME} 55 ${N} ${N:-1} $N ${"}, {"b", "${N}"}}));
}

TEST(Variables, SayWhatIsAmiss) {
  const auto found = [](const std::string& spec) {
    return findings_of(laid({shop_base, "spec:\n  " + spec}, {{"STAGE", "prod"}}));
  };
  EXPECT_EQ(found("tags: {a: '${STGAE}'}"), "1:2 undeclared-variable: did you mean ${STAGE}?; ");
  EXPECT_EQ(found("tags: {a: ${STAGE}}"),
            "1:2 yaml-syntax: within brackets, put a value that holds ${NAME} in quotes; ");
  EXPECT_TRUE(found("tags: {'${STAGE}': a}").starts_with("1:2 variable-in-key"));
  EXPECT_TRUE(found("resourceGroup: “${STAGE}”").starts_with("1:2 typographic-quote"));
}

RC_GTEST_PROP(Variables, StayTextAlsoOnceRendered, ()) {
  const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "null", "~", "true", "1", "\n", "\r", " ", "\t", ": ", "- ", "{", "}", "[", "]", "#", "'", "\"", "\\", "---",
      "*a", "&a", "!", "${V}", "$patch", "é", "\u2028", "\x01"));
  std::string value;
  for (std::size_t i = 0; i < pieces.size() % 5; ++i) value += pieces[i];
  const Variables variables{{"V", value}};
  const File file = laid({shop_base, "spec:\n  addons:\n  - name: web\n    values:\n      probe: ${V}\n"}, variables);
  RC_ASSERT(core::at(*file.clusters.at(0).addons.at(0).values, "/probe") == Json(value));

  yaml::Node document = assemble(file, {}, variables).documents.at(0);
  type_by_field(document);
  const File again = decode(yaml::emit(document), "");
  RC_ASSERT(*again.clusters.at(0).addons.at(0).values == *file.clusters.at(0).addons.at(0).values);
}

}  // namespace
}  // namespace azkctl::config
