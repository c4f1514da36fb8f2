// A key whose line is deleted may keep its live value. The rules and `arm:` patches must then allow for that value.

#include <fmt/format.h>

#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

class KeptValues : public Simulation {
 protected:
  void expect_refusal(const std::string& file, std::string_view words) {
    const Attempt attempt = apply(file);
    EXPECT_TRUE(attempt.error().contains(words)) << attempt.error();
    EXPECT_EQ(changes_sent, 0);
  }
};

TEST_F(KeptValues, AKeptPluginCountsInTheRules) {
  converge(shop("network: {plugin: Kubenet}"));
  expect_refusal(shop("network: {dataplane: Cilium}"), "spec.network.plugin: Kubenet");
  expect_refusal(shop("network: {plugin: AzureOverlay}",
                      system_pool + ", {name: win, vmSize: Standard_D4ds_v5, count: 1, os: Windows}"),
                 "without a Windows profile");
}

TEST_F(KeptValues, AKeptDualStackTakesNoNatGateway) {
  converge(shop("network: {dualStack: {}}"));
  expect_refusal(shop("network: {outbound: {type: NatGateway}}"), "carries only IPv4");
  converge(shop("tags: {team: web}"));
}

TEST_F(KeptValues, AClusterThatStaysPrivateTakesNoAuthorizedRanges) {
  converge(shop("controlPlane: {private: true}"));
  expect_refusal(shop("controlPlane: {authorizedRanges: [20.1.0.0/24]}"), "spec.controlPlane.private: true");
  converge(shop("tags: {team: web}"));
}

TEST_F(KeptValues, DeletedLinesLockNobodyOut) {
  converge(shop_with_aks("entra: {azureRbac: true, disableLocalAccounts: true}"));
  expect_refusal(shop_with_aks("entra: {}"), "nobody can get into the cluster");
}

TEST_F(KeptValues, ASuccessorGetsOnlyWhatItsSizeCanDo) {
  const auto with_size = [](std::string_view size, std::string_view keys) {
    return shop({}, fmt::format("{}, {{name: work, vmSize: {}, count: 1, {}}}", system_pool, size, keys));
  };
  converge(with_size("Standard_D4ds_v5", "kubeletDisk: Temporary"));
  expect_refusal(with_size("Standard_D4s_v5", ""), "spec.nodePools[1].kubeletDisk: Temporary");
}

TEST_F(KeptValues, APrefixStaysForThePoolThatKeepsIt) {
  const std::string prefix =
      "resources: [{name: edge, type: Microsoft.Network/publicIPPrefixes, apiVersion: 2024-05-01, "
      "body: {sku: {name: Standard}, properties: {prefixLength: 28}}}]";
  converge(shop_with_work("publicIPs: true, publicIPPrefix: edge", prefix));
  EXPECT_TRUE(converge(shop_with_work("publicIPs: true"), true).says("it is needed for pool work"));
}

TEST_F(KeptValues, HostsThatAksAddsToAPatchedProxyAreNoDrift) {
  converge(shop_with_aks(
      "arm: {properties: {httpProxyConfig: {httpProxy: 'http://proxy:3128/', noProxy: [corp.example]}}}"));
  EXPECT_GT(get(shop_cluster, "/properties/httpProxyConfig/noProxy").size(), 1);
}

TEST_F(KeptValues, AVariablesValueIsNotShownOnceItsPatchIsGone) {
  variables["WORD"] = "Zq9unsaid";
  converge(shop_with_work(
      "arm: {properties: {nodeLabels: {k: '${WORD}'}, tags: {k: '${WORD}'}, nodeTaints: ['k=${WORD}:NoSchedule']}}"));
  const Attempt planned = plan(shop_with_work("labels: {k: open}, tags: {k: open}"));
  EXPECT_EQ(planned.step("pool work").fields.size(), 3);
  for (const engine::FieldChange& change : planned.step("pool work").fields)
    EXPECT_FALSE(core::dump(*change.from).contains("Zq9unsaid")) << change.path;
}

TEST_F(KeptValues, AutomaticKeepsItsPresetsWithoutTheirLines) {
  converge(shop_with_aks("automatic: true, keda: true, imageCleaner: {}, verticalPodAutoscaler: true"));
  converge(shop_with_aks("automatic: true"));
  EXPECT_EQ(get(shop_cluster, "/properties/workloadAutoScalerProfile/keda/enabled"), true);
  EXPECT_TRUE(stop_cluster(shop_with_aks("automatic: true")).says("AKS does not stop"));
}

TEST_F(KeptValues, ARunningClusterDoesNotBecomeAutomatic) {
  converge(shop());
  expect_refusal(shop_with_aks("automatic: true"), "cannot become Automatic");
}

TEST_F(KeptValues, TheMeshTakesThePlaceOfAppRoutingsIstio) {
  converge(shop_with_aks("gatewayApi: true, appRouting: {istio: true, nginx: None}"));
  converge(shop_with_aks("gatewayApi: true, istio: {}"));
  EXPECT_EQ(get(shop_cluster, "/properties/serviceMeshProfile/mode"), "Istio");
}

TEST_F(KeptValues, FluxStaysWithASourceThatStays) {
  converge(shop_with_aks(
      "flux: {sources: [{name: apps, url: 'https://git.example/apps', prune: true}]}",
      "resources: [{name: logs, type: Microsoft.OperationalInsights/workspaces, apiVersion: 2023-09-01}]"));
  apply(shop(), true);
  EXPECT_FALSE(get(shop_cluster + "/providers/Microsoft.KubernetesConfiguration/extensions/flux").is_null());
}

}  // namespace
}  // namespace azkctl::simulation
