// A kubeadm cluster's machines are renewed, replaced and upgraded under their pods.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string two_small = "vmSize: Standard_D4ds_v5, count: 2";

std::set<std::string> machine_uids(World& world) {
  std::set<std::string> uids;
  for (const local::azure::Machine& machine : world.cloud.machines()) uids.insert(machine.uid);
  return uids;
}

std::size_t survivors(World& world, const std::set<std::string>& before) {
  return std::ranges::count_if(machine_uids(world), [&](const std::string& uid) { return before.contains(uid); });
}

Lines sizes(World& world) {
  Lines lines;
  for (const local::azure::Machine& machine : world.cloud.machines()) lines.push_back(machine.size);
  std::ranges::sort(lines);
  return lines;
}

TEST_F(DayTwo, EveryKindOfComputeRollsToANewSizeWithSurgeAndScalesInDrained) {
  for (const char* compute : {"Flex", "Uniform", "AvailabilitySet"}) {
    SCOPED_TRACE(compute);
    World world(Reach::Kubernetes);
    start_serving(world,
                  kubeadm_file(fmt::format("vmSize: Standard_D4ds_v5, count: 3, maxSurge: 2, compute: {}", compute)));
    std::size_t most = 0;
    world.wire = [&](const http::Request& request, const auto& deliver) {
      if (request.method != "GET") most = std::max(most, world.cloud.machines().size());
      return deliver();
    };
    const std::string larger = kubeadm_file("vmSize: Standard_D8ds_v5, count: 3, maxSurge: 2");
    const Attempt done = world.apply(larger);
    EXPECT_EQ(done.error(), "");
    EXPECT_EQ(done.step("pool work").action, engine::Action::Roll);
    EXPECT_EQ(done.step("pool work").nodes, 3);
    EXPECT_EQ(most, 1 + 3 + 2);
    EXPECT_EQ(sizes(world), Lines({"Standard_D4s_v5", "Standard_D8ds_v5", "Standard_D8ds_v5", "Standard_D8ds_v5"}));
    expect_at_rest(world, larger);

    EXPECT_EQ(world.apply(kubeadm_file("vmSize: Standard_D8ds_v5, count: 1")).error(), "");
    expect_at_rest(world, kubeadm_file("vmSize: Standard_D8ds_v5, count: 1"));
  }
}

TEST_F(DayTwo, WhatASetCannotTakeReplacesItUnderItsOwnNameAndKeepsTheRest) {
  const std::string gallery = "/CommunityGalleries/g/Images/i/Versions/1.34.3";
  start_serving(*this, kubeadm_file(two_small + ", imageDisk: {sizeGiB: 32}, maxPods: 50, image: " + gallery));
  for (const char* change :
       {"zones: [1, 2]", "compute: AvailabilitySet", "osDisk: {sizeGiB: 100}", "compute: Uniform"}) {
    SCOPED_TRACE(change);
    const std::set<std::string> before = machine_uids(*this);
    const Lines changes = change_to(kubeadm_file(two_small + ", " + change)).changes();
    EXPECT_TRUE(changes.at(0).starts_with("replace ") && changes[0].ends_with("set shop-work")) << changes[0];
    EXPECT_EQ(survivors(*this, before), 1);
    EXPECT_EQ(nodes(), Lines({"control-plane v1.34.7", "work v1.34.7", "work v1.34.7"}));
  }
  const Json set = get(shop_group + "/providers/Microsoft.Compute/virtualMachineScaleSets/shop-work");
  const Json& storage = core::at(set, "/properties/virtualMachineProfile/storageProfile");
  EXPECT_EQ(Json({storage["imageReference"]["communityGalleryImageId"], storage["dataDisks"][0]["diskSizeGB"],
                  storage["osDisk"]["diskSizeGB"], set["tags"]["azkctl-max-pods"]}),
            Json({gallery, 32, 100, "50"}));
}

TEST_F(DayTwo, OneMachinesOwnDiskSizeMovesNoOther) {
  const std::string file = kubeadm_file(two_small + ", compute: AvailabilitySet");
  start_serving(*this, file);
  // As if someone had stopped it and grown its disk, which the local cloud cannot.
  wire = [](const http::Request& request, const auto& deliver) {
    Result<http::Response> response = deliver();
    if (!request.url.contains("/virtualMachines?")) return response;
    Json page = Json::parse(response->body);
    for (Json& vm : page["value"]) {
      if (vm["name"] == "shop-work-0") vm["properties"]["storageProfile"]["osDisk"]["diskSizeGB"] = 99;
    }
    response->body = page.dump();
    return response;
  };
  EXPECT_EQ(plan(file).changes(), Lines());
}

TEST_F(DayTwo, KubeadmGoesUpAMinorAtATimeAfterASnapshotAndThePoolsFollowOnce) {
  start_serving(*this, kubeadm_file(two_small, "kubernetesVersion: '1.32'", "count: 3"));
  const std::set<std::string> before = machine_uids(*this);
  const Attempt done = change_to(kubeadm_file(two_small, "kubernetesVersion: 1.34.2", "count: 3"));

  EXPECT_TRUE(
      done.step("control plane").reason.ends_with("/var/backups/azkctl/etcd-before-1.33.db on shop-control-plane-0"));
  EXPECT_EQ(done.step("scale set shop-work").fields.size(), 2);  // Its version and its cloud-init, once each.
  EXPECT_EQ(guests.snapshots.size(), 2);
  EXPECT_EQ(survivors(*this, before), 3);
  for (const std::string& node : nodes()) EXPECT_TRUE(node.ends_with(" v1.34.2")) << node;

  EXPECT_TRUE(
      apply(kubeadm_file(two_small, "kubernetesVersion: 1.34.1", "count: 3")).error().contains("cannot be downgraded"));
  EXPECT_TRUE(apply(kubeadm_file(two_small, "kubernetesVersion: '1.38'", "count: 3")).error().contains("1.37 first"));
  EXPECT_EQ(changes_sent, 0);
}

TEST_F(DayTwo, WritingDownThePatchThatRunsRenewsNothingAndANewPatchEverything) {
  start_serving(*this, kubeadm_file(two_small));
  const std::set<std::string> before = machine_uids(*this);
  change_to(kubeadm_file(two_small, "kubernetesVersion: 1.34.7"));
  EXPECT_EQ(survivors(*this, before), 3);
  change_to(kubeadm_file(two_small, "kubernetesVersion: 1.34.8"));
  EXPECT_EQ(nodes(), Lines({"control-plane v1.34.8", "work v1.34.8", "work v1.34.8"}));
}

TEST_F(DayTwo, AControlPlaneGrowsRollsAndShrinksWithoutLosingItsMajority) {
  for (const std::string compute : {"Flex", "Uniform"}) {
    World world(Reach::Kubernetes);
    start_serving(world, kubeadm_file(two_small, {}, "count: 1, compute: " + compute));
    world.kubernetes_wire = [&](const http::Request& /*request*/, const auto& deliver) {
      EXPECT_TRUE(world.kubernetes.is_up);
      return deliver();
    };
    for (const auto& [keys, members] :
         std::vector<std::pair<std::string, int>>{{"count: 3", 3},
                                                  {"count: 3, vmSize: Standard_D8s_v5", 3},
                                                  {"count: 1", 1},
                                                  {"count: 1, vmSize: Standard_E4s_v5", 1}}) {
      SCOPED_TRACE(fmt::format("{} {}", compute, keys));
      EXPECT_EQ(world.apply(kubeadm_file(two_small, {}, keys)).error(), "");
      expect_at_rest(world, kubeadm_file(two_small, {}, keys));
      EXPECT_EQ(world.guests.etcd.size(), members);
    }
    EXPECT_EQ(sizes(world), Lines({"Standard_D4ds_v5", "Standard_D4ds_v5", "Standard_E4s_v5"}));
  }
}

TEST_F(DayTwo, AControlPlaneThatIsDeletedOrDeadIsReplacedAndLeavesEtcd) {
  const std::string file = kubeadm_file(two_small, {}, "count: 3");
  start_serving(*this, file);
  remove(shop_group + "/providers/Microsoft.Compute/virtualMachines/shop-control-plane-1");
  change_to(file);

  guests.powerless.insert(guests.etcd.at("shop-control-plane-0").machine_uid);
  kubernetes.silence("shop-control-plane-0");
  EXPECT_EQ(plan(file).changes(), Lines());
  ASSERT_TRUE(clock.sleep_for(std::chrono::minutes(5), {}));
  EXPECT_EQ(change_to(file).step("control plane").reason, "shop-control-plane-0 has stopped reporting");
  EXPECT_EQ(guests.etcd.size(), 3);
}

TEST_F(DayTwo, SeveralSilentControlPlanesAreNotDeleted) {
  const std::string file = kubeadm_file(two_small, {}, "count: 3");
  start_serving(*this, file);
  for (const char* host : {"shop-control-plane-0", "shop-control-plane-1"}) kubernetes.silence(host);
  ASSERT_TRUE(clock.sleep_for(std::chrono::minutes(5), {}));
  EXPECT_TRUE(apply(file).error().contains("only 1 of its 3 nodes are Ready"));
  EXPECT_EQ(changes_sent, 1);
  EXPECT_EQ(backups(file).at(0).kind, "before-roll");
}

TEST_F(DayTwo, ASpareControlPlaneThatIsTheOnlyMemberIsNoLeftover) {
  start_serving(*this, kubeadm_file(two_small));
  const std::string file = kubeadm_file(two_small, {}, "count: 1, vmSize: Standard_D8s_v5");
  loses_home = false;
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "DELETE" && request.url.contains("/networkInterfaces/")) kill();
    return deliver();
  };
  ASSERT_NE(apply(file).error(), "");
  wire = nullptr;

  options.infra_only = true;
  EXPECT_TRUE(apply(file).error().contains("leave out --infra-only"));
  options.infra_only = false;
  change_to(file);
  EXPECT_EQ(guests.etcd.begin()->first, "shop-control-plane-0");
}

TEST_F(DayTwo, APoolShrinksOnlyOnceTheOthersHaveGrown) {
  const auto file = [](int work, int next) {
    return shop(
        "controlPlane: {kubeadm: {count: 1}}",
        fmt::format(
            "{{name: work, vmSize: Standard_D4ds_v5, count: {}}}, {{name: next, vmSize: Standard_D4ds_v5, count: {}}}",
            work, next));
  };
  start_serving(*this, file(2, 0));
  change_to(file(0, 2));
}

TEST_F(DayTwo, ASizeThatCannotKeepTheSetsImageOrDiskReplacesIt) {
  start_serving(*this, kubeadm_file("vmSize: Standard_D4s_v3, count: 1, osDisk: {type: Ephemeral}"));
  for (const char* size : {"Standard_D4ds_v5", "Standard_D4pds_v5"})
    EXPECT_EQ(change_to(kubeadm_file(fmt::format("vmSize: {}, count: 1", size))).changes().at(0),
              "replace scale set shop-work");
}

TEST_F(DayTwo, CertificatesAreRenewedNearTheirEndAndAfterIt) {
  const std::string file = kubeadm_file(two_small, {}, "count: 3");
  start_serving(*this, file);
  for (const int days : {320, 400}) {
    ASSERT_TRUE(clock.sleep_for(std::chrono::days(days), {}));
    EXPECT_TRUE(std::ranges::contains(change_to(file).changes(), "update certificates of the control plane"));
    for (const auto& [host, member] : guests.etcd)
      EXPECT_GT(member.certificates_end, clock.now() + std::chrono::days(364));
  }
}

TEST_F(DayTwo, RollKeepsTheAutoscalersCount) {
  const std::string file = kubeadm_file("vmSize: Standard_D4ds_v5, autoscale: {min: 1, max: 3}");
  start_serving(*this, file);
  const std::string set = shop_group + "/providers/Microsoft.Compute/virtualMachineScaleSets/shop-work";
  edit(set, "{sku: {capacity: 3}}");
  const std::set<std::string> before = machine_uids(*this);
  options.roll = {"work"};
  EXPECT_EQ(apply(file).error(), "");
  options.roll = {};
  expect_at_rest(*this, file);
  EXPECT_EQ(survivors(*this, before), 1);
  EXPECT_EQ(get(set, "/sku/capacity"), 3);
}

TEST_F(DayTwo, AMachineThatNeverJoinsIsReportedAndReplacedByTheNextRun) {
  start_serving(*this, kubeadm_file(two_small));
  cloud.add_fault(*local::azure::parse_fault("no-join"));
  const std::string file = kubeadm_file("vmSize: Standard_D4ds_v5, count: 3", "tags: {a: b}");
  EXPECT_TRUE(apply(file).error().contains("VMExtensionProvisioningError"));
  EXPECT_EQ(get(shop_vnet, "/tags/a"), "b");
  EXPECT_TRUE(change_to(file).step("pool work").reason.ends_with("has failed"));
}

TEST_F(DayTwo, AnEvictedSpotMachineIsDriftAndIsMadeAgain) {
  const std::string spot = "vmSize: Standard_D4ds_v5, count: 3, spot: {}";
  for (const std::string& file : {aks_file(spot), kubeadm_file(spot)}) {
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(file).error(), "");
    const Json before = comparable_state(world);
    world.cloud.add_fault(*local::azure::parse_fault("evict"));
    world.plan(file);
    EXPECT_NE(world.apply(file).changes(), Lines());
    EXPECT_EQ(world.plan(file).changes(), Lines());
    EXPECT_EQ(comparable_state(world)["microsoft.compute/virtualmachines"],
              before.value("microsoft.compute/virtualmachines", Json()));
  }
}

TEST_F(DayTwo, ANodeThatRegistersAfterItsJoinGetsTheLabelsThatItsKubeletMayNotSet) {
  const std::string pool = "vmSize: Standard_D4ds_v5, compute: Uniform, labels: {node-role.kubernetes.io/batch: ''}";
  start_serving(*this, kubeadm_file(pool + ", count: 1"));
  kubernetes.registering_takes = std::chrono::minutes(2);
  change_to(kubeadm_file(pool + ", count: 2"));
  EXPECT_EQ(node_names("node-role.kubernetes.io/batch").size(), 2);
}

}  // namespace
}  // namespace azkctl::simulation
