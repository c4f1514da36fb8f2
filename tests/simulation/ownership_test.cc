// What azkctl did not create, it never deletes or overwrites.

#include "base/core/azure_types.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

const std::string plain_cluster =
    "{location: eastus2, identity: {type: SystemAssigned}, properties: {dnsPrefix: theirs, "
    "agentPoolProfiles: [{name: system, mode: System, count: 1, vmSize: Standard_D4ds_v5}]}}";
const std::string plain_disk = "{location: eastus2, properties: {diskSizeGB: 8, creationData: {createOption: Empty}}}";

TEST_F(Simulation, AStrangersClusterOfTheSameNameIsNeitherWrittenNorDestroyed) {
  put(shop_group, "{location: eastus2}");
  put(shop_cluster, plain_cluster);

  const Attempt applied = apply(shop());
  EXPECT_EQ(applied.changes(), Lines({"refuse cluster shop"}));
  EXPECT_TRUE(applied.error().contains("azkctl did not create"));
  EXPECT_TRUE(destroy(shop()).error().contains("azkctl did not create"));
  EXPECT_EQ(get(shop_cluster, "/properties/dnsPrefix"), "theirs");
}

TEST_F(Simulation, AStrangersVnetSubnetOrPoolOfTheSameNameIsRefused) {
  lay_existing_network();
  EXPECT_TRUE(apply(shop("network: {vnet: {name: corp-net, existing: true, resourceGroup: corp-network}, subnets: "
                         "[{name: shared, cidr: 10.80.4.0/24}]}"))
                  .error()
                  .contains("did not create"));
  EXPECT_TRUE(
      apply(shop("resourceGroup: corp-network, network: {vnet: {name: corp-net}}")).error().contains("did not create"));

  converge(shop());
  put(shop_pool("work"), "{properties: {mode: User, count: 1, vmSize: Standard_D4ds_v5}}");
  EXPECT_EQ(apply(shop_with_work("count: 1")).changes(), Lines({"refuse pool work"}));
  EXPECT_EQ(plan(shop(), true).changes(), Lines());
}

TEST_F(Simulation, AStrangerWhoComesBetweenPlanAndWriteIsNotOverwritten) {
  put(shop_group, "{location: eastus2}");
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "PUT" && request.url.contains("shop-vnet") && get(shop_vnet).is_null()) {
      EXPECT_TRUE(
          cloud.put(core::text_at(get(shop_group), "/id") + shop_vnet.substr(shop_group.size()),
                    json_of("{location: eastus2, properties: {addressSpace: {addressPrefixes: [10.9.0.0/16]}}}")));
    }
    return deliver();
  };

  EXPECT_TRUE(apply(shop("network: {vnet: {}}")).error().contains("did not create"));
  EXPECT_EQ(get(shop_vnet, "/properties/addressSpace/addressPrefixes/0"), "10.9.0.0/16");
}

TEST_F(Simulation, AMissingExistingNetworkIsNamedBeforeAnyWrite) {
  EXPECT_EQ(apply(example("existing-network")).changes().at(1), "refuse VNet corp-net");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, AGroupThatExistedIsNeitherTaggedNorDeleted) {
  put(shop_group, "{location: westus2, tags: {cost: theirs}}");
  converge(shop("tags: {team: web}"));
  const Attempt destroyed = destroy(shop());

  EXPECT_EQ(destroyed.error(), "");
  EXPECT_EQ(get(shop_group, "/tags"), json_of("{cost: theirs}"));
  EXPECT_EQ(ids(), Lines({"/resourcegroups/shop"}));
  EXPECT_TRUE(destroyed.plan.notes.texts().at(0).contains("group shop stays"));
}

TEST_F(Simulation, OurGroupStaysWhileItHoldsAnythingUnowned) {
  converge(shop());
  put(shop_group + "/providers/Microsoft.Compute/disks/backup", plain_disk);

  EXPECT_TRUE(destroy(shop()).plan.notes.texts().at(0).contains("it holds backup"));
  EXPECT_EQ(ids().size(), 2);

  remove(shop_group + "/providers/Microsoft.Compute/disks/backup");
  EXPECT_EQ(destroy(shop()).changes(), Lines({"delete group shop"}));
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, OurGroupStaysIfSomethingArrivesDuringTheDestroy) {
  converge(shop());
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "DELETE") {
      EXPECT_TRUE(cloud.put(core::text_at(get(shop_group), "/id") + "/providers/Microsoft.Compute/disks/late",
                            json_of(plain_disk)));
    }
    return deliver();
  };

  EXPECT_TRUE(destroy(shop()).error().contains("it now holds late"));
  EXPECT_EQ(all(types::disk).size(), 1);
}

TEST_F(Simulation, AStrangersSubnetInOurVnetSurvivesUpdatesAndTheDestroy) {
  converge(shop("network: {vnet: {}}"));
  put(shop_vnet + "/subnets/theirs", "{properties: {addressPrefix: 10.230.0.0/24}}");

  converge(shop("network: {vnet: {}}, tags: {team: web}"), true);
  EXPECT_EQ(destroy(shop()).error(), "");

  ASSERT_EQ(get(shop_vnet, "/properties/subnets").size(), 1);
  EXPECT_EQ(get(shop_vnet, "/properties/subnets/0/name"), "theirs");
  EXPECT_EQ(destroy(shop()).changes(), Lines());
}

TEST_F(Simulation, AnExistingSubnetIsNeverWrittenAndOursIsClaimedBeforeItIsMade) {
  lay_existing_network();
  const Json shared = get(corp_vnet + "/subnets/shared", "/properties");
  converge(example("existing-network"));

  EXPECT_EQ(first_write_to(*this, "/subnets/shared?"), writes.size());
  EXPECT_EQ(first_write_to(*this, "/corp-net?"), writes.size());
  const std::size_t claim = first_write_to(*this, "subnet-claims?");
  ASSERT_LT(claim, first_write_to(*this, "/subnets/spoke-apps?"));
  EXPECT_TRUE(writes.at(claim).body.contains("/subnets/spoke-apps"));

  EXPECT_EQ(destroy(example("existing-network")).error(), "");
  EXPECT_EQ(get(corp_vnet, "/properties/subnets").size(), 1);
  EXPECT_EQ(get(corp_vnet + "/subnets/shared", "/properties"), shared);
}

const std::string corp_network = "vnet: {name: corp-net, existing: true, resourceGroup: corp-network}, ";

TEST_F(Simulation, ASubnetThatAzureRefusedToMakeIsNotOursWhenSomeoneElseMakesIt) {
  lay_existing_network();
  const std::string file = shop("network: {" + corp_network + "subnets: [{name: mine, cidr: 10.80.9.0/24}]}");
  cloud.add_fault({.kind = local::azure::Fault::Kind::Refuse,
                   .match = "/subnets/mine",
                   .method = "PUT",
                   .code = "AuthorizationFailed",
                   .status = 403});
  ASSERT_NE(apply(file).error(), "");
  put(corp_vnet + "/subnets/mine", "{properties: {addressPrefix: 10.80.9.0/24}}");

  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_FALSE(get(corp_vnet + "/subnets/mine").is_null());
}

TEST_F(Simulation, ASubnetThatTheFileNowCallsExistingKeepsItsGatewayAndOutlivesTheCluster) {
  lay_existing_network();
  converge(
      shop("network: {" + corp_network + "subnets: [{name: mine, cidr: 10.80.9.0/24}], outbound: {type: NatGateway}}"));
  const std::string handed_over = shop("network: {" + corp_network + "subnets: [{name: mine}]}");

  EXPECT_EQ(plan(handed_over).changes(), Lines());
  EXPECT_EQ(destroy(handed_over).error(), "");
  EXPECT_EQ(all(types::nat_gateway).size(), 1);

  EXPECT_FALSE(get(corp_vnet + "/subnets/mine").is_null());
}

TEST_F(Simulation, AStrangersPoolKeepsItsSubnetAndTheRoleThere) {
  converge(shop("network: {subnets: [{name: a, cidr: 10.224.0.0/24}, {name: b, cidr: 10.224.1.0/24}]}"));
  put(shop_pool("theirs"), "{properties: {mode: User, count: 1, vmSize: Standard_D4ds_v5, vnetSubnetID: " +
                               get(shop_vnet + "/subnets/b", "/id").dump() + "}}");

  EXPECT_EQ(plan(shop("network: {subnets: [{name: a, cidr: 10.224.0.0/24}]}"), true).changes(), Lines());
}

TEST_F(Simulation, APrunedSubnetsNameIsFreeForOthers) {
  const std::string nodes = "{name: nodes, cidr: 10.224.0.0/24}";
  converge(shop("network: {subnets: [" + nodes + ", {name: spare, cidr: 10.224.1.0/24}]}"));
  converge(shop("network: {subnets: [" + nodes + "]}"), true);
  ASSERT_TRUE(get(shop_vnet + "/subnets/spare").is_null());

  put(shop_vnet + "/subnets/spare", "{properties: {addressPrefix: 10.224.9.0/24}}");
  EXPECT_EQ(plan(shop("network: {subnets: [" + nodes + "]}"), true).changes(), Lines());
}

TEST_F(Simulation, TagsThatAzureCopiedOwnNothing) {
  converge(shop());
  ASSERT_EQ(get(shop_node_group, "/tags/azkctl-owner"), get(shop_cluster, "/tags/azkctl-owner"));
  // As the cloud controller does when a Service names this group for its address.
  put(shop_group + "/providers/Microsoft.Network/publicIPAddresses/ingress",
      "{location: eastus2, sku: {name: Standard}, properties: {publicIPAllocationMethod: Static}, tags: " +
          get(shop_cluster, "/tags").dump() + "}");

  EXPECT_EQ(plan(shop(), true).changes(), Lines());
  EXPECT_EQ(destroy(shop()).changes(), Lines({"delete cluster shop"}));
}

TEST_F(Simulation, WhatALaterReleaseWroteIsLeftAlone) {
  converge(shop());
  edit(shop_cluster, "{tags: {azkctl-owner: 'v2:shop/shop:more'}}");

  EXPECT_TRUE(apply(shop("tags: {a: b}")).error().contains("a later release"));
  EXPECT_TRUE(destroy(shop()).error().contains("a later release"));
}

TEST_F(Simulation, ARoleThatSomeoneElseGrantedServesAndIsNeverRemoved) {
  converge(shop());
  const std::string theirs =
      shop_group + "/providers/Microsoft.Authorization/roleAssignments/11111111-1111-4111-8111-111111111111";
  put(theirs,
      "{properties: {principalType: ServicePrincipal, roleDefinitionId: "
      "/providers/Microsoft.Authorization/roleDefinitions/"
      "acdd72a7-3385-48ef-bd42-f606fba81ae7, principalId: " +
          get(shop_cluster, "/identity/principalId").dump() + "}}");

  EXPECT_EQ(plan(shop("roleAssignments: [{identity: Cluster, role: Reader, scope: ResourceGroup}]")).changes(),
            Lines());
  EXPECT_EQ(plan(shop(), true).changes(), Lines());
}

TEST_F(Simulation, RolesAreFoundWithRightsOnlyOnTheGroups) {
  wire = [](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (!request.url.contains("/roleAssignments") || core::contains_ignoring_case(request.url, "/resourceGroups/"))
      return deliver();
    return http::Response{.status = 403, .body = R"({"error": {"code": "AuthorizationFailed", "message": "no"}})"};
  };
  converge(shop("roleAssignments: [{identity: Kubelet, role: Reader, scope: NodeResourceGroup}]"));
  EXPECT_EQ(converge(shop()).changes(), Lines({"delete role Reader on MC_shop_shop_eastus2"}));
}

TEST_F(Simulation, DestroyRefusesWhileTheNodeGroupHoldsDataThatMayBeRetained) {
  converge(shop());
  put(shop_node_group + "/providers/Microsoft.Compute/disks/orders", plain_disk);
  put(shop_node_group + "/providers/Microsoft.Compute/snapshots/friday", plain_disk);

  const std::string refusal = destroy(shop()).error();
  EXPECT_TRUE(refusal.contains("the disk orders") && refusal.contains("the snapshot friday") &&
              refusal.contains("--delete-data"))
      << refusal;
  EXPECT_TRUE(writes.empty());

  EXPECT_EQ(destroy(shop(), true).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, DestroyFindsWhatTheFileNoLongerLists) {
  lay_existing_network();
  const Lines before = ids();
  converge(
      shop("network: {vnet: {name: corp-net, existing: true, resourceGroup: corp-network}, subnets: [{name: mine, "
           "cidr: 10.80.9.0/24}], outbound: {type: NatGateway}}"));

  EXPECT_EQ(destroy(shop()).error(), "");
  EXPECT_EQ(ids(), before);
}

}  // namespace
}  // namespace azkctl::simulation
