// azkctl spares data and other people's Azure resources that lie in, under or beside what it deletes.

#include <fmt/format.h>

#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

const std::string own_group = shop_group + "/providers/";
const std::string in_node_group = shop_node_group + "/providers/";
const std::string sql_server = own_group + "Microsoft.Sql/servers/books";
const std::string here = "{location: eastus2}";

std::string entry(const std::string& name, const std::string& type, const std::string& more = {}) {
  return fmt::format("{{name: {}, type: Microsoft.{}, apiVersion: 2024-03-01, {}}}, ", name, type, more);
}

std::string having(const std::string& entries) { return shop("network: {vnet: {}}, resources: [" + entries + "]"); }

class Sparing : public Simulation {
 protected:
  std::string full(const std::string& id) { return get(id, "/id").get<std::string>(); }
  bool exists(const std::string& id) { return !get(id).is_null(); }
};

TEST_F(Sparing, EntriesWithDataOutlastPruneAndDestroyNamedWithTheirChildren) {
  const std::string file = having(entry("books", "Sql/servers") + entry("keys", "KeyVault/vaults") +
                                  entry("office", "Sql/servers/firewallRules", "parent: books") +
                                  entry("novel", "Unheard/ofThings") + entry("out", "Network/routeTables"));
  converge(file);
  put(sql_server + "/databases/payroll", here);
  put(sql_server + "/databases/master", here);

  for (const Attempt& run : {converge(having(""), true), destroy(file)}) {
    EXPECT_EQ(run.error(), "");
    EXPECT_TRUE(run.says("servers books stays without --delete-data: it holds databases payroll"));
    EXPECT_TRUE(run.says("firewallRules office stays with servers books"));
    EXPECT_TRUE(run.says("vaults keys stays") && run.says("ofThings novel stays"));
    EXPECT_FALSE(run.says("master"));
  }
  EXPECT_TRUE(exists(sql_server + "/databases/payroll") && exists(sql_server + "/firewallRules/office"));
  EXPECT_FALSE(exists(own_group + "Microsoft.Network/routeTables/out") || exists(shop_cluster) || exists(shop_vnet));

  EXPECT_EQ(converge(file).step("cluster shop").action, engine::Action::Create);
  EXPECT_TRUE(destroy(shop(), true).says("databases payroll"));
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Sparing, WhatAStayingEntryUsesStaysWithIt) {
  converge(
      having(entry("db", "DBforPostgreSQL/flexibleServers", "body: {properties: {subnet: {id: $id(VNet/nodes)}}}")));
  const Attempt done = destroy(shop());
  EXPECT_EQ(done.error(), "");
  EXPECT_TRUE(done.says("VNet shop-vnet stays with flexibleServers db"));
  EXPECT_FALSE(exists(shop_cluster));
  EXPECT_EQ(destroy(shop(), true).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Sparing, AZoneOrAnIdentityGoesUnlessOthersHavePutSomethingInIt) {
  const std::string zone = own_group + "Microsoft.Network/privateDnsZones/shop.internal";
  const std::string identity = own_group + "Microsoft.ManagedIdentity/userAssignedIdentities/shop-web";
  const std::string file = shop("workloadIdentities: [{name: web}], resources: [" +
                                entry("shop.internal", "Network/privateDnsZones", "body: {location: global}") + "]");
  converge(file);
  put(zone + "/SOA/at", "{}");
  put(zone + "/A/billing", "{}");
  put(identity + "/federatedIdentityCredentials/pipeline",
      "{properties: {issuer: 'https://ci.invalid', subject: main, audiences: [x]}}");
  const Attempt done = destroy(file);
  EXPECT_TRUE(done.says("it holds A billing") && done.says("it holds federatedIdentityCredentials pipeline"));
  EXPECT_TRUE(exists(zone + "/A/billing") && exists(identity + "/federatedIdentityCredentials/pipeline"));

  remove(zone + "/A/billing");
  remove(identity + "/federatedIdentityCredentials/pipeline");
  wire = [](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    return request.url.contains("/ALL?") ? http::Response{.status = 403} : deliver();
  };
  EXPECT_TRUE(destroy(file).says("it cannot be listed"));
  wire = nullptr;
  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Sparing, AZoneStaysWhileSomeoneElsesVNetIsLinkedToIt) {
  const std::string link = own_group + "Microsoft.Network/privateDnsZones/shop.internal/virtualNetworkLinks/hub";
  const std::string theirs = "/resourceGroups/corp-network/providers/Microsoft.Network/virtualNetworks/theirs";
  lay_existing_network();
  put(theirs, "{location: eastus2, properties: {addressSpace: {addressPrefixes: [172.20.0.0/16]}}}");
  converge(having(entry("shop.internal", "Network/privateDnsZones", "body: {location: global}")));
  put(link, fmt::format("{{location: global, properties: {{virtualNetwork: {{id: {}}}}}}}", full(theirs)));
  const Attempt done = destroy(shop());
  EXPECT_EQ(done.error(), "");
  EXPECT_TRUE(done.says("it holds virtualNetworkLinks hub"));
  EXPECT_TRUE(exists(link));
}

TEST_F(Sparing, AChildThatComesDuringThePromptIsNotDeletedUnnamed) {
  converge(having(entry("books", "Sql/servers")));
  at_the_prompt = [&] { put(sql_server + "/databases/payroll", here); };
  EXPECT_TRUE(
      destroy(shop(), true).says("this step would now also delete databases payroll, which the plan did not name"));
  EXPECT_TRUE(exists(sql_server + "/databases/payroll"));
  EXPECT_EQ(destroy(shop(), true).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Sparing, AnEntryWhoseClaimIsLostKeepsItsGroup) {
  converge(having(entry("books", "Sql/servers")));
  remove(shop_claims);
  EXPECT_TRUE(destroy(shop()).says("group shop stays: it holds books"));
  EXPECT_TRUE(exists(sql_server));
}

TEST_F(Sparing, ANamesakeThatAzureTellsApartStaysWhateverTheFlags) {
  const std::string service = "/resourceGroups/corp-network/providers/Microsoft.ApiManagement/service/apis";
  const std::string key = service + "/subscriptions/shop";
  lay_existing_network();
  put(service, here);
  const std::string file = having(entry("shop", "ApiManagement/service/subscriptions", "parent: " + full(service)));
  converge(file);

  // If azkctl makes the entry again, it still owns it, wherever the run is killed.
  for (int point = 1; point < 4; ++point) {
    remove(key);
    kill_after = point;
    apply(file);
    converge(file);
  }
  remove(key);
  ASSERT_TRUE(clock.sleep_for(std::chrono::seconds(1), {}));
  put(key, "{}");
  EXPECT_TRUE(apply(file).says("azkctl did not create"));
  EXPECT_EQ(destroy(file, true).error(), "");
  EXPECT_TRUE(exists(key));
}

TEST_F(Sparing, WhatCannotBeToldFromANamesakeCountsAsData) {
  lay_existing_network();
  const std::string file = having(
      entry("shop", "Network/routeTables/routes",
            "body: {properties: {addressPrefix: 10.9.0.0/24, nextHopType: None}}, parent: " + full(corp_route_table)));
  converge(file);
  EXPECT_TRUE(destroy(file).says("routes shop (it may be someone else's resource with the same name) stays"));
  EXPECT_TRUE(exists(corp_route_table + "/routes/shop"));
  EXPECT_EQ(destroy(file, true).error(), "");
  EXPECT_FALSE(exists(corp_route_table + "/routes/shop") || exists(shop_group));
}

TEST_F(Sparing, AllInTheNodeGroupThatAksDidNotMakeRefuses) {
  const std::string file = shop(
      "controlPlane: {aks: {keyVaultSecrets: {}, azurePolicy: true, appRouting: {}}}, "
      "network: {plugin: Kubenet, outbound: {type: NatGateway}}, resources: [" +
      entry("ours", "Network/applicationSecurityGroups", "parent: NodeResourceGroup, body: " + here) + "]");
  converge(file);
  for (const std::string type :
       {"KeyVault/vaults", "DBforPostgreSQL/flexibleServers", "Network/dnsZones", "Network/routeTables",
        "Network/publicIPAddresses", "Compute/images", "ManagedIdentity/userAssignedIdentities"}) {
    const std::string id = fmt::format("{}Microsoft.{}/theirs", in_node_group, type);
    put(id, "{location: eastus2, tags: {aks-managed-cluster-name: shop}}");
    EXPECT_EQ(destroy(file).error(),
              fmt::format(
                  "this step would delete theirs (Microsoft.{}); Azure deletes MC_shop_shop_eastus2 with the cluster, "
                  "so move these resources to another group, or pass --delete-data",
                  type));
    EXPECT_EQ(changes_sent, 0);
    remove(id);
  }
  at_the_prompt = [&] { put(in_node_group + "Microsoft.KeyVault/vaults/late", here); };
  EXPECT_TRUE(destroy(file).says("this step would delete late"));
  EXPECT_TRUE(exists(shop_cluster));
  EXPECT_EQ(destroy(file, true).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Sparing, SomeoneElsesPoolRefusesTheClustersDeletion) {
  converge(shop());
  put(shop_pool("theirs"), "{properties: {count: 1, vmSize: Standard_D4ds_v5, mode: User}}");
  EXPECT_TRUE(destroy(shop()).says("the pool theirs (not azkctl's); remove it first"));
  remove(shop_pool("theirs"));
  EXPECT_EQ(destroy(shop()).error(), "");
}

}  // namespace
}  // namespace azkctl::simulation
