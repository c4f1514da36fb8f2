#include "rules/live/live.h"

#include <gtest/gtest.h>

#include "config/decode.h"

namespace azkctl::rules {
namespace {

using Rules = std::vector<std::string>;

core::Cidr range(std::string_view text) { return core::parse_cidr(text).value(); }

// A subscription with ample room and one VNet, which each test makes worse in one way.
class Live : public testing::Test {
 protected:
  Rules rules_for(const std::string& pool, const std::string& more = {}) {
    const config::File file = config::decode(
        "metadata: {name: demo}\nspec:\n  location: eastus2\n  nodePools: [{name: main, vmSize: Standard_D4s_v3, " +
            pool + "}]\n  " + more,
        "cluster.yaml");
    EXPECT_TRUE(file.diagnostics.empty());
    found = check_live(file.clusters, {{"demo", facts}, {"other", facts}}, {});
    Rules rules;
    for (const core::Diagnostic& each : found) rules.push_back(each.rule);
    return rules;
  }

  Rules rules_on_network(const std::string& keys, const std::string& pool = "count: 3") {
    facts.vnet = vnet;
    return rules_for(pool, "network: {vnet: {name: net, existing: true}, " + keys + "}");
  }

  void set_quota(const std::string& name, int used, int limit) { (**facts.quotas)[name] = {used, limit}; }
  void set_running(int nodes) {
    facts.cluster = LiveCluster{true, core::Version{1, 30, 1}, {{"main", {"Standard_D4s_v3", nodes, 30}}}};
  }
  catalog::Sku& sku() { return (**facts.skus).front(); }

  Facts facts{.skus = std::vector<catalog::Sku>{{*catalog::Catalog().size("Standard_D4s_v3"), {1, 2, 3}}},
              .quotas = ByName<Quota>{},
              .versions = std::vector<OfferedVersion>{{{1, 32, 5}, true}, {{1, 35, 2}}, {{1, 36, 0}}}};
  LiveVnet vnet{.exists = true,
                .name = "net",
                .location = "eastus2",
                .ranges = {range("10.50.0.0/16")},
                .subnets = {{"nodes", {.ranges = {range("10.50.0.0/24")}}}}};
  std::vector<core::Diagnostic> found;
};

TEST_F(Live, QuotaMustHoldTheFirstNodesAndShouldHoldTheSurge) {
  set_quota("standardDSv3Family", 4, 20);
  EXPECT_EQ(rules_for("count: 3"), Rules{});
  EXPECT_EQ(rules_for("count: 4"), Rules{"quota-headroom"});
  EXPECT_EQ(rules_for("autoscale: {min: 1, max: 9}"), Rules{"quota-headroom"});
  EXPECT_EQ(rules_for("count: 5"), Rules{"quota"});
  EXPECT_EQ(found[0].message,
            "the cluster needs 20 more vCPUs, and the standardDSv3Family quota in eastus2 has 16 of 20 left");
}

TEST_F(Live, TheClustersOfAFileShareOneQuota) {
  set_quota("cores", 0, 20);
  EXPECT_EQ(rules_for("count: 3",
                      "\n---\nmetadata: {name: other}\n"
                      "spec: {location: eastus2, nodePools: [{name: a, vmSize: Standard_D4s_v3}]}"),
            Rules{"quota"});
}

TEST_F(Live, SpotDrawsOnlyOnItsOwnQuota) {
  set_quota("cores", 0, 0);
  set_quota("lowPriorityCores", 0, 12);
  EXPECT_EQ(rules_for("count: 3, spot: {}"), Rules{});
  EXPECT_EQ(rules_for("count: 4, spot: {}"), Rules{"quota"});
  EXPECT_EQ(rules_for("count: 1"), Rules{"quota"});
}

TEST_F(Live, CountsOnlyWhatIsToBeAdded) {
  set_running(2);
  set_quota("cores", 8, 12);
  EXPECT_EQ(rules_for("count: 2"), Rules{});
  EXPECT_EQ(rules_for("count: 3"), Rules{"quota-headroom"});
  EXPECT_EQ(rules_for("count: 4"), Rules{"quota"});
  EXPECT_EQ(rules_for("count: 9, autoscale: {min: 1, max: 9}"), Rules{"quota-headroom"});
}

TEST_F(Live, FindsNothingInAClusterThatRunsAlready) {
  set_running(2);
  sku().restricted = true;
  set_quota("cores", 8, 12);
  EXPECT_EQ(rules_for("zones: [1]", "kubernetesVersion: 1.30"), Rules{});
}

TEST_F(Live, HoldsToTheSubscriptionsRestrictions) {
  sku().restricted_zones = {2};
  EXPECT_EQ(rules_for("zones: [1, 3]"), Rules{});
  EXPECT_EQ(rules_for("zones: [1, 2]"), Rules{"zone-unavailable"});
  EXPECT_EQ(found[0].help, "use zones: [1, 3]");
  sku().restricted = true;
  EXPECT_EQ(rules_for("zones: [1, 2]"), Rules{"size-unavailable"});
}

TEST_F(Live, WantsAVersionOnOffer) {
  EXPECT_EQ(rules_for("", "kubernetesVersion: 1.35"), Rules{});
  EXPECT_EQ(rules_for("", "kubernetesVersion: 1.35.1"), Rules{"version-unavailable"});
  EXPECT_EQ(rules_for("", "kubernetesVersion: 1.32"), Rules{"version-unavailable"});
  EXPECT_EQ(rules_for("", "kubernetesVersion: 1.32\n  controlPlane: {aks: {tier: Premium}}"), Rules{});
}

TEST_F(Live, WantsProvidersAndTheRightToAssignRoles) {
  facts.providers = {{"Microsoft.Compute", true}, {"Microsoft.ContainerService", false}};
  facts.role_rights = {{"mine", true}, {"theirs", false}};
  EXPECT_EQ(rules_for(""), (Rules{"provider-registration", "role-assignment-right"}));
  EXPECT_EQ(rules_for("", "waive: [provider-registration, role-assignment-right]"), Rules{});
}

TEST_F(Live, TakesAnUnreadFactForANote) {
  facts.skus = fail("403");
  facts.quotas = fail("403");
  facts.vnet = fail("403");
  EXPECT_EQ(rules_for(""), Rules(3, "unread-fact"));
  EXPECT_FALSE(core::has_errors(found));
}

TEST_F(Live, WantsTheExistingNetworkToBeThere) {
  EXPECT_EQ(rules_on_network("subnets: [{name: NODES}]"), Rules{});
  EXPECT_EQ(rules_on_network("subnets: [{name: other}]"), Rules{"existing-network"});
  vnet.location = "westus";
  EXPECT_EQ(rules_on_network("subnets: [{name: nodes}]"), Rules{"existing-network"});
  vnet = {.name = "net"};
  EXPECT_EQ(rules_on_network("subnets: [{name: nodes}]"), Rules{"existing-network"});
}

TEST_F(Live, FitsANewSubnetAmongTheExistingOnes) {
  EXPECT_EQ(rules_on_network("subnets: [{name: a, cidr: 10.51.0.0/24}]"), Rules{"subnet-outside-vnet"});
  EXPECT_EQ(rules_on_network("subnets: [{name: a, cidr: 10.50.0.0/23}]"), Rules{"subnet-overlap"});
  EXPECT_EQ(found[0].help, "use cidr: 10.50.2.0/23");
  EXPECT_EQ(rules_on_network("subnets: [{name: a, cidr: 10.50.2.0/23}]"), Rules{});
}

TEST_F(Live, CountsASubnetsFreeAddresses) {
  vnet.subnets["nodes"].addresses_used = 251 - 93;
  const std::string keys = "plugin: Azure, subnets: [{name: nodes}]";
  EXPECT_EQ(rules_on_network(keys, "count: 2"), Rules{});
  EXPECT_EQ(rules_on_network(keys, "count: 4"), Rules{"subnet-size"});
  set_running(3);
  EXPECT_EQ(rules_on_network(keys, "count: 4"), Rules{});
}

TEST_F(Live, KeepsTheInnerRangesOffWhatTheVnetReaches) {
  vnet.peerings = {{"hub", range("10.0.0.0/22")}};
  facts.route_tables["office"] = RouteTable{true, false, {{"office", range("10.9.0.0/24"), "VirtualAppliance"}}};
  EXPECT_EQ(rules_on_network("subnets: [{name: nodes}]"), Rules{"peered-range"});
  EXPECT_EQ(rules_on_network("subnets: [{name: nodes}], serviceCidr: 10.50.0.0/20"), Rules{"service-range-overlap"});
  EXPECT_EQ(rules_on_network("subnets: [{name: nodes}], serviceCidr: 10.9.0.0/20"), Rules{"routed-range"});
  EXPECT_EQ(rules_on_network("subnets: [{name: nodes}], serviceCidr: 10.96.0.0/20"), Rules{});
}

TEST_F(Live, WantsEgressFromAnExistingSubnet) {
  EXPECT_EQ(rules_on_network("subnets: [{name: nodes}], outbound: {type: NatGateway}"), Rules{"subnet-nat-gateway"});
  const std::string routed = "subnets: [{name: nodes}], outbound: {type: UserDefinedRouting}";
  EXPECT_EQ(rules_on_network(routed), Rules{"default-route"});
  vnet.subnets["nodes"].route_table = "out";
  facts.route_tables["out"] = RouteTable{true, true, {{"all", range("0.0.0.0/0"), "Internet"}}};
  EXPECT_EQ(rules_on_network(routed), Rules{"default-route"});
  facts.route_tables["out"]->routes[0].next_hop = "VirtualAppliance";
  EXPECT_EQ(rules_on_network(routed), Rules{});
}

}  // namespace
}  // namespace azkctl::rules
