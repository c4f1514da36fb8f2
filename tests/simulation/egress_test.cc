// The nodes of an AKS cluster reach its API from their egress addresses, so authorizedRanges must admit those.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

class Egress : public Simulation {
 protected:
  static std::string file(const std::string& outbound, const std::string& ranges = "authorizedRanges: [20.50.1.0/24]",
                          const std::string& spec = {}) {
    return shop(fmt::format("controlPlane: {{{}}}, network: {{vnet: {{}}, outbound: {{type: NatGateway, {}}}}}, {}",
                            ranges, outbound, spec));
  }

  std::multiset<std::string> admitted() {
    return get(shop_cluster, "/properties/apiServerAccessProfile/authorizedIPRanges");
  }

  // The file's range, and every address and prefix that exists.
  std::multiset<std::string> expected() {
    std::multiset<std::string> ranges{"20.50.1.0/24"};
    for (const core::Document& each : all(types::public_ip))
      ranges.insert(core::text_at(*each, "/properties/ipAddress") + "/32");
    for (const core::Document& each : all(types::public_ip_prefix))
      ranges.insert(core::text_at(*each, "/properties/ipPrefix"));
    return ranges;
  }
};

TEST_F(Egress, OurGatewaysAddressesAreAdmittedAsTheyComeAndGo) {
  for (const char* outbound : {"ips: 2", "ips: 3", "ips: 1"}) {
    converge(file(outbound));
    EXPECT_EQ(admitted(), expected());
  }
  converge(file("addresses: [block]", "authorizedRanges: [20.50.1.0/24]",
                "resources: [{name: block, type: Microsoft.Network/publicIPPrefixes, apiVersion: 2024-03-01}]"));
  EXPECT_EQ(admitted(), expected());
}

TEST_F(Egress, TheNodesAreAdmittedThroughoutAChangeOfAddress) {
  const std::string entries =
      "resources: [{name: a, type: Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01}, {name: b, type: "
      "Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01}]";
  const std::string ranges = "authorizedRanges: [20.50.1.0/24]";
  converge(file("addresses: [a]", ranges, entries));
  wire = [this](const http::Request&, const auto& deliver) {
    Result<http::Response> response = deliver();
    for (const Json& link : core::list_at(*all(types::nat_gateway).at(0), "/properties/publicIpAddresses"))
      EXPECT_TRUE(admitted().contains(core::text_at(get(link["id"]), "/properties/ipAddress") + "/32"));
    return response;
  };
  converge(file("addresses: [b]", ranges, entries));
  EXPECT_EQ(admitted().size(), 2);
}

TEST_F(Egress, AnEntrysOwnTagsThatAksReplacesAreWarnedOf) {
  EXPECT_TRUE(plan(shop("network: {outbound: {addresses: [a]}}, resources: [{name: a, type: "
                        "Microsoft.Network/publicIPAddresses, apiVersion: 2024-03-01, body: {tags: {mine: x}}}]"))
                  .says("AKS replaces the tags of address a (mine)"));
}

TEST_F(Egress, RangesThatComeLaterOrThatTheFileOmitsAdmitThemToo) {
  converge(file("ips: 1", ""));
  EXPECT_TRUE(get(shop_cluster, "/properties/apiServerAccessProfile/authorizedIPRanges").is_null());
  converge(file("ips: 1"));
  EXPECT_EQ(admitted(), expected());
  for (const char* outbound : {"ips: 2", "ips: 1"}) {
    converge(file(outbound, ""));
    EXPECT_EQ(admitted(), expected());
  }
  converge(file("ips: 1", "authorizedRanges: []"));
  EXPECT_TRUE(get(shop_cluster, "/properties/apiServerAccessProfile/authorizedIPRanges").is_null());
}

TEST_F(Egress, AnAddressThatTheFileAdmitsIsNotAddedAgain) {
  converge(file("ips: 1", "authorizedRanges: [198.18.0.0/15]"));
  EXPECT_EQ(admitted(), std::multiset<std::string>{"198.18.0.0/15"});
}

TEST_F(Egress, TheGatewayOfAnExistingSubnetIsLookedUp) {
  const std::string network = "/resourceGroups/corp-network/providers/Microsoft.Network/";
  const std::string existing = shop(
      "controlPlane: {authorizedRanges: [20.50.1.0/24]}, network: {outbound: {type: NatGateway}, subnets: [{name: "
      "shared}], "
      "vnet: {name: corp-net, existing: true, resourceGroup: corp-network}}");
  lay_existing_network();
  put(network + "publicIPAddresses/out", "{location: eastus2}");
  put(network + "natGateways/out", fmt::format("{{location: eastus2, properties: {{publicIpAddresses: [{{id: {}}}]}}}}",
                                               get(network + "publicIPAddresses/out", "/id").dump()));
  edit(corp_vnet + "/subnets/shared",
       fmt::format("{{properties: {{natGateway: {{id: {}}}}}}}", get(network + "natGateways/out", "/id").dump()));

  wire = [](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (!request.url.contains("/natGateways/")) return deliver();
    return http::Response{.status = 403, .body = R"({"error": {"code": "AuthorizationFailed", "message": "no"}})"};
  };
  const Attempt blind = apply(existing);
  EXPECT_TRUE(blind.says("the addresses of the NAT gateway out cannot be read"));
  EXPECT_TRUE(blind.says("VMExtensionError_K8SAPIServerConnFail"));

  wire = {};
  converge(existing);
  EXPECT_EQ(admitted(), expected());
}

}  // namespace
}  // namespace azkctl::simulation
