// What AKS changes in a running cluster's network, and what its other settings need when they change.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

class Migrations : public Simulation {
 protected:
  static std::string with_network(const std::string& keys, const std::string& spec = {}) {
    return shop(fmt::format("network: {{{}}}, {}", keys, spec));
  }

  // The plugin, its mode, the dataplane and the policy in each write to the cluster, without repeats.
  Lines stages() const {
    Lines lines;
    for (const http::Request& request : writes) {
      const Json profile = core::at(core::parse_json(request.body).value_or(Json()), "/properties/networkProfile");
      if (profile.is_null()) continue;
      lines.push_back(fmt::format("{} {} {} {}", profile.value("networkPlugin", "-"),
                                  profile.value("networkPluginMode", "-"), profile.value("networkDataplane", "-"),
                                  profile.value("networkPolicy", "-")));
    }
    const auto repeats = std::ranges::unique(lines);
    lines.erase(repeats.begin(), repeats.end());
    return lines;
  }
};

TEST_F(Migrations, KubenetReachesCiliumByWayOfTheOverlay) {
  converge(with_network("plugin: Kubenet"));
  const Attempt done = converge(with_network("plugin: AzureOverlay, dataplane: Cilium, podCidr: 10.244.0.0/15"));
  EXPECT_EQ(stages(), Lines({"azure overlay - none", "azure overlay cilium cilium"}));
  EXPECT_EQ(get(shop_cluster, "/properties/networkProfile/podCidrs"), json_of("[10.244.0.0/15]"));
  EXPECT_EQ(done.step("cluster shop").nodes, 2);
  EXPECT_TRUE(
      done.step("cluster shop")
          .reason.ends_with(
              "AKS reimages 2 nodes in the pool system, all pools at once, 2 times: for spec.network.plugin, then for "
              "spec.network.policy and spec.network.dataplane"))
      << done.step("cluster shop").reason;
}

TEST_F(Migrations, APolicyIsTakenAwayOnlyWhereTheFileSaysSo) {
  converge(with_network("plugin: Azure, policy: Calico"));
  for (const char* keys :
       {"plugin: AzureOverlay", "plugin: AzureOverlay, policy: Calico", "plugin: Azure, policy: Azure"})
    EXPECT_TRUE(apply(with_network(keys)).says("write policy: None")) << keys;
  EXPECT_TRUE(
      converge(with_network("plugin: AzureOverlay, policy: None")).says("no NetworkPolicy is enforced any more"));
  EXPECT_EQ(stages(), Lines({"azure - azure none", "azure overlay azure none"}));
  EXPECT_EQ(get(shop_cluster, "/properties/networkProfile/podCidr"), "10.244.0.0/16");
  converge(with_network("plugin: AzureOverlay, policy: Calico"));
}

TEST_F(Migrations, AzureCniKeepsItsPoliciesEnforcedOnTheWayToCiliumAndTheOverlay) {
  converge(with_network("plugin: Azure, policy: Azure"));
  converge(with_network("plugin: AzureOverlay, dataplane: Cilium"));
  EXPECT_EQ(stages(), Lines({"azure - cilium cilium", "azure overlay cilium cilium"}));
}

TEST_F(Migrations, KubenetOnItsOwnSubnetGetsAnIdentityFirst) {
  converge(with_network("plugin: Kubenet, vnet: {}"));
  EXPECT_TRUE(apply(with_network("plugin: AzureOverlay, vnet: {}")).says("write identity.cluster: Create too"));
  converge(with_network("plugin: AzureOverlay, vnet: {}", "identity: {cluster: Create}"));
}

TEST_F(Migrations, TheIdentityThatKubenetBroughtStaysWithItsRoles) {
  lay_existing_network();
  const auto file = [](const char* plugin) {
    return with_network(
        fmt::format("plugin: {}, vnet: {{name: corp-net, resourceGroup: corp-network, existing: true}}, "
                    "subnets: [{{name: ours, cidr: 10.80.200.0/24}}]",
                    plugin));
  };
  converge(file("Kubenet"));
  const Json identity = get(shop_cluster, "/identity");
  converge(file("AzureOverlay"), true);
  EXPECT_EQ(get(shop_cluster, "/identity"), identity);
  EXPECT_FALSE(get(identity["userAssignedIdentities"].begin().key()).is_null());
  EXPECT_FALSE(all(types::role_assignment).empty());
}

TEST_F(Migrations, WhatAksDoesNotDoIsRefusedBeforeAnyWrite) {
  converge(with_network("dataplane: Cilium, outbound: {type: NatGateway}"));
  for (const auto& [keys, words] : {std::pair{"plugin: Kubenet", "only from Kubenet or Azure to AzureOverlay"},
                                    {"plugin: Azure", "only from Kubenet or Azure to AzureOverlay"},
                                    {"dataplane: Azure", "build a second cluster"},
                                    {"podCidr: 10.244.0.0/17", "as 10.244.0.0/15 does"},
                                    {"podCidr: 10.128.0.0/14", "must contain the whole old range"},
                                    {"outbound: {type: LoadBalancer}", "cannot change from the NAT gateway"}}) {
    EXPECT_TRUE(apply(with_network(keys)).says(words)) << keys;
    EXPECT_EQ(changes_sent, 0);
  }
}

TEST_F(Migrations, TheNodesHaveAWayOutThatTheApiAdmitsThroughoutAChangeOfOutboundType) {
  const auto file = [](const char* type) {
    return with_network(fmt::format("vnet: {{}}, outbound: {{type: {}}}", type),
                        "controlPlane: {authorizedRanges: [20.50.1.0/24]}");
  };
  converge(file("LoadBalancer"));
  wire = [this](const http::Request&, const auto& deliver) {
    Result<http::Response> response = deliver();
    const Json gateway = get(shop_vnet + "/subnets/nodes", "/properties/natGateway/id");
    if (gateway.is_null()) {
      EXPECT_EQ(get(shop_cluster, "/properties/networkProfile/outboundType"), "loadBalancer");
    } else {
      const std::string address = get(get(gateway, "/properties/publicIpAddresses/0/id"), "/properties/ipAddress");
      EXPECT_TRUE(std::ranges::contains(get(shop_cluster, "/properties/apiServerAccessProfile/authorizedIPRanges"),
                                        Json(address + "/32")));
    }
    return response;
  };
  EXPECT_TRUE(converge(file("NatGateway")).says("its outbound addresses change"));
  EXPECT_EQ(get(shop_cluster, "/properties/networkProfile/outboundType"), "userAssignedNATGateway");
  converge(file("LoadBalancer"), true);
  EXPECT_TRUE(all(types::nat_gateway).empty());
  EXPECT_EQ(get(shop_cluster, "/properties/apiServerAccessProfile/authorizedIPRanges").size(), 1);
}

TEST_F(Migrations, TheIssuerCannotBeTurnedOffByAPatch) {
  converge(shop_with_aks("arm: {properties: {oidcIssuerProfile: {enabled: true}}}"));
  EXPECT_TRUE(apply(shop_with_aks("arm: {properties: {oidcIssuerProfile: {enabled: false}}}"))
                  .says("AKS cannot turn the OIDC issuer off"));
  EXPECT_EQ(changes_sent, 0);
}

TEST_F(Migrations, APatchThatSaysWhatAPoolHasAnywayCostsNoNodes) {
  converge(shop_with_work(""));
  const Attempt done =
      converge(shop_with_work("arm: {properties: {enableFIPS: false, hostGroupID: null, kubeletDiskType: os}}"));
  EXPECT_EQ(done.changes(), Lines({"update pool work"}));
}

TEST_F(Migrations, ASettingMovesBetweenAPatchAndItsKeyWithoutNewNodes) {
  const std::string patched = shop_with_work("arm: {properties: {enableFIPS: true, kubeletConfig: {podMaxPids: 999}}}");
  converge(patched);
  EXPECT_EQ(converge(shop_with_work("fips: true, kubelet: {podMaxPids: 999}")).changes(), Lines({"update pool work"}));
  EXPECT_EQ(converge(patched).changes(), Lines({"update pool work"}));
  EXPECT_EQ(get(shop_pool("work"), "/properties/kubeletConfig/podMaxPids"), 999);
}

TEST_F(Migrations, APatchMayNameAnEntry) {
  converge(shop_with_aks(
      "arm: {properties: {securityProfile: {defender: {securityMonitoring: {enabled: true}, "
      "logAnalyticsWorkspaceResourceId: $id(logs)}}}}",
      "resources: [{name: logs, type: Microsoft.OperationalInsights/workspaces, apiVersion: 2023-09-01}]"));
  EXPECT_EQ(get(shop_cluster, "/properties/securityProfile/defender/logAnalyticsWorkspaceResourceId"),
            all(types::workspace).at(0)->at("id"));
}

TEST_F(Migrations, TheClusterKeepsItsRightToAKeyThatItsSecretsMayStillNeed) {
  const std::string vault = shop_group + "/providers/Microsoft.KeyVault/vaults/safe";
  put(shop_group, "{location: eastus2}");
  put(vault, "{location: eastus2, properties: {enableRbacAuthorization: true}}");
  put(vault + "/keys/etcd", "{properties: {kty: RSA}}");
  converge(shop_with_aks(
      fmt::format("kms: {{key: {}, vault: {}}}", get(vault + "/keys/etcd", "/properties/keyUriWithVersion").dump(),
                  get(vault, "/id").dump()),
      "identity: {cluster: Create}"));
  const std::size_t roles = all(types::role_assignment).size();
  EXPECT_TRUE(converge(shop("identity: {cluster: Create}"), true).says("keep the old key"));
  EXPECT_EQ(all(types::role_assignment).size(), roles);
}

TEST_F(Migrations, AFluxSourceGoesOnlyWithLeaveToDeleteData) {
  converge(shop_with_aks("flux: {sources: [{name: apps, url: 'https://git.example/apps.git', prune: true}]}"));
  for (const char* rest : {"flux: {}", ""}) {
    EXPECT_TRUE(apply(shop_with_aks(rest), true).says("--delete-data"));
    EXPECT_EQ(all(types::flux_configuration).size(), 1);
    EXPECT_EQ(all(types::cluster_extension).size(), 1);
  }
  options.delete_data = true;
  converge(shop_with_aks(""), true);
  EXPECT_TRUE(all(types::cluster_extension).empty());
}

TEST_F(Migrations, AksAutomaticNeedsOneLine) {
  converge(shop_with_aks("automatic: true"));
  EXPECT_EQ(get(shop_cluster, "/sku"), json_of("{name: Automatic, tier: Standard}"));
  EXPECT_EQ(destroy(shop_with_aks("automatic: true")).error(), "");
}

}  // namespace
}  // namespace azkctl::simulation
