// AKS pools are shrunk, replaced and upgraded under their pods.

#include "base/core/azure_types.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string small_pool = "vmSize: Standard_D4ds_v5";
const std::string large_pool = "vmSize: Standard_D8ds_v5";

// Each as "METHOD NAME".
Lines pool_writes(const World& world) {
  Lines lines;
  for (const http::Request& request : world.writes) {
    const std::string path = request.url.substr(0, request.url.find('?'));
    if (path.contains("/managedClusters/")) lines.push_back(request.method + " " + ResourceId(path).name());
  }
  return lines;
}

TEST_F(DayTwo, APoolIsReplacedByWayOfATemporaryOneThatStartsAtTheLiveCount) {
  start_serving(*this, aks_file(small_pool + ", autoscale: {min: 1, max: 9}"));
  edit(shop_pool("work"), "{properties: {count: 4}}");
  const Attempt done = change_to(aks_file(large_pool + ", autoscale: {min: 1, max: 9}"));

  EXPECT_EQ(done.changes(), Lines({"replace pool work"}));
  EXPECT_EQ(done.step("pool work").nodes, 4);
  EXPECT_TRUE(done.step("pool work").reason.contains("vmSize needs a new pool; its pods move twice"));
  EXPECT_EQ(pool_writes(*this),
            Lines({"PUT work", "PUT wor00e", "DELETE work", "PUT wor00e", "PUT work", "DELETE wor00e"}));
  EXPECT_EQ(Json::parse(writes[0].body)["properties"]["enableAutoScaling"], false);
  EXPECT_EQ(Json::parse(writes[1].body)["properties"]["tags"]["azkctl-replaces"], "work");
  const Json pool = get(shop_pool("work"), "/properties");
  EXPECT_EQ(Json({pool["vmSize"], pool["count"], pool["enableAutoScaling"]}), json_of("[Standard_D8ds_v5, 4, true]"));
}

TEST_F(DayTwo, TheOnlySystemPoolAndAWindowsPoolCanBeReplaced) {
  const auto file = [](const std::string& size) {
    return shop({}, "{name: system, count: 2, " + size + "}, {name: winsix, os: Windows, count: 1, " + size + "}");
  };
  start_serving(*this, file(small_pool));
  EXPECT_EQ(change_to(file(large_pool)).changes(), Lines({"replace pool system", "replace pool winsix"}));
  EXPECT_EQ(get(shop_pool("system"), "/properties/mode"), "System");
  EXPECT_EQ(all(types::agent_pool).size(), 2);
}

TEST_F(DayTwo, AReplacementKeepsWhatTheFileLeavesOutButNotAksChoiceOfDisk) {
  start_serving(*this, aks_file(small_pool +
                                ", zones: [2], maxPods: 40, spot: {maxPrice: 0.5}, osSku: AzureLinux, "
                                "autoscale: {min: 2, max: 3}, arm: {properties: {kubeletConfig: {podMaxPids: 900}}}"));
  change_to(aks_file("vmSize: Standard_D8s_v5"));

  Json pool = get(shop_pool("work"), "/properties");
  const Json before = pool;
  pool.merge_patch(
      json_of("{availabilityZones: ['2'], maxPods: 40, scaleSetPriority: Spot, spotMaxPrice: 0.5, count: 2, "
              "osSKU: AzureLinux, kubeletConfig: {podMaxPids: 900}, osDiskType: Managed}"));
  EXPECT_EQ(Json::diff(before, pool), Json::array());
}

TEST_F(DayTwo, APoolMovesToANewSubnetAndTheOldOneIsPrunedAfterIt) {
  const std::string first = "network: {subnets: [{name: a, cidr: 10.224.0.0/24}, ";
  start_serving(*this, aks_file(small_pool + ", subnet: b", first + "{name: b, cidr: 10.224.1.0/24}]}"));
  change_to(aks_file(small_pool + ", subnet: c", first + "{name: c, cidr: 10.224.2.0/24}]}"), true);
  EXPECT_TRUE(get(shop_vnet + "/subnets/b").is_null());
}

TEST_F(DayTwo, ABudgetThatBlocksIsNamedAndOverriddenOnlyWhenAsked) {
  start_serving(*this, aks_file(small_pool));
  kubernetes.budget_allows = false;
  EXPECT_TRUE(apply(aks_file(large_pool)).error().contains("The disruption budget web"));
  EXPECT_EQ(get(shop_pool("work"), "/properties/vmSize"), "Standard_D4ds_v5");
  for (const Json& node : kubernetes.list("/api/v1/nodes")) EXPECT_FALSE(core::flag_at(node, "/spec/unschedulable"));

  options.draining.manner = Drain::Force;
  change_to(aks_file(large_pool));
}

TEST_F(DayTwo, AReplacementThatFailedCanBeUndoneOrTakenElsewhere) {
  start_serving(*this, aks_file(small_pool + ", autoscale: {min: 2, max: 3}"));
  // First the temporary pool finds no room, then the pool's successor.
  for (const char* failing : {"agentPools/wor00e", "agentPools/work,skip=1"}) {
    for (const char* then : {"vmSize: Standard_D4ds_v5", "vmSize: Standard_E4ds_v5"}) {
      cloud.add_fault(*local::azure::parse_fault(std::string("allocation:match=") + failing));
      EXPECT_TRUE(apply(aks_file(large_pool + ", autoscale: {min: 2, max: 3}")).error().contains("AllocationFailed"));
      change_to(aks_file(std::string(then) + ", autoscale: {min: 2, max: 3}"));
      EXPECT_EQ(all(types::agent_pool).size(), 2);
    }
  }
}

TEST_F(DayTwo, AClusterThatFailedForAPoolsSizeIsSentAgainWithoutItsNodes) {
  cloud.add_fault(*local::azure::parse_fault("allocation"));
  ASSERT_NE(apply(aks_file(large_pool)).error(), "");
  EXPECT_TRUE(apply(shop({}, "{name: system, count: 2, " + large_pool + "}")).error().contains("or destroy"));

  change_to(aks_file(small_pool));
  EXPECT_EQ(Json::parse(writes.at(0).body)["properties"]["agentPoolProfiles"][1]["count"], 0);
  EXPECT_EQ(get(shop_pool("work"), "/properties/count"), 3);
}

TEST_F(DayTwo, NothingIsReplacedWhereTheApiIsOutOfReach) {
  start_serving(*this, aks_file(small_pool + ", autoscale: {min: 1, max: 2}"));
  kubernetes_wire = no_route();
  EXPECT_TRUE(apply(aks_file(large_pool)).error().contains("the pool is unchanged"));
  EXPECT_EQ(changes_sent, 0);
}

TEST_F(DayTwo, NodesAreAllCordonedAndThenEmptiedOneAfterAnother) {
  start_serving(*this, aks_file(small_pool));
  Lines seen;
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "PATCH") seen.emplace_back("cordon");
    if (request.url.ends_with("/eviction")) seen.emplace_back("evict");
    if (request.url.contains("/pods?") && !seen.empty() && seen.back() == "evict") seen.emplace_back("look");
    return deliver();
  };
  change_to(shop(), true);
  EXPECT_EQ(seen, Lines({"cordon", "cordon", "cordon", "evict", "look", "evict", "look", "evict", "look"}));
}

TEST_F(DayTwo, APlanThatDrainsDoesNotRunOnceAnotherRunHasComeBetween) {
  start_serving(*this, aks_file(small_pool));
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) {
    if (request.url.contains("/poddisruptionbudgets"))
      kubernetes.objects.at(lease_object)["metadata"]["resourceVersion"] = "later";
    return deliver();
  };
  EXPECT_TRUE(apply(aks_file(large_pool)).error().contains("since the plan was made"));
  EXPECT_EQ(changes_sent, 0);
}

TEST_F(DayTwo, AShrinkingPoolLosesTheNodesThatWereDrainedAndKeepsOthersCordons) {
  start_serving(*this, aks_file(small_pool + ", count: 4"));
  const Lines before = node_names("kubernetes.azure.com/agentpool=work");
  kubernetes.node(before[0])["spec"]["unschedulable"] = true;
  kubernetes.node(before[1])["metadata"]["annotations"]["azkctl/cordoned"] = "v1";

  const Attempt done = apply(aks_file(small_pool + ", count: 2"));
  EXPECT_EQ(done.error(), "");
  EXPECT_EQ(done.step("pool work").nodes, 2);
  EXPECT_EQ(node_names("kubernetes.azure.com/agentpool=work"), Lines({before[0], before[2]}));
  EXPECT_EQ(kubernetes.node(before[0])["spec"]["unschedulable"], true);
  EXPECT_EQ(kubernetes.lost_pods, 0);
}

TEST_F(DayTwo, AksGoesUpAMinorAtATimeWithItsPoolsBehindIt) {
  start_serving(*this, aks_file(small_pool + ", count: 1", "kubernetesVersion: '1.32'"));
  const Attempt done =
      change_to(aks_file(small_pool + ", count: 1, kubernetesVersion: '1.33'", "kubernetesVersion: '1.35'"));

  EXPECT_EQ(done.changes(), Lines({"update cluster shop", "roll pool system", "update cluster shop", "roll pool system",
                                   "update cluster shop", "roll pool system", "roll pool work"}));
  EXPECT_TRUE(nodes().front().starts_with("system v1.35."));
  EXPECT_TRUE(nodes().back().starts_with("work v1.33."));
}

TEST_F(DayTwo, WithAChannelThePoolsGoUpInTheControlPlanesOwnRequest) {
  const std::string channel = ", controlPlane: {aks: {upgradeChannel: Patch}}";
  const std::string pinned = small_pool + ", count: 1, kubernetesVersion: '1.33'";
  start_serving(*this, aks_file(pinned, "kubernetesVersion: '1.33'" + channel));
  EXPECT_TRUE(plan(aks_file(pinned, "kubernetesVersion: '1.35'")).error().contains("upgradeChannel: None first"));

  change_to(aks_file(pinned, "kubernetesVersion: '1.35'" + channel));
  EXPECT_EQ(pool_writes(*this), Lines({"PUT shop", "PUT shop"}));
  for (const std::string& node : nodes()) EXPECT_TRUE(node.contains(" v1.35.")) << node;
}

TEST_F(DayTwo, BadSkewIsRefusedBeforeAnyWrite) {
  start_serving(*this, aks_file(small_pool, "kubernetesVersion: '1.31'"));
  EXPECT_TRUE(apply(shop("kubernetesVersion: '1.35'")).error().contains("upgrade both to 1.34 first"));
  EXPECT_TRUE(
      apply(aks_file(small_pool + ", kubernetesVersion: '1.32'")).error().contains("ahead of the control plane"));
  EXPECT_EQ(changes_sent, 0);
}

TEST_F(DayTwo, ARollIsOneUpgradeOfTheNodeImage) {
  start_serving(*this, aks_file(small_pool));
  const Json image = get(shop_pool("work"), "/properties/nodeImageVersion");
  std::ignore = clock.sleep_for(std::chrono::days(8), {});
  options.roll = {"work"};
  const Attempt done = apply(aks_file(small_pool + ", maxSurge: 2"));
  EXPECT_EQ(done.error(), "");
  EXPECT_EQ(done.changes(), Lines({"roll pool work"}));
  EXPECT_EQ(pool_writes(*this), Lines({"PUT work"}));
  EXPECT_EQ(changes_sent, 2);
  EXPECT_NE(get(shop_pool("work"), "/properties/nodeImageVersion"), image);
}

TEST_F(DayTwo, AReplacementThatAnEarlierReleaseBeganForARollIsFinished) {
  start_serving(*this, aks_file(small_pool));
  edit(shop_pool("work"), "{properties: {tags: {azkctl-retiring: v1}}}");
  EXPECT_EQ(change_to(aks_file(small_pool)).changes(), Lines({"replace pool work"}));
  EXPECT_TRUE(std::ranges::contains(pool_writes(*this), "DELETE work"));
}

TEST_F(DayTwo, AnotherRunsLeaseStopsThisOneUnlessThatRunIsDead) {
  start_serving(*this, aks_file(small_pool));
  EXPECT_EQ(kubernetes.objects.at(lease_object)["spec"]["holderIdentity"], "");
  give_lease_to("kim@laptop");
  for (const Attempt& second : {apply(aks_file(large_pool)), destroy(aks_file(large_pool))})
    EXPECT_TRUE(second.error().starts_with("kim@laptop has been changing the cluster")) << second.error();
  EXPECT_EQ(changes_sent, 0);

  kubernetes_wire = nullptr;
  const core::Time start = clock.now();
  change_to(aks_file(small_pool));
  EXPECT_GE(clock.now() - start, lease_duration);
  EXPECT_LT(clock.now() - start, 2 * lease_duration);
}

TEST_F(DayTwo, ARunThatHasLostItsLeaseStops) {
  start_serving(*this, aks_file(small_pool));
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "PUT") kubernetes.objects.at(lease_object)["spec"]["holderIdentity"] = "kim@laptop";
    return deliver();
  };
  EXPECT_TRUE(apply(aks_file(large_pool)).error().contains("kim@laptop"));
  EXPECT_EQ(pool_writes(*this), Lines({"PUT wor00e"}));
}

}  // namespace
}  // namespace azkctl::simulation
