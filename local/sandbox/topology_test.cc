#include "local/sandbox/topology.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "local/sandbox/security_rules.h"

namespace azkctl::local::sandbox {
namespace {

std::string network_id(std::string_view path) {
  return fmt::format("/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/{}", path);
}

Json link(std::string_view path) { return {{"id", network_id(path)}}; }

class TopologyTest : public testing::Test {
 protected:
  TopologyTest() {
    set("publicIPAddresses/gateway", {{"ipAddress", "198.18.0.1"}});
    set("publicIPAddresses/front", {{"ipAddress", "198.18.0.2"}});
  }

  void set(std::string_view path, const Json& properties) {
    resources_[network_id(path)] = Json{{"id", network_id(path)}, {"properties", properties}};
  }

  void set_balancer(const std::string& rules, Json rule, const Json& pool = Json::object()) {
    rule["backendAddressPool"] = link("loadBalancers/lb/backendAddressPools/POOL");
    const Json frontend{{"id", network_id("loadBalancers/lb/frontendIPConfigurations/front")},
                        {"properties", {{"publicIPAddress", link("publicIPAddresses/front")}}}};
    const Json member{{"id", network_id("loadBalancers/lb/backendAddressPools/pool")}, {"properties", pool}};
    set("loadBalancers/lb", {{"frontendIPConfigurations", Json::array({frontend})},
                             {"backendAddressPools", Json::array({member})},
                             {rules, Json::array({{{"properties", rule}}})}});
  }

  Topology read(std::string_view network = "virtualNetworks/a") const {
    return read_topology(core::lower(network_id(network)), {&machine, 1}, resources_, {0xC633'6401});
  }

  std::string egress() const {
    const auto address = read().interfaces.at(0).egress;
    return address ? fmt::to_string(*address) : "none";
  }

  azure::Machine machine{.address = "10.0.0.4",
                         .subnet = network_id("virtualNetworks/a/subnets/nodes"),
                         .backend_pools = {network_id("loadBalancers/lb/backendAddressPools/pool")}};
  const Json front = link("loadBalancers/lb/frontendIPConfigurations/front");

 private:
  NetworkResources resources_;
};

TEST_F(TopologyTest, EachKindOfEgressYieldsToTheNextInAzuresOrder) {
  EXPECT_EQ(egress(), "none");
  set_balancer("outboundRules", {{"frontendIPConfigurations", Json::array({front})}});
  EXPECT_EQ(egress(), "198.18.0.2");
  machine.public_address = "198.18.0.3";
  EXPECT_EQ(egress(), "198.18.0.3");
  set("natGateways/nat", {{"publicIpAddresses", Json::array({link("publicIPAddresses/gateway")})}});
  set("virtualNetworks/a/subnets/nodes",
      {{"natGateway", link("natGateways/nat")}, {"routeTable", link("routeTables/t")}});
  EXPECT_EQ(egress(), "198.18.0.1");
  for (const auto& [hop, expected] :
       {std::pair{"VirtualAppliance", "198.51.100.1"}, {"None", "none"}, {"Internet", "198.18.0.1"}}) {
    const Json route{{"properties", {{"addressPrefix", "0.0.0.0/0"}, {"nextHopType", hop}}}};
    set("routeTables/t", {{"routes", Json::array({route})}});
    EXPECT_EQ(egress(), expected) << hop;
  }
}

TEST_F(TopologyTest, ABalancingRuleGivesEgressUnlessItDisablesSnat) {
  set_balancer("loadBalancingRules", {{"frontendIPConfiguration", front}});
  EXPECT_EQ(egress(), "198.18.0.2");
  set_balancer("loadBalancingRules", {{"frontendIPConfiguration", front}, {"disableOutboundSnat", true}});
  EXPECT_EQ(egress(), "none");
}

TEST_F(TopologyTest, ABackendAddressCountsOnlyInItsOwnVirtualNetwork) {
  machine.backend_pools.clear();
  for (const auto& [network, rules] : {std::pair{"virtualNetworks/a", 1U}, {"virtualNetworks/b", 0U}}) {
    const Json entry{{"properties", {{"ipAddress", "10.0.0.4"}, {"virtualNetwork", link(network)}}}};
    set_balancer("loadBalancingRules", {{"frontendIPConfiguration", front}},
                 {{"loadBalancerBackendAddresses", Json::array({entry})}});
    EXPECT_EQ(read().rules.size(), rules) << network;
  }
  EXPECT_TRUE(read("virtualNetworks/b").interfaces.empty());
}

TEST(SecurityChain, TakesNothingButNumbersFromARule) {
  const Json group = Json::parse(R"({"properties": {"securityRules": [{"properties": {
    "direction": "Inbound", "access": "Deny", "protocol": "Udp", "sourcePortRange": "*",
    "sourceAddressPrefixes": ["10.0.0.1 accept; flush ruleset", "Storage", "10.2.0.0/16"],
    "destinationAddressPrefix": "*", "destinationPortRanges": ["1 accept", "53"]}}]}})");
  EXPECT_EQ(security_chain(group, "Inbound", {}),
            "ip saddr 10.2.0.0/16 meta l4proto { tcp, udp } th dport >= 53 th dport <= 53 ip protocol 17 drop\n");
  EXPECT_EQ(security_chain(group, "Outbound", {}), "");
}

}  // namespace
}  // namespace azkctl::local::sandbox
