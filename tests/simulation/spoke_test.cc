// A cluster in a spoke: peerings, DNS, what its subnets are attached to, pod subnets and its own outbound addresses.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/hub.h"

namespace azkctl::simulation {
namespace {

const std::string our_side = shop_vnet + "/virtualNetworkPeerings/hub";

class Spoke : public Simulation {
 protected:
  void SetUp() override { lay_hub(*this); }

  static std::string peered(const std::string& keys = {}, const std::string& range = "10.240.0.0/16",
                            const std::string& name = "hub") {
    return shop(fmt::format("network: {{vnet: {{cidr: {}}}, peerings: [{{name: {}, vnet: {}, {}}}]}}", range, name,
                            hub_vnet, keys));
  }

  // The id of the hub's peering with our VNet; empty if it has none.
  std::string hub_side() {
    for (const Json& side : get(hub_vnet, "/properties/virtualNetworkPeerings")) {
      if (side["name"] != "office") return side["id"];
    }
    return {};
  }

  void expect_connected() {
    for (const std::string& side : {our_side, hub_side()}) {
      EXPECT_EQ(get(side, "/properties/peeringState"), "Connected") << side;
      EXPECT_EQ(get(side, "/properties/peeringSyncLevel"), "FullyInSync") << side;
    }
  }

  // Of the last run, each as "METHOD TYPE".
  std::set<std::string> writes_in_hub() const {
    std::set<std::string> kinds;
    for (const http::Request& request : writes) {
      const std::string path = request.url.substr(request.url.find("/subscriptions/"));
      const ResourceId id(path.substr(0, path.find('?')));
      if (id.lies_within(ResourceId(hub_group))) kinds.insert(fmt::format("{} {}", request.method, id.type()));
    }
    return kinds;
  }
};

TEST_F(Spoke, TheBaselineAppliesAndLeavesTheHubAsItWas) {
  const std::string file = example("baseline");
  ASSERT_FALSE(file.contains("arm:"));
  const Json before = hub_state(*this);
  const Lines ids_before = ids();
  const auto each_kind = [](const char* method) {
    return std::set{fmt::format("{} {}", method, types::peering), fmt::format("{} {}", method, types::role_assignment)};
  };

  converge(file);
  EXPECT_EQ(writes_in_hub(), each_kind("PUT"));
  EXPECT_EQ(get(hub_side(), "/properties/peeringState"), "Connected");
  const Json cluster = (*all(types::managed_cluster).at(0))["properties"];
  EXPECT_TRUE(core::text_at(cluster, "/apiServerAccessProfile/privateDNSZone").starts_with(hub_group));
  EXPECT_EQ(cluster["networkProfile"]["outboundType"], "userDefinedRouting");
  EXPECT_EQ(cluster["disableLocalAccounts"], true);

  // The zone cannot change, so without its line the cluster keeps it and its roles there.
  std::string shorter = file;
  for (const char* key : {"    privateDnsZone:", "  identity:"}) {
    const std::size_t line = shorter.find(key);
    shorter.erase(line, shorter.find('\n', line) - line);
    EXPECT_EQ(plan(shorter).changes(), Lines()) << key;
  }

  // The cluster's name is all that it takes to find what it has in the hub.
  EXPECT_EQ(destroy("{metadata: {name: orders}, spec: {location: eastus2, nodePools: [" + system_pool + "]}}").error(),
            "");
  EXPECT_EQ(writes_in_hub(), each_kind("DELETE"));
  EXPECT_EQ(Json::diff(before, hub_state(*this)), Json::array());
  EXPECT_EQ(ids(), ids_before);
}

TEST_F(Spoke, StaleReadsOfTheClaimsUndoNothingThatTheRunHasNoted) {
  std::optional<http::Response> first;
  wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (request.method != "GET" || !request.url.contains("azkctl-claims?")) return deliver();
    if (!first || !first->ok()) first = TRY(deliver());
    return *first;
  };
  EXPECT_EQ(apply(example("baseline")).error(), "");
  wire = nullptr;
  EXPECT_EQ(plan(example("baseline")).changes(), Lines());
}

TEST_F(Spoke, APeeringIsMendedSyncedAndGoesWithItsLine) {
  const Json before = hub_state(*this);
  converge(peered());
  expect_connected();

  for (const std::string& side : {hub_side(), our_side}) {
    remove(side);
    EXPECT_EQ(converge(peered()).changes().size(), 2);
    expect_connected();
  }

  converge(peered("allowForwardedTraffic: false", "10.240.0.0/15"));
  expect_connected();
  EXPECT_EQ(get(hub_side(), "/properties/remoteAddressSpace/addressPrefixes/0"), "10.240.0.0/15");
  EXPECT_EQ(get(our_side, "/properties/allowForwardedTraffic"), false);

  converge(shop("network: {vnet: {cidr: 10.240.0.0/15}}"));
  EXPECT_TRUE(get(our_side).is_null());
  EXPECT_TRUE(get(shop_claims).is_null());
  EXPECT_EQ(Json::diff(before, hub_state(*this)), Json::array());
}

TEST_F(Spoke, ASelfManagedClustersMachinesWaitForItsWayOut) {
  const Lines before = ids();
  const std::string file =
      shop(fmt::format("controlPlane: {{private: true, kubeadm: {{count: 1}}}}, network: {{subnets: [{{name: a, cidr: "
                       "10.224.0.0/24, routeTable: out}}], "
                       "peerings: [{{name: hub, vnet: {}}}], outbound: {{type: UserDefinedRouting}}}}, "
                       "resources: [{{name: out, type: Microsoft.Network/routeTables, apiVersion: 2024-03-01}}]",
                       hub_vnet));
  converge(file);
  expect_connected();
  EXPECT_LT(first_write_to(*this, "/virtualNetworkPeerings/hub?"), first_write_to(*this, "/virtualMachineScaleSets/"));
  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_EQ(ids(), before);
}

TEST_F(Spoke, TheHubsSideCanBeLeftToItsOwner) {
  converge(peered());
  converge(peered("bothSides: false"));
  EXPECT_EQ(hub_side(), "");
  EXPECT_EQ(get(our_side, "/properties/peeringState"), "Initiated");

  const std::string theirs = hub_vnet + "/virtualNetworkPeerings/theirs";
  put(theirs,
      fmt::format("{{properties: {{remoteVirtualNetwork: {{id: {}}}}}}}", core::text_at(get(shop_vnet), "/id")));
  expect_connected();
  EXPECT_TRUE(plan(peered()).error().contains("to use that peering, write bothSides: false"));

  EXPECT_EQ(destroy(peered("bothSides: false")).error(), "");
  EXPECT_TRUE(writes_in_hub().empty());
  EXPECT_FALSE(get(theirs).is_null());
}

TEST_F(Spoke, TheHubsSideAndAPoolCanBeDroppedInOneRun) {
  std::string file = peered();
  converge(file.insert(file.find(system_pool) + system_pool.size(), ", {name: old, vmSize: Standard_D4ds_v5}"));
  converge(peered("bothSides: false"), true);
  EXPECT_EQ(hub_side(), "");
  EXPECT_TRUE(get(shop_pool("old")).is_null());
}

TEST_F(Spoke, APeeringThatAzureWouldRefuseIsRefusedBeforeAnyWrite) {
  EXPECT_TRUE(apply(peered({}, "10.200.0.0/16"))
                  .error()
                  .contains("10.200.0.0/16 overlaps the other VNet's range 10.200.0.0/22"));
  EXPECT_TRUE(apply(peered({}, "10.201.0.0/16")).error().contains("behind the other VNet's peering office"));
  EXPECT_TRUE(apply(shop(fmt::format("network: {{peerings: [{{name: hub, vnet: {}s}}]}}", hub_vnet)))
                  .error()
                  .contains("it is not found in Azure"));
  EXPECT_TRUE(writes.empty());
  const Attempt hidden =
      plan(shop(fmt::format("network: {{serviceCidr: 10.200.0.0/16, peerings: [{{name: hub, vnet: {}}}]}}", hub_vnet)));
  EXPECT_TRUE(hidden.plan.warnings.texts().at(0).starts_with("network.serviceCidr is 10.200.0.0/16"));

  converge(peered());
  EXPECT_TRUE(apply(peered({}, "10.240.0.0/16", "renamed")).error().contains("the peering hub already leads to hub"));
}

TEST_F(Spoke, DnsServersAndAttachmentsGoWithTheirLinesAndAPolicysStay) {
  const std::string subnet = shop_vnet + "/subnets/a";
  const auto file = [](const char* vnet, const char* keys) {
    return shop(fmt::format(
        "network: {{vnet: {{{}}}, subnets: [{{name: a, cidr: 10.224.0.0/24, {}}}]}}, resources: [{{name: out, type: "
        "Microsoft.Network/routeTables, apiVersion: 2024-03-01}}, {{name: guard, type: "
        "Microsoft.Network/networkSecurityGroups, apiVersion: 2024-03-01}}]",
        vnet, keys));
  };
  converge(file("dnsServers: [10.200.0.4, 10.200.0.5]", "routeTable: out, securityGroup: guard"));
  EXPECT_EQ(get(shop_vnet, "/properties/dhcpOptions/dnsServers"), json_of("[10.200.0.4, 10.200.0.5]"));
  const Json guard = get(subnet, "/properties/networkSecurityGroup");
  EXPECT_TRUE(core::text_at(guard, "/id").ends_with("/guard"));

  converge(file("", "routeTable: out"));
  EXPECT_TRUE(get(shop_vnet, "/properties/dhcpOptions/dnsServers").empty());
  EXPECT_TRUE(get(subnet, "/properties/networkSecurityGroup").is_null());
  EXPECT_FALSE(get(subnet, "/properties/routeTable").is_null());

  edit(subnet, Json{{"properties", {{"networkSecurityGroup", guard}}}}.dump());
  edit(shop_vnet, "{properties: {dhcpOptions: {dnsServers: [10.9.9.9]}}}");
  EXPECT_EQ(converge(file("", "")).changes(), Lines({"update subnet a"}));
  EXPECT_EQ(get(subnet, "/properties/networkSecurityGroup"), guard);
  EXPECT_TRUE(get(subnet, "/properties/routeTable").is_null());
}

TEST_F(Spoke, OwnOutboundAddressesComeAndGoAndAreNeverDeleted) {
  const std::string address = "/resourceGroups/kept/providers/Microsoft.Network/publicIPAddresses/known";
  put("/resourceGroups/kept", "{location: eastus2}");
  put(address, "{location: eastus2}");
  const std::string id = get(address, "/id");
  const Lines before = ids();
  for (const std::string plane : {"aks: {}", "kubeadm: {count: 1}"}) {
    for (const std::string type : {"LoadBalancer", "NatGateway"}) {
      const auto file = [&](const std::string& list) {
        return shop(
            fmt::format("controlPlane: {{{}}}, network: {{vnet: {{}}, outbound: {{type: {}, addresses: [{}]}}}}", plane,
                        type, list));
      };
      const auto is_in_use = [&] {
        return std::ranges::any_of(all(), [&](const core::Document& each) {
          return core::at(*each, "/properties").dump().contains(id + '"');
        });
      };
      SCOPED_TRACE(file(id));
      converge(file(""));
      const std::size_t addresses = all(types::public_ip).size();
      converge(file(id));
      EXPECT_TRUE(is_in_use());
      EXPECT_EQ(all(types::public_ip).size(), addresses - 1);
      converge(file(""));
      EXPECT_FALSE(is_in_use());
      EXPECT_EQ(destroy(file("")).error(), "");
      EXPECT_EQ(ids(), before);
    }
  }
}

TEST_F(Spoke, AnOwnOutboundPrefixIsUsedAndNeverDeleted) {
  const std::string prefix = "/resourceGroups/kept/providers/Microsoft.Network/publicIPPrefixes/known";
  put("/resourceGroups/kept", "{location: eastus2}");
  put(prefix, "{location: eastus2, sku: {name: Standard}, properties: {prefixLength: 30}}");
  const Json id = get(prefix, "/id");
  const Lines before = ids();
  for (const std::string type : {"LoadBalancer", "NatGateway"}) {
    const std::string file =
        shop(fmt::format("network: {{vnet: {{}}, outbound: {{type: {}, addresses: [{}]}}}}", type, id.dump()));
    converge(file);
    EXPECT_EQ(type == "NatGateway"
                  ? core::at(*all(types::nat_gateway).at(0), "/properties/publicIpPrefixes/0/id")
                  : get(shop_cluster,
                        "/properties/networkProfile/loadBalancerProfile/outboundIPPrefixes/publicIPPrefixes/0/id"),
              id);
    EXPECT_EQ(destroy(file).error(), "");
    EXPECT_EQ(ids(), before);
  }
}

TEST_F(Spoke, RemoteGatewaysNeedOneInTheHubWhoseSideThenOffersIt) {
  EXPECT_TRUE(apply(peered("useRemoteGateways: true")).error().contains("RemoteVnetHasNoGateways"));

  const std::string subnet = hub_vnet + "/subnets/GatewaySubnet";
  put(subnet, "{properties: {addressPrefix: 10.200.3.0/27}}");
  put(hub_group + "/providers/Microsoft.Network/virtualNetworkGateways/vpn",
      fmt::format(
          "{{location: eastus2, properties: {{ipConfigurations: [{{name: a, properties: {{subnet: {{id: {}}}}}}}]}}}}",
          subnet));
  converge(peered("useRemoteGateways: true"));
  EXPECT_EQ(get(our_side, "/properties/useRemoteGateways"), true);
  EXPECT_EQ(get(hub_side(), "/properties/allowGatewayTransit"), true);
}

TEST_F(Spoke, PodsHaveASubnetOfTheirOwnFromTheStartOrNever) {
  const auto file = [](const std::string& keys, const char* more = "{name: pods, cidr: 10.225.0.0/20}") {
    return shop(fmt::format("network: {{plugin: Azure, subnets: [{{name: nodes, cidr: 10.224.0.0/24}}, {}]}}", more),
                fmt::format("{{name: system, vmSize: Standard_D4ds_v5, count: 2, {}}}", keys));
  };
  converge(file("podSubnet: pods"));
  EXPECT_TRUE(core::text_at(get(shop_pool("system")), "/properties/podSubnetID").ends_with("/subnets/pods"));
  EXPECT_EQ(get(shop_pool("system"), "/properties/maxPods"), 110);
  EXPECT_EQ(get(shop_vnet + "/subnets/pods", "/properties/delegations").size(), 1);

  const Attempt dropped = plan(file("", ""), true);
  EXPECT_EQ(dropped.changes(), Lines());
  EXPECT_TRUE(core::join(dropped.plan.notes.texts(), "\n")
                  .contains("pods is no longer in the file; it stays, because it is needed for pool system"));
  EXPECT_EQ(destroy(file("")).error(), "");

  converge(file(""));
  EXPECT_TRUE(plan(file("podSubnet: pods")).error().contains("cannot be added to an existing cluster"));
}

}  // namespace
}  // namespace azkctl::simulation
