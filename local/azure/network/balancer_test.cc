#include "local/azure/compute/compute_test.h"

namespace azkctl::local::azure {
namespace {

class Balancers : public ComputeTest {
 protected:
  static std::string balancer(const std::string& name) { return of_network("loadBalancers/" + name); }
  static Json pool_of(const std::string& name) { return {{"id", balancer(name) + "/backendAddressPools/pool"}}; }
  static Json behind(const std::vector<std::string>& names) {
    Json pools = Json::array();
    for (const std::string& name : names) pools.push_back(pool_of(name));
    return interface_body({{"loadBalancerBackendAddressPools", pools}});
  }

  Json body_of(const std::string& name, bool internal) {
    const std::string address = of_network("publicIPAddresses/" + name);
    if (!internal) {
      EXPECT_EQ(put(address, {{"location", "eastus"}}), "");
    }
    Json body = Json::parse(R"({"location": "eastus", "properties": {
      "frontendIPConfigurations": [{"name": "front"}], "backendAddressPools": [{"name": "pool"}],
      "probes": [{"name": "ready", "properties": {"protocol": "Https", "port": 6443, "requestPath": "/readyz"}}],
      "loadBalancingRules": [{"name": "api", "properties": {"protocol": "Tcp", "frontendPort": 6443, "backendPort": 6443}}]}})");
    Json& properties = body["properties"];
    properties["frontendIPConfigurations"][0]["properties"] =
        internal ? with("/subnet/id", subnet) : with("/publicIPAddress/id", address);
    properties["loadBalancingRules"][0]["properties"].update(
        {{"frontendIPConfiguration", {{"id", balancer(name) + "/frontendIPConfigurations/front"}}},
         {"probe", {{"id", balancer(name) + "/probes/ready"}}},
         {"backendAddressPool", pool_of(name)}});
    return body;
  }

  static Json with_outbound_rule(const std::string& name, Json body) {
    Json rule = with("/frontendIPConfigurations/0/id", balancer(name) + "/frontendIPConfigurations/front");
    rule.update({{"protocol", "All"}, {"backendAddressPool", pool_of(name)}});
    return with("/properties/outboundRules/0", {{"name", "out"}, {"properties", rule}}, std::move(body));
  }

  Json address_of(const std::string& name) {
    return get(interface_of(name)).at("/properties/ipConfigurations/0/properties/privateIPAddress");
  }
  static Json at_address(const std::string& address) {
    return interface_body({{"privateIPAllocationMethod", "Static"}, {"privateIPAddress", address}});
  }
};

TEST_F(Balancers, InterfacesAndFrontendsShareASubnetsAddresses) {
  ASSERT_EQ(put(interface_of("fixed"), at_address("10.1.0.5")), "");
  ASSERT_EQ(put(balancer("api"), body_of("api", true)), "");
  ASSERT_EQ(put(interface_of("a"), interface_body()), "");
  EXPECT_EQ(get(balancer("api")).at("/properties/frontendIPConfigurations/0/properties/privateIPAddress"), "10.1.0.4");
  EXPECT_EQ(address_of("a"), "10.1.0.6");
  EXPECT_EQ(put(interface_of("b"), at_address("10.1.0.4")), "PrivateIPAddressInUse");
  EXPECT_EQ(put(interface_of("b"), at_address("10.1.0.3")), "PrivateIPAddressInReservedRange");
  EXPECT_EQ(put(interface_of("b"), at_address("10.2.0.9")), "PrivateIPAddressNotInSubnet");
  EXPECT_EQ(get(subnet).at("/properties/ipConfigurations").size(), 3U);

  ASSERT_EQ(finish("DELETE", interface_of("fixed")), "");
  ASSERT_EQ(put(interface_of("a"), interface_body()), "");
  ASSERT_EQ(put(interface_of("b"), interface_body()), "");
  EXPECT_EQ(address_of("a"), "10.1.0.6");
  EXPECT_EQ(address_of("b"), "10.1.0.5");
}

TEST_F(Balancers, ASubnetFillsUp) {
  ASSERT_EQ(make_network("10.1.0.0/29"), "");
  EXPECT_EQ(put(set, set_body("Flexible", 4)), "SubnetIsFull");
  EXPECT_EQ(put(set, set_body("Flexible", 3)), "");
}

TEST_F(Balancers, AnInterfaceIsBehindOnePublicAndOneInternal) {
  for (const std::string name : {"in", "in2", "out"}) ASSERT_EQ(put(balancer(name), body_of(name, name != "out")), "");
  EXPECT_EQ(put(interface_of("a"), behind({"in", "in2"})), "NetworkInterfaceUsesMultipleLoadBalancersOfSameType");
  EXPECT_EQ(put(interface_of("a"), behind({"absent"})), "InvalidResourceReference");
  ASSERT_EQ(put(interface_of("a"), behind({"in", "out"})), "");
  const Exchange read = get(balancer("in"));
  EXPECT_EQ(read.at("/properties/backendAddressPools/0/properties/backendIPConfigurations/0/id"),
            interface_of("a") + "/ipConfigurations/ip");
  EXPECT_EQ(read.at("/properties/probes/0/properties/loadBalancingRules").size(), 1U);

  // Sending back its read-only references does not keep a member that has left.
  EXPECT_EQ(put(balancer("in"), read.body), "");
  EXPECT_EQ(finish("DELETE", balancer("in")), "LoadBalancerInUse");
  ASSERT_EQ(put(interface_of("a"), behind({})), "");
  EXPECT_FALSE(get(balancer("in")).body.dump().contains("backendIPConfigurations"));
}

TEST_F(Balancers, APoolStaysWhileARuleOrAScaleSetUsesIt) {
  const Json body = body_of("api", true);
  const Json bare =
      patched(body, {{"properties", {{"backendAddressPools", nullptr}, {"loadBalancingRules", nullptr}}}});
  ASSERT_EQ(put(balancer("api"), body), "");
  EXPECT_EQ(finish("DELETE", pool_of("api")["id"]), "InvalidResourceReference");
  EXPECT_FALSE(cloud->remove(balancer("api") + "/probes/ready"));
  EXPECT_FALSE(cloud->put(balancer("api"), with("/properties/probes", Json::array(), body)));
  ASSERT_EQ(put(balancer("api"), bare), "");

  ASSERT_EQ(put(balancer("api"), body), "");
  ASSERT_EQ(
      put(set, with("/properties/virtualMachineProfile/networkProfile/networkInterfaceConfigurations/0/properties",
                    behind({"api"})["properties"], set_body("Uniform", 0))),
      "");
  EXPECT_EQ(put(balancer("api"), bare), "LoadBalancerBackendAddressPoolInUseByVirtualMachineScaleSet");
}

TEST_F(Balancers, AnOutboundRuleNeedsAPublicFrontendToItself) {
  EXPECT_EQ(put(balancer("in"), with_outbound_rule("in", body_of("in", true))),
            "OutboundRuleCannotReferencePrivateFrontendIPConfiguration");
  const Json body = with_outbound_rule("out", body_of("out", false));
  EXPECT_TRUE(put(balancer("out"), body).starts_with("LoadBalancingRuleMustDisableSNAT"));
  EXPECT_EQ(put(balancer("out"), with("/properties/loadBalancingRules/0/properties/disableOutboundSnat", true, body)),
            "");
}

TEST_F(Balancers, RulesAndProbesMustMakeSense) {
  const Json body = body_of("api", true);
  const Json twin = with("/name", "twin", body["properties"]["loadBalancingRules"][0]);
  const auto with_twin = [&](const Json& rule) { return with("/properties/loadBalancingRules/1", rule, body); };
  EXPECT_EQ(put(balancer("api"), with_twin(twin)), "RulesUseSameFrontendPortProtocolAndIPConfig");
  EXPECT_EQ(put(balancer("api"), with_twin(with("/properties/frontendPort", 443, twin))),
            "RulesUseSameBackendPortProtocolAndPool");
  EXPECT_EQ(put(balancer("api"), with("/properties/probes/0/properties/requestPath", nullptr, body)),
            "ProbeRequestPathIsRequired");
}

TEST_F(Balancers, APublicAddressHasOneHolder) {
  const std::string address = of_network("publicIPAddresses/out");
  ASSERT_EQ(put(balancer("out"), body_of("out", false)), "");
  EXPECT_EQ(put(interface_of("a"), interface_body(with("/publicIPAddress/id", address))), "PublicIPAddressInUse");
  EXPECT_EQ(
      put(of_network("natGateways/nat"), with("/properties/publicIpAddresses/0/id", address, {{"location", "eastus"}})),
      "PublicIPAddressInUse");
  const Json named = with("/properties/dnsSettings/domainNameLabel", "shop", {{"location", "eastus"}});
  EXPECT_EQ(put(address, named), "");
  EXPECT_EQ(put(address + "2", named), "DnsRecordInUse");
}

TEST_F(Balancers, SecurityRulesOfOneDirectionDifferInPriority) {
  const std::string rules = of_network("networkSecurityGroups/nodes") + "/securityRules/";
  ASSERT_EQ(put(of_network("networkSecurityGroups/nodes"), {{"location", "eastus"}}), "");
  const Json rule =
      Json::parse(R"({"properties": {"access": "Allow", "direction": "Inbound", "priority": 500, "protocol": "Tcp",
    "sourceAddressPrefix": "Internet", "sourcePortRange": "*", "destinationAddressPrefixes": ["10.1.0.4"], "destinationPortRange": "80"}})");
  ASSERT_EQ(put(rules + "a", rule), "");
  EXPECT_EQ(put(rules + "b", rule), "SecurityRuleConflict");
  EXPECT_EQ(put(rules + "b", with("/properties/direction", "Outbound", rule)), "");
  EXPECT_EQ(put(rules + "a", with("/properties/priority", 99, rule)), "SecurityRuleInvalidPriority");
  EXPECT_EQ(put(rules + "a", with("/properties/destinationPortRange", "90-80", rule)), "SecurityRuleInvalidPortRange");
  EXPECT_EQ(put(rules + "a", with("/properties/destinationAddressPrefixes/0", "*", rule)),
            "SecurityRuleInvalidAddressPrefix");
}

}  // namespace
}  // namespace azkctl::local::azure
