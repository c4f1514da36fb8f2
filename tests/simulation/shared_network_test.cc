// A second cluster relies on parts of the first one's network. Nothing that is done to the first may break it.

#include <fmt/format.h>

#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

const std::string networking = shop_group + "/providers/Microsoft.Network/";

std::string other(const std::string& network, const std::string& spec = {}) {
  const std::string file = shop(fmt::format("network: {{{}}}, {}", network, spec));
  return "{metadata: {name: other}" + file.substr(file.find(','));
}

std::string with_egress(const std::string& type) {
  return shop(
      fmt::format("network: {{vnet: {{name: net, cidr: 10.60.0.0/16}}, subnets: [{{name: nodes, cidr: 10.60.0.0/22}}], "
                  "outbound: {{type: {}}}}}",
                  type));
}

const std::string in_shops_subnet = other(
    "vnet: {name: net, existing: true, resourceGroup: shop}, subnets: [{name: nodes}], outbound: {type: NatGateway}");

class SharedNetwork : public Simulation {
 protected:
  void expect_nothing_left(const std::string& first, const std::string& second) {
    EXPECT_EQ(destroy(second).error(), "");
    EXPECT_EQ(destroy(first).error(), "");
    EXPECT_EQ(ids(), Lines());
  }
};

TEST_F(SharedNetwork, ATableOrGroupOnAnotherClustersSubnetKeepsItsRoutesAndRules) {
  const std::string first = shop(
      "resources: [{name: ways, type: Microsoft.Network/routeTables, apiVersion: 2024-03-01}, "
      "{name: out, parent: ways, type: Microsoft.Network/routeTables/routes, apiVersion: 2024-03-01, body: "
      "{properties: {addressPrefix: 10.9.0.0/16, nextHopType: VirtualAppliance, nextHopIpAddress: 10.200.0.4}}}, "
      "{name: wall, type: Microsoft.Network/networkSecurityGroups, apiVersion: 2024-03-01}, "
      "{name: deny, parent: wall, type: Microsoft.Network/networkSecurityGroups/securityRules, apiVersion: 2024-03-01, "
      "body: {properties: {priority: 100, direction: Inbound, access: Deny, protocol: '*', sourcePortRange: '*', "
      "sourceAddressPrefix: Internet, destinationAddressPrefix: '*', destinationPortRange: '*'}}}]");
  const std::string second =
      other(fmt::format("subnets: [{{name: theirs, cidr: 10.224.0.0/22, routeTable: {0}routeTables/ways, "
                        "securityGroup: {0}networkSecurityGroups/wall}}]",
                        whole_id(networking)));
  converge(first);
  converge(second);

  options.delete_data = true;
  for (const Attempt& attempt : {apply(shop(), true), destroy(first)}) {
    EXPECT_EQ(attempt.error(), "");
    EXPECT_TRUE(attempt.says("ways stays: the subnet theirs uses it"));
  }
  EXPECT_FALSE(get(networking + "routeTables/ways/routes/out").is_null());
  EXPECT_FALSE(get(networking + "networkSecurityGroups/wall/securityRules/deny").is_null());
  expect_nothing_left(first, second);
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
