#include "base/pki/digest.h"
#include "local/azure/cloud_test.h"

namespace azkctl::local::azure {
namespace {

class Aks : public CloudTest {
 protected:
  static inline const std::string pool = cluster + "/agentPools/work";
  static inline const std::string on_subnet = R"({"vnetSubnetID": ")" + subnet + R"("})";

  std::string kubeconfig() {
    const Exchange listed = send("POST", cluster + "/listClusterUserCredential");
    return pki::from_base64(core::text_at(listed.body, "/kubeconfigs/0/value")).value();
  }
};

TEST_F(Aks, ANewClusterGetsAzuresDefaultsAndSpelling) {
  ASSERT_EQ(finish("PUT", cluster,
                   cluster_body(R"({"networkProfile": {"outboundType": "LOADBALANCER"}})",
                                R"({"nodeLabels": {}, "nodeTaints": []})")),
            "");
  const Exchange read = get(cluster);
  EXPECT_TRUE(core::text_at(read.body, "/id").contains("/resourcegroups/Shop/"));
  EXPECT_EQ(read.at("/properties/currentKubernetesVersion"), "1.35.0");
  EXPECT_EQ(read.at("/properties/networkProfile/outboundType"), "loadBalancer");
  EXPECT_EQ(read.at("/properties/networkProfile/networkPluginMode"), "overlay");
  const Json& first = read.at("/properties/agentPoolProfiles/0");
  EXPECT_EQ(first["maxPods"], 250);
  EXPECT_EQ(first["osDiskType"], "Managed");
  EXPECT_FALSE(first.contains("nodeLabels") || first.contains("nodeTaints"));
}

TEST_F(Aks, EmptyTextAsksForTheDefault) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body(R"({"nodeResourceGroup": "", "kubernetesVersion": ""})")), "");
  EXPECT_EQ(get(cluster).at("/properties/nodeResourceGroup"), "MC_Shop_shop_eastus");
  EXPECT_EQ(get(cluster).at("/properties/currentKubernetesVersion"), "1.35.0");
}

TEST_F(Aks, AskingForAzureCniBringsAWindowsProfile) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body(R"({"networkProfile": {"networkPlugin": "azure"}})")), "");
  EXPECT_EQ(finish("PUT", cluster + "/agentPools/win", pool_body(R"({"osType": "Windows"})")), "");
}

TEST_F(Aks, TheNodeGroupFollowsTheClusterAndGoesWithIt) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  const std::string node_group = group_path("MC_Shop_shop_eastus");
  EXPECT_EQ(get(node_group).at("/managedBy"), get(cluster).at("/id"));
  EXPECT_EQ(get(node_group + "/resources").at("/value").size(), 6U);
  ASSERT_EQ(finish("PATCH", cluster, R"({"tags": {"team": "data"}})"), "");
  EXPECT_EQ(get(node_group + "/providers/Microsoft.Network/loadBalancers/kubernetes").at("/tags/team"), "data");
  ASSERT_EQ(finish("PUT", cluster, cluster_body(R"({"networkProfile": {"outboundType": "managedNATGateway"}})")), "");
  EXPECT_EQ(cloud->resources("Microsoft.Network/natGateways").size(), 1U);
  ASSERT_EQ(finish("DELETE", cluster), "");
  EXPECT_EQ(cloud->resources().size(), 1U);
}

TEST_F(Aks, AClusterHoldsItsSubnetAndLeavesItAsItWas) {
  ASSERT_EQ(make_network(), "");
  ASSERT_EQ(finish("PUT", cluster, cluster_body(R"({"networkProfile": {"networkPlugin": "kubenet"}})", on_subnet)), "");
  EXPECT_EQ(get(subnet).at("/properties/ipConfigurations").size(), 2U);
  EXPECT_TRUE(get(subnet).at("/properties/routeTable").is_object());
  EXPECT_EQ(finish("DELETE", network), "InUseSubnetCannotBeDeleted");
  ASSERT_EQ(finish("DELETE", cluster), "");
  EXPECT_TRUE(get(subnet).at("/properties/routeTable").is_null());
  EXPECT_EQ(finish("DELETE", network), "");
}

TEST_F(Aks, PoolsChangeBesideEachOtherButNotBesideTheirCluster) {
  const Exchange creation = send("PUT", cluster, cluster_body());
  const Exchange early = send("PUT", pool, pool_body());
  EXPECT_EQ(early.status, 409);
  EXPECT_EQ(early.at("/code"), "OperationNotAllowed");
  poll(creation);
  EXPECT_EQ(send("PUT", pool, pool_body()).status, 201);
  EXPECT_EQ(send("PUT", pool + "2", pool_body()).status, 201);
  EXPECT_EQ(send("PUT", pool, pool_body()).status, 409);
  EXPECT_EQ(send("PUT", cluster, cluster_body()).status, 409);
}

TEST_F(Aks, AnUpdateKeepsWhatItLeavesOutAndReplacesLabelsWhole) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  ASSERT_EQ(finish("PUT", pool, pool_body(R"({"scaleSetPriority": "Spot", "nodeLabels": {"a": "1"}})")), "");
  EXPECT_EQ(send("PUT", pool, pool_body(R"({"count": 2})")).at("/properties/provisioningState"), "Scaling");
  pass(std::chrono::seconds(1));
  EXPECT_EQ(get(pool).at("/properties/nodeLabels/a"), "1");
  ASSERT_EQ(finish("PUT", pool, pool_body(R"({"nodeLabels": {}, "nodeTaints": []})")), "");
  EXPECT_EQ(get(pool).at("/properties/nodeLabels"), Json({{"kubernetes.azure.com/scalesetpriority", "spot"}}));
  EXPECT_EQ(get(pool).at("/properties/nodeTaints").size(), 1U);
}

TEST_F(Aks, ChangesThatAzureForbidsAreRefused) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body(R"({"kubernetesVersion": "1.32"})")), "");
  const std::string system = cluster + "/agentPools/system";
  EXPECT_EQ(finish("PUT", system, pool_body()), "PropertyChangeNotAllowed");
  EXPECT_EQ(finish("PUT", cluster, cluster_body(R"({"dnsPrefix": "other"})")), "PropertyChangeNotAllowed");
  EXPECT_EQ(finish("PUT", cluster, cluster_body("{}", R"({"name": "second"})")), "BadRequest");
  EXPECT_EQ(finish("PUT", cluster, cluster_body(R"({"kubernetesVersion": "1.34"})")), "OperationNotAllowed");
  EXPECT_EQ(finish("PUT", pool, pool_body(R"({"orchestratorVersion": "1.33"})")), "NodePoolMcVersionIncompatible");
  EXPECT_EQ(finish("PUT", cluster + "/agentPools/win", pool_body(R"({"osType": "Windows"})")), "WindowsProfileMissing");
  EXPECT_EQ(finish("DELETE", system), "MustDefineAtLeastOneSystemPool");
  EXPECT_EQ(
      send("PUT", url + cluster + "?api-version=2025-07-02-preview", cluster_body(), {{"If-Match", "stale"}}).status,
      412);
  EXPECT_EQ(get(system).at("/properties/provisioningState"), "Succeeded");
}

TEST_F(Aks, PlainMistakesAreRefusedAtCreation) {
  start({.quota = 20});
  ASSERT_EQ(make_network("10.1.0.0/26"), "");
  const auto profile = [](const std::string& fields) { return R"({"networkProfile": {)" + fields + "}}"; };
  const std::vector<std::array<std::string, 3>> mistakes{
      {"VMCannotFitEphemeralOSDisk", "{}", R"({"osDiskType": "Ephemeral"})"},
      {"ErrCode_InsufficientVCPUQuota", "{}", R"({"count": 11})"},
      {"VMSizeNotSupported", "{}", R"({"vmSize": "Standard_Nothing"})"},
      {"AvailabilityZoneNotSupported", "{}", R"({"availabilityZones": ["7"]})"},
      {"SystemPoolHasRestrictedTaint", "{}", R"({"nodeTaints": ["a=b:NoSchedule"]})"},
      {"InvalidParameter", "{}", R"({"scaleSetPriority": "Spot"})"},
      {"InvalidParameter", "{}", R"({"nodeLabels": {"kubernetes.io/role": "x"}})"},
      {"SubnetNotFound", "{}", R"({"vnetSubnetID": ")" + subnet + R"(2"})"},
      {"K8sVersionNotSupported", R"({"kubernetesVersion": "1.20"})", "{}"},
      {"WindowsProfilePasswordInvalid", R"({"windowsProfile": {"adminUsername": "a", "adminPassword": "b"}})", "{}"},
      {"InsufficientSubnetSize", profile(R"("networkPlugin": "azure")"), on_subnet},
      {"ServiceCidrOverlapExistingSubnetsCidr", profile(R"("serviceCidr": "10.1.0.0/16", "dnsServiceIP": "10.1.0.10")"),
       on_subnet},
      {"ExistingRouteTableNotAssociatedWithSubnet", profile(R"("outboundType": "userDefinedRouting")"), on_subnet},
      {"SubnetNotAssociatedWithNATGateway", profile(R"("outboundType": "userAssignedNATGateway")"), on_subnet},
      {"InvalidParameter", profile(R"("outboundType": "managedNATGateway")"), on_subnet},
  };
  for (const auto& [code, properties, first_pool] : mistakes) {
    EXPECT_EQ(finish("PUT", cluster, cluster_body(properties, first_pool)), code) << properties << first_pool;
  }
  EXPECT_EQ(finish("PUT", cluster, cluster_body("{}", on_subnet)), "");
}

TEST_F(Aks, WithoutKubernetesTheCredentialsLeadNowhere) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  EXPECT_TRUE(kubeconfig().contains(".hcp.eastus.azmk8s.invalid:443\n"));
}

TEST_F(Aks, WithKubernetesCreationAndDeletionWaitForTheApiServer) {
  start({.real_kubernetes = true});
  const Exchange creation =
      send("PUT", cluster, cluster_body(R"({"apiServerAccessProfile": {"enablePrivateCluster": true}})"));
  const std::string uid = core::text_at(creation.body, "/properties/resourceUID");
  EXPECT_EQ(poll(creation).at("/status"), "InProgress");
  cloud->attach(uid, ApiServer{.port = 6443});
  EXPECT_EQ(poll(creation).at("/status"), "Succeeded");
  EXPECT_TRUE(kubeconfig().contains(".privatelink.eastus.azmk8s.invalid:6443\n"));

  const Exchange deletion = send("DELETE", cluster);
  EXPECT_EQ(poll(deletion).at("/status"), "InProgress");
  cloud->detach(uid);
  EXPECT_EQ(poll(deletion).at("/status"), "Succeeded");
}

TEST_F(Aks, AnApiServerThatCannotStartFailsTheCreation) {
  start({.real_kubernetes = true});
  const Exchange creation = send("PUT", cluster, cluster_body());
  cloud->attach(core::text_at(creation.body, "/properties/resourceUID"), fail("etcd ended"));
  EXPECT_EQ(poll(creation).at("/error/message"), "etcd ended");
}

}  // namespace
}  // namespace azkctl::local::azure
