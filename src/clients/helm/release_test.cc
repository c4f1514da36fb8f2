#include "clients/helm/release.h"

#include <nlohmann/json.hpp>

#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "config/decode.h"
#include "tests/support/files.h"

namespace azkctl::helm {
namespace {

Result<std::vector<Release>> releases_for(const std::string& addons, const std::string& more = "",
                                          const std::filesystem::path& folder = {}) {
  return releases_of(
      config::decode("{metadata: {name: a}, spec: {location: eastus, nodePools: [{name: p, vmSize: x}], addons: [" +
                         addons + "], " + more + "}}",
                     "cluster.yaml", folder)
          .clusters.at(0));
}

TEST(Releases, IstioIsThreeChartsEachWithItsOwnValues) {
  const std::vector<Release> releases =
      releases_for("{name: istio, version: 1.29.0, values: {gateway: {replicaCount: 2}}}").value();

  std::vector<std::string> lines;
  lines.reserve(releases.size());
  for (const Release& each : releases) lines.push_back(each.chart + " " + *each.version + " " + each.values->dump());
  EXPECT_EQ(lines, (std::vector<std::string>{"base 1.29.0 {}", R"(istiod 1.29.0 {"global":{"hub":"docker.io/istio"}})",
                                             R"(gateway 1.29.0 {"replicaCount":2})"}));
  EXPECT_EQ(releases[0].repository, "https://blob.istio.io/istio-release/charts");
}

TEST(Releases, AnEntryChangesTheBuiltInAddonOfItsName) {
  const std::vector<Release> releases =
      releases_for("{name: tigera-operator, version: v3.31.7}, {name: azuredisk-csi-driver, enabled: false}",
                   "controlPlane: {kubeadm: {}}")
          .value();

  std::vector<std::string> lines;
  lines.reserve(releases.size());
  for (const Release& each : releases)
    lines.push_back(each.name + " " + (each.enabled ? each.version.value_or("default") : "off"));
  EXPECT_EQ(lines, (std::vector<std::string>{"cloud-provider-azure default", "cluster-autoscaler off", "calico v3.31.7",
                                             "azuredisk-csi-driver off"}));
  EXPECT_FALSE(groundwork_for(releases[2], "v3.31.7"));
  EXPECT_EQ(groundwork_for(releases[2], "v3.32.1").value().chart, "crd.projectcalico.org.v1");
}

TEST(Releases, WrittenValuesLieOverAKnownAddonsOwn) {
  EXPECT_EQ(releases_for("{name: cert-manager, values: {crds: {keep: false}}}").value().at(0).values->dump(),
            R"({"crds":{"enabled":true,"keep":false}})");
}

TEST(Releases, AMirrorRedirectsAChartWithoutMakingItAnother) {
  const Release direct = releases_for("{name: app, chart: 'oci://registry.invalid/team/web'}").value().at(0);
  const Release mirrored = releases_for("{name: app, chart: 'oci://registry.invalid/team/web'}",
                                        "mirrors: {charts: 'oci://mirror.invalid/all/'}")
                               .value()
                               .at(0);

  EXPECT_EQ(mirrored.chart, "oci://mirror.invalid/all/web");
  EXPECT_EQ(mirrored.source, direct.source);
}

TEST(Releases, ALocalChartIsAnotherWhenAFileOfItChanges) {
  const support::ScratchFolder folder;
  folder.write("web/templates/a.yaml", "one");
  const Release before = releases_for("{name: app, chart: ./web}", "", folder.path()).value().at(0);
  folder.write("web/templates/a.yaml", "two");

  EXPECT_EQ(before.chart, folder.path() / "web");
  EXPECT_NE(releases_for("{name: app, chart: ./web}", "", folder.path()).value().at(0).source, before.source);
}

TEST(Releases, AMistakeIsNamedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{name: app}", "cluster.yaml:1: add-on app: the chart needs 'repository'"},
      {"{name: traefik, version: ^41}", "not an exact version"},
      {"{name: istio, values: {gateways: {}}}", "no chart 'gateways'"},
      {"{name: App, repository: 'https://charts.invalid'}", "not valid for a Helm release"},
      {"{name: app, repository: 'https://me:pw@charts.invalid'}", "a password in the chart's URL"},
      {"{name: app, chart: ./absent}", "No such file"},
  };
  for (const auto& [addon, words] : cases) EXPECT_TRUE(releases_for(addon).error().message.contains(words)) << addon;
}

using KnownValues = support::WithShared;

TEST_F(KnownValues, ExistInTheRealCharts) {
  for (const auto& [addon, file] : {std::pair{"cert-manager", "cert-manager-v1.21.1"},
                                    {"velero", "velero-12.1.0"},
                                    {"traefik", "traefik-41.3.0"}}) {
    const Release release = releases_for(std::string("{name: ") + addon + "}").value().at(0);
    EXPECT_EQ(release.chart + "-" + *release.first_version, file);
    const std::string text =
        core::read_file(shared() / "samples/chart-values" / (std::string(file) + ".values.yaml")).value();
    const Json real = yaml::to_json(yaml::parse(text, file).value().at(0));
    for (const auto& [key, value] : release.values->items()) {
      ASSERT_TRUE(real.contains(key)) << key;
      for (const auto& [inner, ignored] : value.items())
        EXPECT_TRUE(!value.is_object() || real[key].contains(inner)) << inner;
    }
  }
}

TEST(Releases, StewardKeepsTheEtcdThatItWasInstalledWith) {
  const Release steward = releases_of({.addons = {{.name = "steward"}}}).value().at(0);
  const Release fresh = with_first_values(steward, nullptr);
  EXPECT_EQ(core::at(*fresh.values, "/steward-etcd/certManager/enabled"), true);
  EXPECT_EQ(core::at(*fresh.values, "/steward-etcd/datastore/enabled"), false);
  EXPECT_EQ(core::at(*groundwork_for(fresh, "0.4.0").value().values, "/steward-etcd/datastore/enabled"), true);
  EXPECT_EQ(*with_first_values(steward, &*fresh.values).values, *fresh.values);

  const Release by_the_charts_defaults = with_first_values(steward, &*steward.values);
  EXPECT_EQ(*by_the_charts_defaults.values, *steward.values);
  EXPECT_FALSE(groundwork_for(by_the_charts_defaults, "0.4.0"));

  Release by_choice = steward;
  by_choice.values = Json::parse(R"({"steward-etcd": {"certManager": {"enabled": false}}})");
  EXPECT_FALSE(
      core::at(*with_first_values(by_choice, nullptr).values, "/steward-etcd").contains("selfSignedCertificates"));
  const Release slipped = with_first_values(by_choice, &*fresh.values);
  EXPECT_EQ(*with_first_values(steward, &*slipped.values).values, *fresh.values);

  Release without_store = steward;
  without_store.values = Json::parse(R"({"steward-etcd": {"datastore": {"enabled": false}}})");
  EXPECT_FALSE(groundwork_for(with_first_values(without_store, nullptr), "0.4.0"));
}

}  // namespace
}  // namespace azkctl::helm
