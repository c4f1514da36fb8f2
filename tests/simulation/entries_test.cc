// An entry of `resources` is planned, resumed, pruned and protected like every other resource.

#include <random>

#include <fmt/format.h>

#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

const std::string account = shop_group + "/providers/Microsoft.Storage/storageAccounts/shopdata";
const std::string container = account + "/blobServices/default/containers/logs";

std::string account_entry(const std::string& properties = {}) {
  return fmt::format(
      "{{name: shopdata, type: Microsoft.Storage/storageAccounts, apiVersion: 2023-05-01, body: {{kind: StorageV2, "
      "properties: {{{}}}}}}}, ",
      properties);
}

// Children come first here, to show that the file's order does not count.
const std::string container_entries =
    "{name: logs, type: Microsoft.Storage/storageAccounts/blobServices/containers, apiVersion: 2023-05-01, parent: "
    "shopdata/default}, "
    "{name: default, type: Microsoft.Storage/storageAccounts/blobServices, apiVersion: 2023-05-01, parent: shopdata}, ";
const std::string endpoint_entry =
    "{name: blob, type: Microsoft.Network/privateEndpoints, apiVersion: 2024-03-01, body: {properties: {subnet: {id: "
    "$id(VNet/nodes)}, "
    "privateLinkServiceConnections: [{name: a, properties: {privateLinkServiceId: $id(shopdata)}}]}}}, ";
const std::string zone_entries =
    "{name: shop.internal, type: Microsoft.Network/privateDnsZones, apiVersion: 2024-06-01, body: {location: global}}, "
    "{name: own, type: Microsoft.Network/privateDnsZones/virtualNetworkLinks, apiVersion: 2024-06-01, parent: "
    "shop.internal, "
    "body: {location: global, properties: {virtualNetwork: {id: $id(VNet)}}}}, ";
const std::string extension_entry =
    "{name: flux, type: Microsoft.KubernetesConfiguration/extensions, apiVersion: 2023-05-01, parent: Cluster, body: "
    "{properties: {extensionType: microsoft.flux}}}, ";

std::string with_entries(const std::string& entries, const std::string& spec = {}) {
  return shop(fmt::format("network: {{vnet: {{}}}}, resources: [{}], {}", entries, spec));
}

const std::string every_entry =
    with_entries(container_entries + extension_entry + endpoint_entry + zone_entries + account_entry());

using Entries = Simulation;

TEST_F(Entries, AreMadeInTheOrderOfTheirReferencesAndDestroyedWithoutTheFileNamingThem) {
  converge(every_entry);
  EXPECT_FALSE(get(container).is_null());
  EXPECT_EQ(get(account, "/location"), "eastus2");
  EXPECT_FALSE(get(shop_cluster + "/providers/Microsoft.KubernetesConfiguration/extensions/flux").is_null());

  // A storage account's blobServices has no DELETE.
  wire = [](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    return request.method == "DELETE" && request.url.contains("/default?") ? http::Response{.status = 405} : deliver();
  };
  EXPECT_EQ(destroy(shop(), true).error(), "");
  EXPECT_TRUE(std::ranges::any_of(
      writes, [](const http::Request& each) { return each.url.ends_with("/shopdata?api-version=2023-05-01"); }));
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Entries, DriftIsMendedAndADroppedKeyUndoneWhileOthersTagsAndChildrenStay) {
  const std::string table = shop_group + "/providers/Microsoft.Network/routeTables/out";
  const auto file = [](const char* properties, const char* of_table) {
    return with_entries(
        account_entry(properties) + fmt::format("{{name: out, type: Microsoft.Network/routeTables, apiVersion: "
                                                "2024-03-01, body: {{properties: {{{}}}}}}}",
                                                of_table),
        "tags: {team: web}");
  };
  converge(file("accessTier: Hot, minimumTlsVersion: TLS1_2", "disableBgpRoutePropagation: true"));
  edit(account, "{tags: {policy: added}, properties: {accessTier: Cool}}");
  put(table + "/routes/theirs", "{properties: {addressPrefix: 10.9.0.0/24, nextHopType: None}}");

  const Attempt mended =
      converge(file("accessTier: Hot, minimumTlsVersion: TLS1_2", "disableBgpRoutePropagation: true"));
  EXPECT_EQ(mended.changes(), Lines({"update storageAccounts shopdata"}));
  EXPECT_EQ(mended.step("storageAccounts shopdata").fields.at(0).path, "properties.accessTier");

  converge(file("accessTier: Hot", ""));
  EXPECT_TRUE(get(account, "/properties/minimumTlsVersion").is_null());
  EXPECT_EQ(get(table, "/properties/disableBgpRoutePropagation"), false);
  EXPECT_EQ(get(account, "/tags/policy"), "added");
  EXPECT_EQ(get(account, "/tags/team"), "web");
  EXPECT_FALSE(get(table + "/routes/theirs").is_null());
}

TEST_F(Entries, WhatAzureRespellsSettlesAndIsStillWatched) {
  const std::string cache = shop_group + "/providers/Microsoft.Cache/redis/cache";
  const auto file = [](const char* version) {
    return with_entries(
        fmt::format("{{name: cache, type: Microsoft.Cache/redis, apiVersion: 2023-08-01, body: {{properties: "
                    "{{redisVersion: '{}'}}}}}}",
                    version));
  };
  converge(file("6"));
  ASSERT_EQ(get(cache, "/properties/redisVersion"), "6.0");
  EXPECT_TRUE(plan(file("6")).says("redis cache: Azure returns a different value for properties.redisVersion"));

  edit(cache, "{properties: {redisVersion: '4'}}");
  EXPECT_EQ(converge(file("6")).changes(), Lines({"update redis cache"}));
  EXPECT_EQ(converge(file("7")).changes(), Lines({"update redis cache"}));
  EXPECT_EQ(get(cache, "/properties/redisVersion"), "7.0");
}

TEST_F(Entries, ARespelledSecretIsSentAgainAndNeverHashed) {
  const std::string file = with_entries(
      "{name: cache, type: Microsoft.Cache/redis, apiVersion: 2023-08-01, body: {properties: {redisVersion: "
      "'${version}'}}}");
  const auto record_with = [&](const char* version) {
    variables["version"] = version;
    EXPECT_EQ(apply(file).error(), "");
    EXPECT_FALSE(plan(file).plan.has_drift());
    EXPECT_EQ(get(shop_group + "/providers/Microsoft.Cache/redis/cache", "/properties/redisVersion"),
              version + std::string(".0"));
    return get(shop_claims, "/tags");
  };
  EXPECT_EQ(record_with("6"), record_with("7"));
}

TEST_F(Entries, OnesThatRestInAStateOfTheirOwnOrKeepNoTagsSettleAndGo) {
  const std::string file = with_entries(
      "{name: sql, type: Microsoft.Sql/servers, apiVersion: 2021-11-01}, "
      "{name: out, type: Microsoft.Sql/servers/outboundFirewallRules, apiVersion: 2021-11-01, parent: sql}, "
      "{name: cosmos, type: Microsoft.DocumentDB/databaseAccounts, apiVersion: 2024-08-15}, "
      "{name: db, type: Microsoft.DocumentDB/databaseAccounts/sqlDatabases, apiVersion: 2024-08-15, parent: cosmos, "
      "body: {location: eastus2}}");
  for (int point = 1; !HasFailure(); ++point) {
    kill_after = point;
    const bool has_ended = apply(file).errors.empty();
    converge(file);
    EXPECT_EQ(destroy(file, true).error(), "");
    EXPECT_EQ(ids(), Lines());
    if (has_ended) break;
  }
}

TEST_F(Entries, AFinishedOperationCountsForMoreThanAStateThatSoundsLikeWork) {
  wire = [](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (request.url.ends_with("/done")) return http::Response{.status = 200, .body = R"({"status": "Succeeded"})"};
    http::Response response = TRY(deliver());
    if (!request.url.contains("/shopdata?") || !response.body.contains("Succeeded")) return response;
    response.body.replace(response.body.find("Succeeded"), std::string_view("Succeeded").size(), "Running");
    if (request.method == "PUT") response.headers["Azure-AsyncOperation"] = local::azure::Options().url + "/done";
    return response;
  };
  const core::Time start = clock.now();
  converge(with_entries(account_entry("accessTier: Hot")));
  converge(with_entries(account_entry("accessTier: Cool")));
  EXPECT_EQ(destroy(shop(), true).error(), "");
  EXPECT_LT(clock.now() - start, std::chrono::hours(1));
}

TEST_F(Entries, ADroppedOneLeavesOnlyWithPrune) {
  converge(shop("network: {vnet: {}}"));
  const Lines before = ids();
  converge(every_entry);

  const Attempt without = converge(with_entries(""));
  EXPECT_EQ(without.changes(), Lines());
  EXPECT_TRUE(std::ranges::contains(
      without.plan.notes.texts(), "storageAccounts shopdata is no longer in the file; it stays until `apply --prune`"));
  options.delete_data = true;
  converge(with_entries(""), true);
  EXPECT_EQ(ids(), before);
}

TEST_F(Entries, AStrangersOfTheSameNameIsNeverWrittenOrDeleted) {
  converge(with_entries(account_entry()));
  put(account + "/blobServices/default", "{properties: {isVersioningEnabled: true}}");
  EXPECT_TRUE(apply(with_entries(container_entries + account_entry())).error().contains("azkctl did not create"));

  // Our claim on the name is still there.
  remove(account);
  put(account, "{location: eastus2}");
  EXPECT_TRUE(apply(with_entries(account_entry())).error().contains("azkctl did not create"));
  EXPECT_TRUE(writes.empty());
  EXPECT_EQ(destroy(with_entries(account_entry())).error(), "");
  EXPECT_EQ(ids(), Lines({core::lower(shop_group), core::lower(account)}));
}

TEST_F(Entries, AKillAfterEachWriteIsFinishedByARerun) {
  const std::string first =
      with_entries(container_entries + account_entry("accessTier: Hot, minimumTlsVersion: TLS1_2"));
  const std::string second = with_entries(endpoint_entry + account_entry("accessTier: Hot"));
  options.delete_data = true;
  converge(first);
  const Lines before = ids();
  for (int point = 1; !HasFailure(); ++point) {
    SCOPED_TRACE(fmt::format("killed after write {}", point));
    kill_after = point;
    if (apply(second, true).errors.empty()) break;
    converge(second, true);
    EXPECT_TRUE(get(account, "/properties/minimumTlsVersion").is_null());
    EXPECT_TRUE(get(container).is_null());
    converge(first, true);
    ASSERT_EQ(ids(), before);
  }
  EXPECT_GT(changes_sent, 6);
}

TEST_F(Entries, AnySequenceOfEditsEndsAsAFreshCreateWould) {
  const auto state_of = [](World& world) {
    Json state{{"account", world.get(account)}, {"types", Json::object()}};
    for (const core::Document& each : world.all()) state["types"][core::text_at(*each, "/type")].push_back(1);
    return state;
  };
  options.delete_data = true;
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
  for (int edits = rounds(4, 200); edits > 0 && !HasFailure(); --edits) {
    std::string entries = account_entry(random() % 2 == 0 ? "accessTier: Hot" : "minimumTlsVersion: TLS1_2");
    for (const std::string& more : {container_entries, endpoint_entry, zone_entries, extension_entry})
      entries += random() % 2 == 0 ? more : "";
    const std::string file = with_entries(entries, random() % 2 == 0 ? "tags: {a: b}" : "");
    converge(file, true);
    World fresh;
    ASSERT_EQ(fresh.apply(file).error(), "");
    EXPECT_EQ(Json::diff(state_of(fresh), state_of(*this)), Json::array()) << file;
  }
}

}  // namespace
}  // namespace azkctl::simulation
