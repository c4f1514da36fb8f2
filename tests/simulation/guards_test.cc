// A wrong file or a forgotten line loosens no guard. Each test also follows the refusal's advice, to see that it works.

#include <fmt/format.h>

#include "local/azure/identity/directory.h"
#include "local/azure/subscriptions.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string one_node = "vmSize: Standard_D4ds_v5, count: 1";
const std::string office = "203.0.113.0/24";

enum class Kind { Aks, Kubeadm, Tenant };

// `plane` has further keys of controlPlane.
std::string file_of(Kind kind, const std::string& spec = {}, const std::string& plane = {}) {
  const std::string own = kind == Kind::Kubeadm  ? "kubeadm: {count: 1}, "
                          : kind == Kind::Tenant ? "hosted: {managementCluster: hub}, "
                                                 : "";
  return (kind == Kind::Tenant ? hub_file() + "---\n" : "") +
         shop(fmt::format("controlPlane: {{{}{}}}, {}", own, plane, spec), "{name: work, " + one_node + "}");
}

constexpr std::array all_kinds{Kind::Aks, Kind::Kubeadm, Kind::Tenant};

TEST(MistakenFile, OfAnotherKindOrRegionIsRefusedBeforeAnyWrite) {
  for (const Kind live : all_kinds) {
    World world;
    ASSERT_EQ(world.apply(file_of(live, "deletionProtection: true")).error(), "");
    world.options.delete_data = true;
    std::string elsewhere = file_of(live, "deletionProtection: false");
    elsewhere.replace(elsewhere.rfind("eastus2"), 7, "westus2");
    EXPECT_TRUE(world.apply(elsewhere, true).says("spec.location cannot change"));
    EXPECT_EQ(world.changes_sent, 0);
    EXPECT_TRUE(world.destroy(elsewhere, true).says("write `location: eastus2`"));
    for (const Kind written : all_kinds) {
      if (written == live) continue;
      const std::string file = file_of(written, "deletionProtection: false");
      EXPECT_TRUE(world.apply(file, true).says("is an overlay missing?")) << file;
      EXPECT_EQ(world.changes_sent, 0);
      EXPECT_TRUE(world.destroy(file, true).says("is an overlay missing?")) << file;
    }
    EXPECT_EQ(world.apply(file_of(live, "deletionProtection: false")).error(), "");
    EXPECT_EQ(world.destroy(file_of(live)).error(), "");
    EXPECT_EQ(world.ids(), Lines());
  }
}

TEST_F(DayTwo, AManagementClusterStaysWhenTheFilePutsItsTenantInAnotherSubscription) {
  change_to(file_of(Kind::Tenant));
  const std::string slip = fmt::format("subscription: {}", local::azure::hub_subscription_id);
  EXPECT_TRUE(destroy(file_of(Kind::Tenant, slip)).says("it runs the control plane of shop"));
  EXPECT_EQ(changes_sent, 0);
}

TEST_F(DayTwo, MembersOfEtcdGoOnlyWithKubernetesEvenIfItSeemsNeverToHaveRun) {
  for (const std::string compute : {"", ", compute: Uniform"}) {
    World world(Reach::Kubernetes);
    world.options.infra_only = true;
    ASSERT_EQ(world.apply(kubeadm_file(one_node, {}, "count: 3" + compute)).error(), "");
    EXPECT_TRUE(world.apply(kubeadm_file(one_node, {}, "count: 1" + compute), true).says("leave out --infra-only"));
    EXPECT_EQ(world.changes_sent, 0);

    world.options.infra_only = false;
    EXPECT_EQ(world.apply(kubeadm_file(one_node, {}, "count: 1" + compute)).error(), "");
    EXPECT_EQ(world.guests.etcd.size(), 1);
  }
}

TEST(Guards, ProtectionHoldsUntilAWrittenFalseIsApplied) {
  for (const Kind kind : all_kinds) {
    const std::string guarded = file_of(kind, "deletionProtection: true");
    const std::string lifted = file_of(kind, "deletionProtection: false");
    SCOPED_TRACE(guarded);
    World world;
    ASSERT_EQ(world.apply(file_of(kind)).error(), "");
    EXPECT_TRUE(world.destroy(guarded).says("the file has deletionProtection"));
    ASSERT_EQ(world.apply(guarded).error(), "");
    EXPECT_EQ(world.writes.size(), 1);

    EXPECT_TRUE(world.apply(file_of(kind)).says("shop keeps deletionProtection: true"));
    EXPECT_EQ(world.changes_sent, 0);
    for (const std::string& file : {guarded, file_of(kind)})
      EXPECT_TRUE(world.destroy(file, true).says("write `deletionProtection: false`, and run `azkctl apply`"));
    EXPECT_TRUE(world.destroy(lifted, true).says("`azkctl apply` with this file lifts the protection"));

    EXPECT_TRUE(world.apply(lifted).says("the deletion protection is lifted"));
    EXPECT_EQ(world.destroy(lifted).error(), "");
    EXPECT_EQ(world.ids(), Lines());
    EXPECT_EQ(world.destroy(guarded).error(), "");
  }
}

TEST(Guards, RangesStayUntilAnEmptyListIsWritten) {
  for (const auto& [kind, more] : {std::pair{Kind::Aks, ""},
                                   {Kind::Kubeadm, ""},
                                   {Kind::Tenant, ""},
                                   {Kind::Kubeadm, "private: true, "},
                                   {Kind::Tenant, "private: true, "}}) {
    SCOPED_TRACE(file_of(kind, {}, more));
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(file_of(kind, {}, fmt::format("{}authorizedRanges: [{}]", more, office))).error(), "");

    const Attempt forgetful = world.apply(file_of(kind, "tags: {a: b}"));
    EXPECT_EQ(forgetful.error(), "");
    EXPECT_TRUE(forgetful.says("shop keeps authorizedRanges: [" + office + "]"));
    EXPECT_EQ(forgetful.says("shop keeps private: true"), *more != 0);
    EXPECT_TRUE(everything_in(world).contains(office));
    EXPECT_EQ(world.plan(file_of(kind, "tags: {a: b}")).changes(), Lines());

    const Attempt opened = world.plan(file_of(kind, "tags: {a: b}", "authorizedRanges: []"));
    // The simulated Kubernetes takes no field away from a Service.
    EXPECT_EQ(opened.changes().empty(), kind == Kind::Tenant && *more == 0);
    EXPECT_FALSE(opened.says("keeps authorizedRanges"));
  }
}

TEST_F(DayTwo, ATenantsRangesThatThePlanCouldNotSeeAreNotOpened) {
  loses_home = false;
  ASSERT_EQ(apply(file_of(Kind::Tenant, {}, "authorizedRanges: [" + office + "]")).error(), "");
  kubernetes_wire = no_route();
  at_the_prompt = [&] { kubernetes_wire = nullptr; };
  EXPECT_TRUE(apply(file_of(Kind::Tenant)).says("run this again to keep them"));
  EXPECT_EQ(apply(file_of(Kind::Tenant)).error(), "");
  EXPECT_TRUE(everything_in(*this).contains(office));
}

TEST_F(Simulation, LocalAccountsStayDisabledUntilFalseIsWritten) {
  const auto file = [](const char* more) {
    return file_of(Kind::Aks, {},
                   fmt::format("aks: {{entra: {{adminGroups: [{}], {}}}}}", local::azure::admin_group_id, more));
  };
  converge(file("disableLocalAccounts: true"));
  EXPECT_TRUE(converge(file("azureRbac: true")).says("shop keeps disableLocalAccounts: true"));
  EXPECT_EQ(get(shop_cluster, "/properties/disableLocalAccounts"), true);
  EXPECT_TRUE(plan(file_of(Kind::Aks, {}, "aks: {entra: {}}")).says("it loses its last admin group"));
  converge(file("disableLocalAccounts: false"));
  EXPECT_EQ(get(shop_cluster, "/properties/disableLocalAccounts"), false);
}

TEST_F(Simulation, AStoppedClusterIsStartedBeforeItsProtectionIsLifted) {
  const std::string lifted = shop("deletionProtection: false");
  converge(shop("deletionProtection: true"));
  ASSERT_EQ(stop_cluster(lifted).error(), "");
  EXPECT_FALSE(apply(lifted).says("is lifted"));
  EXPECT_TRUE(destroy(lifted).says("once `azkctl start` has started the cluster"));
  ASSERT_EQ(start_cluster(lifted).error(), "");
  converge(lifted);
  EXPECT_EQ(destroy(lifted).error(), "");
}

TEST_F(DayTwo, AProtectedClusterThatHasLostItsControlPlaneCanStillBeDestroyed) {
  change_to(file_of(Kind::Kubeadm, "deletionProtection: true"));
  remove(shop_group + "/providers/Microsoft.Compute/virtualMachines/shop-control-plane-0");
  EXPECT_TRUE(apply(file_of(Kind::Kubeadm)).says("every control-plane machine is gone"));
  EXPECT_EQ(changes_sent, 0);
  EXPECT_TRUE(destroy(file_of(Kind::Kubeadm)).says("write `deletionProtection: false`"));

  const std::string lifted = file_of(Kind::Kubeadm, "deletionProtection: false");
  EXPECT_TRUE(apply(lifted).says("its deletionProtection is lifted, which `apply` does even though"));
  EXPECT_EQ(changes_sent, 1);
  EXPECT_EQ(destroy(lifted).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST(Guards, RangesAreLiftedWhileAllElseIsRefused) {
  for (const Kind kind : {Kind::Aks, Kind::Kubeadm}) {
    World world;
    ASSERT_EQ(world.apply(file_of(kind, {}, "authorizedRanges: [" + office + "]")).error(), "");
    EXPECT_TRUE(world.apply(file_of(kind, "network: {serviceCidr: 10.9.0.0/16}", "authorizedRanges: []"))
                    .says("serviceCidr cannot change"));
    EXPECT_EQ(world.changes_sent, 1);
    EXPECT_FALSE(everything_in(world).contains(office));
  }
}

}  // namespace
}  // namespace azkctl::simulation
