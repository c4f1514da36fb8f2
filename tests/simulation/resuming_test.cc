// Killed at any instant, the same command finishes the job.

#include <random>

#include "tests/simulation/identity_files.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

const std::string first_file = shop_with_work("count: 1, subnet: two",
                                              "network: {subnets: [{name: one, cidr: 10.224.0.0/24}, {name: two, cidr: "
                                              "10.224.1.0/24}], outbound: {type: NatGateway, ips: 2}}");
const std::string second_file = shop(
    "tags: {a: b}, network: {subnets: [{name: one, cidr: 10.224.0.0/24}, {name: three, cidr: 10.224.2.0/24}]}, "
    "roleAssignments: [{identity: Kubelet, role: Reader, scope: NodeResourceGroup}]",
    system_pool + ", {name: next, vmSize: Standard_D4ds_v5, count: 1, subnet: three}");

// How many resources there are of each type. Azure makes up some names, so ids differ between two worlds.
std::map<std::string, int> counts_by_type(World& world) {
  std::map<std::string, int> counts;
  for (const core::Document& resource : world.all()) ++counts[core::lower(core::text_at(*resource, "/type"))];
  return counts;
}

// Runs `command` once undisturbed. Then, for each of its writes in turn, kills it the moment that write has arrived.
void expect_to_resume(const std::function<void(World&)>& prepare, const std::function<Attempt(World&)>& command) {
  World undisturbed;
  prepare(undisturbed);
  ASSERT_EQ(command(undisturbed).error(), "");
  const std::size_t writes = undisturbed.writes.size();
  ASSERT_GT(writes, 3);

  for (std::size_t fatal = 1; fatal <= writes; ++fatal) {
    SCOPED_TRACE("killed after write " + std::to_string(fatal));
    World world;
    prepare(world);
    world.wire = [&](const http::Request& /*request*/, const auto& deliver) -> Result<http::Response> {
      Result<http::Response> response = deliver();
      if (world.writes.size() < fatal) return response;
      world.kill();
      return core::interrupted();
    };
    ASSERT_NE(command(world).error(), "");
    world.wire = nullptr;

    EXPECT_EQ(command(world).error(), "");
    EXPECT_EQ(command(world).changes(), Lines());
    EXPECT_EQ(counts_by_type(world), counts_by_type(undisturbed));
  }
}

void create_first(World& world) { ASSERT_EQ(world.apply(first_file).error(), ""); }

TEST(Resuming, ACreateGoesOnAfterEachWrite) {
  expect_to_resume([](World&) {}, [](World& world) { return world.apply(first_file); });
}

TEST(Resuming, AnEditWithPruningGoesOnAfterEachWrite) {
  expect_to_resume(create_first, [](World& world) { return world.apply(second_file, true); });
}

TEST(Resuming, ADestroyGoesOnAfterEachWrite) {
  expect_to_resume(create_first, [](World& world) { return world.destroy(first_file); });
}

void create_with_identities(World& world) {
  lay_platform(world);
  ASSERT_EQ(world.apply(file_with_identities()).error(), "");
}

TEST(Resuming, IdentitiesGoOnAfterEachWrite) {
  expect_to_resume(lay_platform, [](World& world) { return world.apply(file_with_identities()); });
  if (rounds(0, 1) == 0) return;
  expect_to_resume(create_with_identities,
                   [](World& world) { return world.apply(file_with_other_identities(), true); });
  expect_to_resume(create_with_identities, [](World& world) { return world.destroy(file_with_identities()); });
}

// A fifth of all requests go wrong: unsent, unanswered though carried out, refused by a gateway, or throttled.
Wire unreliable_wire(unsigned seed) {
  return [random = std::mt19937(seed)](const http::Request& /*request*/,
                                       const auto& deliver) mutable -> Result<http::Response> {
    switch (random() % 20) {
      case 0: std::ignore = deliver(); [[fallthrough]];
      case 1: return fail("connection reset", {}, core::codes::unreachable);
      case 2: return http::Response{.status = 503, .body = "<html>Our services aren't available right now</html>"};
      case 3: return http::Response{.status = 429, .headers = {{"Retry-After", "7"}}};
      default: return deliver();
    }
  };
}

TEST(Resuming, PassingFaultsAreAbsorbed) {
  for (int seed = 0; seed < rounds(3, 200) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    World world;
    world.wire = unreliable_wire(seed);
    EXPECT_EQ(world.apply(first_file).error(), "");
    EXPECT_EQ(world.apply(second_file, true).error(), "");
    EXPECT_EQ(world.plan(second_file, true).changes(), Lines());
    EXPECT_EQ(world.destroy(second_file).error(), "");
    EXPECT_EQ(world.ids(), Lines());
  }
}

TEST(Resuming, PassingFaultsAreAbsorbedWithIdentities) {
  for (int seed = 0; seed < rounds(1, 50) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    World world;
    lay_platform(world);
    const Lines before = world.ids();
    world.wire = unreliable_wire(seed);
    EXPECT_EQ(world.apply(file_with_identities()).error(), "");
    EXPECT_EQ(world.apply(file_with_other_identities(), true).error(), "");
    EXPECT_EQ(world.plan(file_with_other_identities(), true).changes(), Lines());
    EXPECT_EQ(world.destroy(file_with_other_identities()).error(), "");
    EXPECT_EQ(world.ids(), before);
  }
}

TEST_F(Simulation, ARunningOperationIsAwaitedAndNotSentAgain) {
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "PUT" && request.url.contains("/managedClusters/")) kill();
    return deliver();
  };
  ASSERT_NE(apply(shop()).error(), "");
  wire = nullptr;

  EXPECT_TRUE(converge(shop()).plan.steps[1].reason.contains("it is Creating, and azkctl waits for that to end"));
  EXPECT_TRUE(writes.empty());
}

TEST_F(Simulation, AClusterThatIsBeingDeletedIsAwaitedAndMadeAnew) {
  converge(shop("network: {vnet: {}}"));
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "DELETE") kill();
    return deliver();
  };
  ASSERT_NE(destroy(shop()).error(), "");
  wire = nullptr;

  EXPECT_EQ(converge(shop("network: {vnet: {}}")).changes().at(0), "create cluster shop");
}

TEST_F(Simulation, AFailureStopsItsDependantsAndIsSentAgainByTheNextRun) {
  cloud.add_fault({.match = "/managedClusters/shop", .code = "ZonalAllocationFailed", .message = "No room."});
  const std::string file = shop("network: {vnet: {}}");

  const Attempt failed = apply(file);
  ASSERT_EQ(failed.errors.size(), 1);
  EXPECT_TRUE(failed.error().contains("/managedClusters/shop: ZonalAllocationFailed: No room. (request id "))
      << failed.error();
  EXPECT_FALSE(writes.back().url.contains("/roleAssignments/"));

  EXPECT_EQ(converge(file).changes().at(0), "update cluster shop");
  EXPECT_EQ(get(shop_pool("system"), "/properties/provisioningState"), "Succeeded");
}

TEST_F(Simulation, AFailedCreationIsSentAgainWithThePoolsAsTheFileNowHasThem) {
  cloud.add_fault({.match = "/managedClusters/shop", .code = "AllocationFailed"});
  ASSERT_NE(
      apply(
          shop({},
               "{name: system, vmSize: Standard_D4ds_v5, count: 20}, {name: big, vmSize: Standard_D4ds_v5, count: 30}"))
          .error(),
      "");

  converge(shop(), true);
  std::map<std::string, int> counts;
  for (const Json& pool : Json::parse(writes.at(0).body)["properties"]["agentPoolProfiles"])
    counts[pool["name"]] = pool["count"];
  EXPECT_EQ(counts, (std::map<std::string, int>{{"system", 2}, {"big", 0}}));
}

TEST_F(Simulation, AFailedPoolLetsTheOthersFinish) {
  converge(shop());
  cloud.add_fault({.match = "/agentPools/bad", .code = "AllocationFailed"});
  const std::string file =
      shop({}, system_pool + ", {name: bad, vmSize: Standard_D4ds_v5}, {name: good, vmSize: Standard_D4ds_v5}");

  EXPECT_EQ(apply(file).errors.size(), 1);
  EXPECT_EQ(converge(file).changes(), Lines({"update pool bad"}));
}

TEST_F(Simulation, TokensAreRenewedThroughALongRun) {
  cloud.add_fault({.kind = local::azure::Fault::Kind::Token, .count = 1000, .lifetime = 60});
  int logins = 0;
  int refusals = 0;
  wire = [&](const http::Request& request, const auto& deliver) {
    Result<http::Response> response = deliver();
    logins += request.url.ends_with("/token") ? 1 : 0;
    refusals += response->status == 401 ? 1 : 0;
    return response;
  };

  EXPECT_EQ(apply(shop()).error(), "");
  EXPECT_GE(logins, 5);
  EXPECT_EQ(refusals, 0);
}

TEST_F(Simulation, AChangeBetweenOurReadAndOurWriteIsKept) {
  converge(shop("network: {vnet: {}}"));
  bool interfered = false;
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "PUT" && request.url.contains("shop-vnet?") && !std::exchange(interfered, true)) {
      EXPECT_TRUE(cloud.put(core::text_at(get(shop_vnet), "/id") + "/subnets/theirs",
                            json_of("{properties: {addressPrefix: 10.230.0.0/24}}")));
    }
    return deliver();
  };

  converge(shop("network: {vnet: {}}, tags: {a: b}"));
  EXPECT_FALSE(get(shop_vnet + "/subnets/theirs").is_null());
}

}  // namespace
}  // namespace azkctl::simulation
