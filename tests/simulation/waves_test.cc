// Clusters in waves: a wave starts only after the one before it has finished and stayed healthy.

#include <fmt/format.h>

#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

using namespace std::chrono_literals;

std::string staged(const char* name, int wave, const char* version, const std::string& spec = {}) {
  return fmt::format(
      "---\n{{metadata: {{name: {}}}, spec: {{location: eastus2, wave: {}, kubernetesVersion: '{}', nodePools: [{}], "
      "{}}}}}\n",
      name, wave, version, system_pool, spec);
}

// The last wave comes first in the file, to show that the file's order does not count.
std::string stages(const char* version) {
  return staged("prod", 5, version) + staged("dev", -1, version) + staged("stage", 0, version);
}

std::string staged_cluster(std::string_view name) {
  return fmt::format("/resourceGroups/{0}/providers/Microsoft.ContainerService/managedClusters/{0}", name);
}

// Notes when each cluster's group is written to.
struct Staging : World {
  Staging() {
    options.soak = 1h;
    wire = [this](const http::Request& request, const auto& deliver) {
      for (const char* name : {"dev", "stage", "prod"}) {
        if (request.method != "GET" && core::lower(request.url).contains(fmt::format("/resourcegroups/{}", name)) &&
            !request.url.contains("Credential"))
          written[name].push_back(clock.now());
      }
      return deliver();
    };
  }

  void build(const std::string& file) {
    ASSERT_EQ(apply(file).error(), "");
    written.clear();
  }

  bool runs(std::string_view name, std::string_view version) {
    return core::text_at(get(staged_cluster(name) + "/agentPools/system"), "/properties/currentOrchestratorVersion")
        .starts_with(version);
  }

  std::map<std::string, std::vector<core::Time>> written;
};

struct Waves : testing::Test, Staging {};

TEST_F(Waves, EachWaitsForTheOneBeforeAndItsSoak) {
  EXPECT_EQ(apply(stages("1.34")).error(), "");
  EXPECT_GE(written["stage"].front() - written["dev"].back(), 1h);
  EXPECT_GE(written["prod"].front() - written["stage"].back(), 1h);

  const core::Time start = clock.now();
  EXPECT_EQ(apply(stages("1.34")).changes(), Lines());
  EXPECT_LT(clock.now() - start, 1min);
}

TEST_F(Waves, AFailedUpgradeLeavesAllLaterOnesUntouched) {
  build(stages("1.34"));
  cloud.add_fault(*local::azure::parse_fault("fail:match=managedClusters/dev/agentPools,method=PUT"));
  EXPECT_NE(apply(stages("1.35")).error(), "");
  EXPECT_TRUE(written.contains("dev") && written.size() == 1);

  EXPECT_EQ(apply(stages("1.35")).error(), "");
  EXPECT_TRUE(runs("dev", "1.35") && runs("stage", "1.35") && runs("prod", "1.35"));
}

TEST_F(Waves, AClusterThatFailsDuringAnyLaterSoakStopsTheRun) {
  build(stages("1.34"));
  wire = [&, inner = wire](const http::Request& request, const auto& deliver) {
    Result<http::Response> response = inner(request, deliver);
    const bool is_late = written.contains("stage") && clock.now() - written["stage"].back() > 50min;
    if (is_late && response && request.url.contains("/managedClusters/dev?")) {
      Json body = core::parse_json(response->body).value();
      body["properties"]["provisioningState"] = "Failed";
      response->body = core::dump(body);
    }
    return response;
  };
  EXPECT_EQ(apply(stages("1.35")).error(), "dev is not healthy: it is Failed");
  EXPECT_TRUE(runs("stage", "1.35") && !written.contains("prod"));
}

TEST_F(Waves, AChangeThatIsTakenBackDuringTheSoakGoesNoFurther) {
  const auto two = [](const char* tags) { return staged("dev", 0, "1.34", tags) + staged("prod", 1, "1.34", tags); };
  build(two("tags: {v: good}"));
  wire = [&, inner = wire](const http::Request& request, const auto& deliver) {
    if (written.contains("dev") && clock.now() - written["dev"].back() > 30min &&
        get("/resourceGroups/dev", "/tags/v") == "bad")
      edit("/resourceGroups/dev", "{tags: {v: good}}");
    return inner(request, deliver);
  };
  EXPECT_EQ(apply(two("tags: {v: bad}")).error(), "group dev of dev/dev no longer matches the file");
  EXPECT_FALSE(written.contains("prod"));
}

TEST_F(Waves, AStoppedClusterProvesNothing) {
  build(stages("1.34"));
  skips_lease = true;
  ASSERT_EQ(stop_cluster(staged("dev", 0, "1.34")).error(), "");
  EXPECT_EQ(apply(staged("dev", 0, "1.34") + staged("prod", 1, "1.35")).error(), "dev is not healthy: it is Stopped");
  EXPECT_FALSE(written.contains("prod"));
}

TEST_F(Waves, ASoakThatWasCutShortStartsAgain) {
  const auto two = [](const char* version) { return staged("dev", 0, version) + staged("prod", 1, version); };
  build(two("1.34"));
  const Wire noting = wire;
  wire = [&](const http::Request& request, const auto& deliver) {
    if (written.contains("dev") && clock.now() - written["dev"].back() > 50min) kill();
    return noting(request, deliver);
  };
  apply(two("1.35"));
  ASSERT_TRUE(runs("dev", "1.35") && !written.contains("prod"));

  wire = noting;
  const core::Time start = clock.now();
  EXPECT_EQ(apply(two("1.35")).error(), "");
  EXPECT_GE(written["prod"].front() - start, 1h);
}

// `before` is empty for a creation, and `after` for a destruction.
void kill_after_each_write(const std::string& before, const std::string& after) {
  const auto run = [&](Staging& world) { return after.empty() ? world.destroy(before) : world.apply(after); };
  Staging undisturbed;
  if (!before.empty()) undisturbed.build(before);
  ASSERT_EQ(run(undisturbed).error(), "");
  ASSERT_GE(undisturbed.changes_sent, 6);
  for (int point = 1; point <= undisturbed.changes_sent; ++point) {
    SCOPED_TRACE(fmt::format("killed after write {}", point));
    Staging world;
    if (!before.empty()) world.build(before);
    world.kill_after = point;
    run(world);
    EXPECT_EQ(run(world).error(), "");
    EXPECT_EQ(world.ids().size(), undisturbed.ids().size());  // AKS makes up some names.
    if (after.empty()) {
      EXPECT_GE(world.written["stage"].front(), world.written["prod"].back());
      EXPECT_GE(world.written["dev"].front(), world.written["stage"].back());
    } else {
      EXPECT_EQ(world.plan(after).changes(), Lines());
      EXPECT_GE(world.written["stage"].front() - world.written["dev"].back(), 1h);
      EXPECT_GE(world.written["prod"].front() - world.written["stage"].back(), 1h);
    }
  }
}

TEST(WavesKilled, WhileTheyAreMade) { kill_after_each_write("", stages("1.34")); }
TEST(WavesKilled, WhileTheyAreUpgraded) { kill_after_each_write(stages("1.33"), stages("1.35")); }
TEST(WavesKilled, WhileTheyAreDestroyedInReverse) { kill_after_each_write(stages("1.34"), ""); }

TEST_F(Waves, MayShareAGroupThatALaterOneOwns) {
  const std::string prod = staged("prod", 1, "1.34", "resourceGroup: all");
  build(prod);
  const std::string both =
      staged("dev", 0, "1.34", "resourceGroup: all") + staged("prod", 1, "1.34", "resourceGroup: all, tags: {a: b}");
  EXPECT_EQ(apply(both).error(), "");
  EXPECT_EQ(destroy(both).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Waves, AnEarlierOneCannotUseANetworkThatALaterOneIsYetToMake) {
  const std::string file = staged("prod", 1, "1.34", "network: {vnet: {name: net}}") +
                           staged("dev", 0, "1.34",
                                  "network: {vnet: {name: net, resourceGroup: prod, existing: true}, subnets: [{name: "
                                  "dev, cidr: 10.230.0.0/22}]}");
  EXPECT_TRUE(apply(file).says("which is not created until wave 1"));
  EXPECT_EQ(writes.size(), 0U);
}

TEST_F(DayTwo, ATenantInALaterWaveFollowsItsManagementClusterAndGoesFirst) {
  options.soak = 10min;
  const std::string file = tenant_file("count: 1, vmSize: Standard_D4ds_v5", "wave: 1");
  EXPECT_TRUE(change_to(file).says("wave 1 starts once"));
  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_EQ(ids(), Lines());
}

}  // namespace
}  // namespace azkctl::simulation
