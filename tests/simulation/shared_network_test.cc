// A second cluster relies on parts of the first one's network. Nothing that is done to the first may break it.

#include <fmt/format.h>

#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

const std::string networking = shop_group + "/providers/Microsoft.Network/";

std::string other(const std::string& network, const std::string& spec = {}) {
  return renamed_to_other(shop(fmt::format("network: {{{}}}, {}", network, spec)));
}

std::string with_egress(const std::string& type) {
  return shop(
      fmt::format("network: {{vnet: {{name: net, cidr: 10.60.0.0/16}}, subnets: [{{name: nodes, cidr: 10.60.0.0/22}}], "
                  "outbound: {{type: {}}}}}",
                  type));
}

const std::string in_shops_subnet = other(
    "vnet: {name: net, existing: true, resourceGroup: shop}, subnets: [{name: nodes}], outbound: {type: NatGateway}");

const std::string with_table_and_group = shop(
    "resources: [{name: ways, type: Microsoft.Network/routeTables, apiVersion: 2024-03-01}, "
    "{name: out, parent: ways, type: Microsoft.Network/routeTables/routes, apiVersion: 2024-03-01, body: "
    "{properties: {addressPrefix: 10.9.0.0/16, nextHopType: VirtualAppliance, nextHopIpAddress: 10.200.0.4}}}, "
    "{name: wall, type: Microsoft.Network/networkSecurityGroups, apiVersion: 2024-03-01}, "
    "{name: deny, parent: wall, type: Microsoft.Network/networkSecurityGroups/securityRules, apiVersion: 2024-03-01, "
    "body: {properties: {priority: 100, direction: Inbound, access: Deny, protocol: '*', sourcePortRange: '*', "
    "sourceAddressPrefix: Internet, destinationAddressPrefix: '*', destinationPortRange: '*'}}}]");

class SharedNetwork : public Simulation {
 protected:
  void expect_nothing_left(const std::string& first, const std::string& second) {
    EXPECT_EQ(destroy(second).error(), "");
    EXPECT_EQ(destroy(first).error(), "");
    EXPECT_EQ(ids(), Lines());
  }
};

TEST_F(SharedNetwork, ATableOrGroupOnAnotherClustersSubnetKeepsItsRoutesAndRules) {
  const std::string second =
      other(fmt::format("subnets: [{{name: theirs, cidr: 10.224.0.0/22, routeTable: {0}routeTables/ways, "
                        "securityGroup: {0}networkSecurityGroups/wall}}]",
                        whole_id(networking)));
  converge(with_table_and_group);
  converge(second);

  options.delete_data = true;
  for (const Attempt& attempt : {apply(shop(), true), destroy(with_table_and_group)}) {
    EXPECT_EQ(attempt.error(), "");
    EXPECT_TRUE(attempt.says("ways stays: the subnet theirs uses it"));
  }
  EXPECT_FALSE(get(networking + "routeTables/ways/routes/out").is_null());
  EXPECT_FALSE(get(networking + "networkSecurityGroups/wall/securityRules/deny").is_null());
  expect_nothing_left(with_table_and_group, second);
}

TEST_F(SharedNetwork, RoutesAndRulesStayIfSomeoneAttachesASubnetWhileThePromptWaits) {
  converge(with_table_and_group);
  at_the_prompt = [&] {
    put(networking + "virtualNetworks/late",
        fmt::format(
            "{{location: eastus2, properties: {{addressSpace: {{addressPrefixes: [10.70.0.0/16]}}, subnets: "
            "[{{name: theirs, properties: {{addressPrefix: 10.70.0.0/24, routeTable: {{id: {0}routeTables/ways}}, "
            "networkSecurityGroup: {{id: {0}networkSecurityGroups/wall}}}}}}]}}}}",
            whole_id(networking)));
  };
  EXPECT_TRUE(destroy(with_table_and_group).says("it stays, because the subnet theirs now uses"));
  EXPECT_FALSE(get(networking + "routeTables/ways/routes/out").is_null());
  EXPECT_FALSE(get(networking + "networkSecurityGroups/wall/securityRules/deny").is_null());

  remove(networking + "virtualNetworks/late");
  EXPECT_EQ(destroy(with_table_and_group).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(SharedNetwork, ASubnetWithAnotherClustersNodesStaysWithItsVnetAndGateway) {
  converge(with_egress("NatGateway"));
  converge(in_shops_subnet);

  const Attempt destroyed = destroy(with_egress("NatGateway"));
  EXPECT_EQ(destroyed.error(), "");
  EXPECT_TRUE(destroyed.says("of the group MC_other_other_eastus2 uses it"));
  EXPECT_TRUE(get(shop_cluster).is_null());
  EXPECT_EQ(get(networking + "natGateways/shop-nat", "/properties/publicIpAddresses").size(), 1);
  EXPECT_EQ(plan(in_shops_subnet).changes(), Lines());
  expect_nothing_left(with_egress("NatGateway"), in_shops_subnet);
}

TEST_F(SharedNetwork, GoesWithAllTheClustersInIt) {
  converge(with_egress("NatGateway"));
  converge(in_shops_subnet);
  EXPECT_EQ(destroy(with_egress("NatGateway") + "---\n" + in_shops_subnet).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(SharedNetwork, TakingTheGatewayOffASubnetIsAnOutageForTheOthersInIt) {
  converge(with_egress("NatGateway"));
  converge(in_shops_subnet);

  EXPECT_TRUE(apply(with_egress("LoadBalancer")).says("MC_other_other_eastus2 is in this subnet too"));
  EXPECT_EQ(changes_sent, 0);
  options.allow_outage = true;
  EXPECT_EQ(apply(with_egress("LoadBalancer")).error(), "");
  EXPECT_TRUE(get(networking + "virtualNetworks/net/subnets/nodes", "/properties/natGateway").is_null());
}

TEST_F(SharedNetwork, TheGatewayStaysIfSomeoneJoinsTheSubnetWhileThePromptWaits) {
  const std::string subnet = networking + "virtualNetworks/net/subnets/nodes";
  converge(with_egress("NatGateway"));
  at_the_prompt = [&] {
    put("/resourceGroups/lab", "{location: eastus2}");
    put("/resourceGroups/lab/providers/Microsoft.Network/networkInterfaces/late",
        "{location: eastus2, properties: {ipConfigurations: [{name: a, properties: {subnet: {id: " + whole_id(subnet) +
            "}}}]}}");
  };
  EXPECT_TRUE(apply(with_egress("LoadBalancer")).says("late of the group lab is in this subnet too"));
  EXPECT_FALSE(get(subnet, "/properties/natGateway").is_null());

  options.allow_outage = true;
  converge(with_egress("LoadBalancer"));
}

TEST_F(SharedNetwork, AnAddressStaysOursThoughAnotherClusterOverwritesItsTags) {
  const std::string first = shop(
      "resources: [{name: out, type: Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01, body: "
      "{sku: {name: Standard}, properties: {publicIPAllocationMethod: Static}}}]");
  const std::string address = networking + "publicIPAddresses/out";
  const std::string second = other(fmt::format("outbound: {{addresses: [{}]}}", whole_id(address)));
  converge(first);
  converge(second);
  ASSERT_TRUE(get(address, "/tags/azkctl-owner").dump().contains("other/other"));

  EXPECT_EQ(plan(first).changes(), Lines());
  EXPECT_EQ(destroy(first).error(), "");
  EXPECT_FALSE(get(address).is_null());
  expect_nothing_left(first, second);
}

}  // namespace
}  // namespace azkctl::simulation
