// Kubeadm clusters and tenants are backed up by default, and come back from any loss of their control plane.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

using namespace std::chrono_literals;

class Backups : public DayTwo {
 protected:
  static std::string file_with(const std::string& kubeadm, const std::string& spec = {}) {
    return kubeadm_file("vmSize: Standard_D4ds_v5, count: 2", spec, kubeadm);
  }
  Lines kinds(const std::string& file) {
    return backups(file) | std::views::transform(&planes::Backup::kind) | std::ranges::to<Lines>();
  }
  void note(const std::string& text) { kubernetes.objects[note_path] = {{"data", text}}; }
  std::string noted() {
    return kubernetes.objects.contains(note_path) ? core::text_at(kubernetes.objects.at(note_path), "/data") : "";
  }
  void wait(core::Duration time) { ASSERT_TRUE(clock.sleep_for(time, {})); }

  // Makes a destroyed cluster again and restores it. Expects the note to be back, and nothing left to do.
  void expect_to_rebuild(const std::string& file, const std::string& text) {
    options.infra_only = true;
    ASSERT_EQ(apply(file).error(), "");
    options.infra_only = false;
    EXPECT_EQ(restore(file).error(), "");
    EXPECT_EQ(noted(), text);
    EXPECT_EQ(apply(file).error(), "");
    EXPECT_EQ(plan(file).changes(), Lines());
  }

  // Makes a container of the user's own, in another group. Returns the `backup` line that names it.
  std::string lay_container() {
    const std::string account = "/resourceGroups/vault/providers/Microsoft.Storage/storageAccounts/kept";
    put("/resourceGroups/vault", "{location: eastus2}");
    put(account, "{location: eastus2, kind: StorageV2, sku: {name: Standard_LRS}}");
    put(account + "/blobServices/default/containers/etcd", "{properties: {metadata: {team: web}}}");
    return fmt::format("backup: {{container: /subscriptions/{}{}/blobServices/default/containers/etcd}}",
                       local::azure::subscription_id, account);
  }

  const std::string note_path = "/api/v1/namespaces/default/configmaps/note";
  const std::string one = file_with("count: 1");
  const std::string three = file_with("count: 3");
  const std::string workers = "vmSize: Standard_D4ds_v5, count: 2";
  const std::string tenant = tenant_file(workers);
};

TEST_F(Backups, AreTakenAtCreationEachHourAndBeforeAnUpgradeOrARoll) {
  start_serving(*this, file_with("count: 1", "kubernetesVersion: '1.33'"));
  EXPECT_EQ(core::at(*all(types::storage_account).at(0), "/properties/allowSharedKeyAccess"), false);
  wait(61min);
  change_to(file_with("count: 1", "kubernetesVersion: '1.34'"));
  change_to(file_with("count: 1, vmSize: Standard_D8s_v5"));
  EXPECT_EQ(back_up(one).error(), "");
  EXPECT_EQ(kinds(one), Lines({"manual", "before-roll", "before-upgrade", "hourly", "first"}));
  EXPECT_EQ(backups(one).at(2).kubernetes, (core::Version{1, 33, 7}));
}

TEST_F(Backups, ThatAreOverdueFailStatusEvenForAReader) {
  start_serving(*this, one);
  guests.takes_hourly_backups = false;
  wait(2h);
  EXPECT_EQ(problems(one), "");
  wait(1h);
  login = "reader";
  EXPECT_TRUE(problems(one).contains("the newest backup is 3 hours old")) << problems(one);
}

TEST_F(Backups, ThatFailKeepAnUpgradeFromStarting) {
  start_serving(*this, file_with("count: 1", "kubernetesVersion: '1.33'"));
  for (auto& [uid, files] : guests.files) files.erase("/etc/azkctl/backup.json");
  EXPECT_TRUE(apply(file_with("count: 1", "kubernetesVersion: '1.34'")).says("not set up for backups"));
  EXPECT_EQ(guests.etcd.begin()->second.api_server.minor, 33);
}

TEST_F(Backups, StayWhenTheFileTurnsThemOffAndGoOnlyWithTheClusterOrWithConsent) {
  start_serving(*this, one);
  const std::string off = file_with("count: 1", "backup: {enabled: false}");
  EXPECT_TRUE(apply(off, true).says("stays without --delete-data"));
  EXPECT_EQ(all(types::storage_account).size(), 1);
  EXPECT_TRUE(std::ranges::none_of(guests.files,
                                   [](const auto& each) { return each.second.contains("/opt/azkctl/backup.sh"); }));
  EXPECT_TRUE(restore(off).says("turns the backups of shop off"));
  EXPECT_EQ(destroy(off).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Backups, SomeoneElsesContainerKeepsOurAccount) {
  start_serving(*this, one);
  put(core::text_at(*all(types::storage_account).at(0), "/id") + "/blobServices/default/containers/photos",
      "{properties: {}}");
  EXPECT_TRUE(destroy(one).says("it holds containers photos"));
  EXPECT_EQ(all(types::storage_account).size(), 1);
}

TEST_F(Backups, BringBackEveryKindOfControlPlaneAndApplyAndStatusPointThere) {
  for (const std::string compute : {"Flex", "Uniform", "AvailabilitySet"}) {
    SCOPED_TRACE(compute);
    World world(Reach::Kubernetes);
    const std::string file = file_with("count: 1, compute: " + compute);
    start_serving(world, file);
    const Json before = comparable_state(world);
    for (const auto& machine : world.cloud.machines()) {
      if (machine.computer_name.contains("control-plane")) world.remove(machine.id);
    }
    EXPECT_TRUE(world.apply(file).error().contains("`azkctl restore`"));
    EXPECT_TRUE(world.problems(file).contains("`azkctl restore`"));
    EXPECT_EQ(world.restore(file).error(), "");
    expect_at_rest(world, file);
    EXPECT_EQ(Json::diff(before, comparable_state(world)), Json::array());
  }
}

TEST_F(Backups, NoSecondClusterIsFoundedWhenTheSetIsGoneToo) {
  const std::string file = file_with("count: 1, compute: Uniform");
  start_serving(*this, file);
  remove(shop_group + "/providers/Microsoft.Compute/virtualMachineScaleSets/shop-control-plane");
  EXPECT_TRUE(apply(file).error().contains("`azkctl restore`"));
  EXPECT_EQ(restore(file).error(), "");
  // The new set was made before the backup told its exact version.
  EXPECT_EQ(change_to(file).changes(), Lines({"update scale set shop-control-plane"}));
}

TEST_F(Backups, AClusterThatWorksGoesBackOnlyToATimeAndThatCanBeUndone) {
  start_serving(*this, three);
  note("early");
  ASSERT_EQ(back_up(three).error(), "");
  const core::Time early = clock.now();
  wait(10min);
  note("late");
  EXPECT_EQ(restore(three).changes(), Lines());
  EXPECT_TRUE(restore(three, early - 24h).says("no backup is from"));
  EXPECT_EQ(noted(), "late");

  EXPECT_EQ(restore(three, early).error(), "");
  EXPECT_EQ(noted(), "early");
  ASSERT_EQ(kinds(three), Lines({"after-restore", "before-restore", "manual", "first"}));
  EXPECT_EQ(restore(three, backups(three)[1].taken).error(), "");
  EXPECT_EQ(noted(), "late");
  expect_at_rest(*this, three);
}

TEST_F(Backups, ASurvivorsDataCanBeSavedFirstSoThatNothingIsLost) {
  start_serving(*this, three);
  note("since the backup");
  lose_control_planes(*this, {0, 1});
  EXPECT_TRUE(apply(three).error().contains("`azkctl restore`"));
  EXPECT_EQ(back_up(three).error(), "");
  EXPECT_EQ(restore(three).error(), "");
  EXPECT_EQ(noted(), "since the backup");
  EXPECT_EQ(guests.etcd.size(), 3);
}

TEST_F(Backups, MachinesThatDoNotAnswerAreDeletedOnlyWithConsent) {
  for (const std::string& file : {one, three}) {
    World world(Reach::Kubernetes);
    start_serving(world, file);
    for (const auto& [host, member] : world.guests.etcd | std::views::take(2))
      world.guests.powerless.insert(member.machine_uid);
    EXPECT_TRUE(world.restore(file).error().contains(
        "start that machine, which may bring back etcd's majority, or pass --delete-data"));
    world.options.delete_data = true;
    EXPECT_EQ(world.restore(file).error(), "");
    expect_at_rest(world, file);
  }
}

TEST_F(Backups, ADamagedOneIsRefusedBeforeAnythingChanges) {
  start_serving(*this, three);
  wait(1min);
  ASSERT_EQ(back_up(three).error(), "");
  guests.damaged.insert(backups(three).at(0).name);
  note("now");
  const Json before = comparable_state(*this);
  EXPECT_TRUE(restore(three, clock.now()).says("the backup is damaged"));
  EXPECT_EQ(noted(), "now");
  EXPECT_EQ(Json::diff(before, comparable_state(*this)), Json::array());

  lose_control_planes(*this, {0, 1, 2});
  EXPECT_TRUE(restore(three).says("the backup is damaged"));
  EXPECT_TRUE(apply(three).says("a restore has begun"));
  EXPECT_EQ(restore(three, backups(three).at(1).taken).error(), "");
  expect_at_rest(*this, three);
}

TEST_F(Backups, AWorkerThatIsNewerThanTheBackupJoinsAgain) {
  start_serving(*this, one);
  const std::string grown = kubeadm_file("vmSize: Standard_D4ds_v5, count: 3");
  change_to(grown);
  lose_control_planes(*this, {0});
  EXPECT_EQ(restore(grown).error(), "");
  EXPECT_EQ(nodes().size(), 4);
  expect_at_rest(*this, grown);
}

TEST_F(Backups, InTheUsersContainerOutlastTheClusterAndBringItBack) {
  const std::string file = file_with("count: 1", lay_container());
  change_to(file);
  note("kept");
  ASSERT_EQ(back_up(file).error(), "");
  EXPECT_EQ(all(types::storage_account).size(), 1);
  ASSERT_EQ(destroy(file).error(), "");
  EXPECT_EQ(core::text_at(*all(types::blob_container).at(0), "/properties/metadata/team"), "web");

  EXPECT_TRUE(plan(file).says("run `apply --infra-only` and then `restore`"));
  EXPECT_TRUE(restore(file).says("the cluster shop does not exist"));
  expect_to_rebuild(file, "kept");
}

TEST_F(Backups, OfATenantAreTakenAtCreationAndBeforeAnUpgradeByAnIdentityThatNoWorkerHas) {
  start_serving(*this, tenant_file(workers, "kubernetesVersion: '1.33'"));
  change_to(tenant_file(workers, "kubernetesVersion: '1.34'"));
  EXPECT_EQ(back_up(tenant).error(), "");
  EXPECT_EQ(kinds(tenant), Lines({"manual", "before-upgrade", "first"}));
  EXPECT_EQ(backups(tenant).at(1).kubernetes.minor, 33);
  for (const auto& machine : cloud.machines()) EXPECT_FALSE(core::join(machine.identities, " ").contains("backup"));
  EXPECT_EQ(problems(tenant), "");
  wait(3h);
  EXPECT_TRUE(problems(tenant).contains("the newest backup is 3 hours old"));
}

TEST_F(Backups, BringBackATenantWithItsAuthorityItsKeyAndItsAddress) {
  const auto lasting = [&] {
    const auto& objects = management->cluster.objects;
    return Json{objects.at(Management::tenant_namespace + "/secrets/shop-ca")["data"],
                objects.at(Management::tenant_namespace + "/secrets/shop.azkctl-key")["data"],
                management->plane()["status"]["controlPlaneEndpoint"]};
  };
  start_serving(*this, tenant);
  note("kept");
  ASSERT_EQ(back_up(tenant).error(), "");
  const Json before = lasting();
  management->lose("/namespaces/shop");
  EXPECT_TRUE(apply(tenant).error().contains("`azkctl restore`"));
  EXPECT_TRUE(problems(tenant).contains("`azkctl restore`"));

  EXPECT_EQ(restore(tenant).error(), "");
  EXPECT_EQ(noted(), "kept");
  EXPECT_EQ(lasting(), before);
  EXPECT_EQ(guests.rewatched.size(), 0);
  expect_at_rest(*this, tenant);
  EXPECT_EQ(destroy(tenant).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Backups, ATenantGoesBackOnlyToATimeAndNotWithADamagedOne) {
  start_serving(*this, tenant);
  note("early");
  ASSERT_EQ(back_up(tenant).error(), "");
  const core::Time early = clock.now();
  wait(10min);
  note("late");
  EXPECT_EQ(restore(tenant).changes(), Lines());
  guests.damaged.insert(backups(tenant).at(0).name);
  EXPECT_TRUE(restore(tenant, early).says("the backup is damaged"));
  EXPECT_EQ(noted(), "late");
  expect_at_rest(*this, tenant);

  guests.damaged.clear();
  EXPECT_EQ(restore(tenant, early).error(), "");
  EXPECT_EQ(noted(), "early");
  EXPECT_EQ(restore(tenant, backups(tenant).at(1).taken).error(), "");
  EXPECT_EQ(noted(), "late");
}

TEST_F(Backups, NoApplyStartsATenantWhoseDataIsNotInPlace) {
  start_serving(*this, tenant);
  management->lose("/tenantcontrolplanes/");
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "POST" && request.body.contains(R"(["load")")) kill();
    return deliver();
  };
  ASSERT_NE(restore(tenant).error(), "");
  kubernetes_wire = nullptr;
  EXPECT_TRUE(apply(tenant).says("a restore has begun"));
  EXPECT_TRUE(problems(tenant).contains("a restore is under way"));
}

TEST_F(Backups, InAnotherDatastoreWhatWatchesTheApiRestartsEvenIfApplyEndsTheRestore) {
  start_serving(*this, tenant);
  management->lose("/tenantcontrolplanes/");
  ++management->datastore;
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method != "PUT" || !request.url.contains("azkctl-rewatch")) return deliver();
    kill();
    return Result<http::Response>(core::interrupted());
  };
  ASSERT_NE(restore(tenant).error(), "");
  wire = nullptr;
  change_to(tenant);
  EXPECT_EQ(guests.rewatched.size(), 2);
}

TEST_F(Backups, ARestoreDoesNotOpenATenantWhoseFileOmitsItsRanges) {
  const auto with_ranges = [&](const std::string& ranges) {
    return hub_file() + "---\n" +
           shop(fmt::format("controlPlane: {{hosted: {{managementCluster: hub}}, authorizedRanges: [{}]}}", ranges),
                fmt::format("{{name: work, {}}}", workers));
  };
  start_serving(*this, with_ranges("203.0.113.0/24"));
  management->lose("/namespaces/shop");
  EXPECT_TRUE(restore(tenant).says("the backup has authorizedRanges that the file omits"));
  EXPECT_FALSE(management->cluster.objects.contains(Management::tenant_namespace + "/services/shop-public"));
  EXPECT_EQ(restore(with_ranges("203.0.113.0/24")).error(), "");
}

TEST_F(Backups, InTheUsersContainerBringBackATenantAfterItsManagementClusterHasGone) {
  const std::string file = tenant_file(workers, lay_container());
  change_to(file);
  note("kept");
  ASSERT_EQ(back_up(file).error(), "");
  ASSERT_EQ(destroy(file).error(), "");
  management->lose("/");

  expect_to_rebuild(file, "kept");
}

TEST_F(Backups, ThatAManagementClusterCannotRunAreAWarningAndFailStatus) {
  host_a_tenant();
  std::string older = hub_file();  // From 1.34 on, a new cluster has an OIDC issuer by default.
  ASSERT_EQ(apply(older.insert(older.find("location"), "kubernetesVersion: '1.33', ")).error(), "");
  const std::string alone = tenant.substr(hub_file().size());
  const Attempt applied = apply(alone);
  EXPECT_EQ(applied.error(), "");
  EXPECT_TRUE(applied.says("shop gets no backups: hub has no OIDC issuer"));
  EXPECT_TRUE(problems(alone).contains("there is no backup"));

  management->driver = "MySQL";
  EXPECT_TRUE(plan(tenant).says("backs up only an etcd"));
  management->driver = "etcd";
  EXPECT_EQ(apply(tenant).error(), "");
  EXPECT_EQ(problems(alone), "");
}

TEST_F(Backups, ARestoreRefusesWhatApplyRefuses) {
  start_serving(*this, tenant);
  for (const std::string& slip : {tenant_file(workers, "", "namespace: other"), tenant_file(workers, "", "port: 6444"),
                                  tenant_file(workers, "network: {serviceCidr: 10.97.0.0/16}")}) {
    EXPECT_TRUE(restore(slip).says("cannot change") && changes_sent == 0) << slip;
    EXPECT_TRUE(restore(slip, clock.now()).says("cannot change") && changes_sent == 0) << slip;
  }
}

TEST_F(Backups, ATenantThatHasLostItsKeySendsNoneAndGetsItBack) {
  start_serving(*this, tenant);
  const std::string key = Management::tenant_namespace + "/secrets/shop.azkctl-key";
  const Json before = management->cluster.objects.at(key)["data"];
  management->cluster.objects.erase(key);
  wait(1min);
  EXPECT_TRUE(back_up(tenant).says("the management cluster has no " + key));
  EXPECT_EQ(restore(tenant, clock.now()).error(), "");
  EXPECT_EQ(management->cluster.objects.at(key)["data"], before);

  management->lose("/namespaces/shop");
  EXPECT_TRUE(restore(tenant, backups(tenant).at(1).taken).says("the backup lacks the Secret shop.azkctl-key"));
}

TEST_F(Backups, OneFromAfterARestoreThatWasCutShortIsTheNewest) {
  for (const std::string& file : {tenant, one}) {
    World world(Reach::Kubernetes);
    start_serving(world, file);
    bool has_data = false;
    world.wire = [&](const http::Request& request, const auto& deliver) {
      has_data = has_data || request.body.contains("@restored");
      if (has_data && request.body.contains("after-restore")) world.kill();
      return deliver();
    };
    world.kubernetes_wire = [&](const http::Request& request, const auto& deliver) {
      if (request.body.contains("after-restore")) world.kill();
      return deliver();
    };
    ASSERT_NE(world.restore(file, world.clock.now()).error(), "");
    world.wire = world.kubernetes_wire = nullptr;
    ASSERT_TRUE(has_data && world.clock.sleep_for(5min, {}));
    world.kubernetes.objects[note_path] = {{"data", "since"}};
    ASSERT_EQ(world.back_up(file).error(), "");
    if (world.management) world.management->lose("/tenantcontrolplanes/");
    if (!world.management) lose_control_planes(world, {0});
    EXPECT_EQ(world.restore(file).error(), "");
    EXPECT_TRUE(world.kubernetes.objects.contains(note_path));
  }
}

TEST_F(Backups, WhatARestoreSavedIsTakenOnlyByItsVeryTimeAndNoTimeIsYetToCome) {
  start_serving(*this, one);
  note("bad");
  wait(1min);
  EXPECT_TRUE(restore(one, clock.now() + 1h).says("is in the future"));
  ASSERT_EQ(restore(one, clock.now()).error(), "");
  ASSERT_EQ(kinds(one), Lines({"after-restore", "before-restore", "first"}));
  EXPECT_EQ(restore(one, backups(one).at(1).taken + 1s).error(), "");
  EXPECT_EQ(noted(), "");
}

TEST_F(Backups, ThatWereTurnedOffOrMovedCanStillBeRestored) {
  for (const bool is_tenant : {true, false}) {
    World world(Reach::Kubernetes);
    const auto file = [&](const std::string& spec) {
      return is_tenant ? tenant_file(workers, spec) : file_with("count: 1", spec);
    };
    start_serving(world, file(""));
    ASSERT_EQ(world.apply(file("backup: {enabled: false}"), true).error(), "");
    if (is_tenant) world.management->lose("/tenantcontrolplanes/");
    if (!is_tenant) lose_control_planes(world, {0});
    const Attempt restored = world.restore(file(""));
    EXPECT_EQ(restored.error(), "") << core::join(restored.changes(), "\n");
  }
}

TEST_F(Backups, AContainerThatIsNotAppliedOrIsSharedIsTold) {
  const std::string container = lay_container();
  start_serving(*this, one);
  EXPECT_TRUE(back_up(file_with("count: 1", container)).says("the new backup is not listed"));
  EXPECT_FALSE(apply(file_with("count: 1", container)).says("another cluster's backups"));
  std::string other = file_with("count: 1", container);
  EXPECT_TRUE(plan(other.replace(other.find("shop"), 4, "shed")).says("another cluster's backups"));
}

TEST_F(Backups, OfATenantEndWhenTheFileTurnsThemOff) {
  start_serving(*this, tenant);
  EXPECT_EQ(apply(tenant_file(workers, "backup: {enabled: false}"), true).error(), "");
  for (const auto& [path, object] : management->cluster.objects) EXPECT_FALSE(path.contains("-backup-")) << path;
  EXPECT_EQ(all(types::federated_credential).size(), 0);
  EXPECT_EQ(all(types::storage_account).size(), 1);
}

}  // namespace
}  // namespace azkctl::simulation
