// What a self-managed cluster's nodes and controllers get by default, also in a cluster that exists.

#include <regex>

#include <fmt/format.h>

#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

using namespace std::chrono_literals;

const std::string two_workers = "vmSize: Standard_D4ds_v5, count: 2";

std::multiset<std::string> guards_in(World& world) {
  std::multiset<std::string> guards;
  for (const local::azure::Machine& machine : world.cloud.machines()) guards.insert(world.guests.guards[machine.uid]);
  return guards;
}

TEST_F(DayTwo, MachinesThatJoinedWithoutTheGuardGetItWithTheNextApply) {
  const std::string closed = "169.254.169.254";
  for (const char* compute : {"Flex", "Uniform", "AvailabilitySet"}) {
    SCOPED_TRACE(compute);
    World world(Reach::Kubernetes);
    const auto file = [&](const char* more) {
      return kubeadm_file(fmt::format("{}, compute: {}, {}", two_workers, compute, more),
                          "roleAssignments: [{identity: Kubelet, role: Reader, scope: ResourceGroup}]");
    };
    start_serving(world, file(""));
    EXPECT_EQ(guards_in(world), std::multiset({closed, closed, closed}));

    world.guests.guards.clear();
    for (const Json& node : world.kubernetes.list("/api/v1/nodes"))
      world.kubernetes.node(node["metadata"]["name"])["metadata"]["labels"].erase("azkctl/guard");
    const Attempt done = world.apply(file(""));
    EXPECT_EQ(done.changes(), Lines({"update pod firewall"}));
    EXPECT_TRUE(done.says("give the pool podsUseIdentity: true"));
    EXPECT_EQ(guards_in(world), std::multiset({closed, closed, closed}));

    EXPECT_EQ(world.apply(file("podsUseIdentity: true")).error(), "");
    EXPECT_EQ(guards_in(world), std::multiset<std::string>({closed, "none", "none"}));
    expect_at_rest(world, file("podsUseIdentity: true"));
    const std::string renamed = std::regex_replace(file(""), std::regex("name: work"), "name: next");
    EXPECT_FALSE(std::ranges::contains(world.plan(renamed).changes(), "update pod firewall"));
    EXPECT_EQ(world.apply(file("")).error(), "");
    EXPECT_EQ(guards_in(world), std::multiset({closed, closed, closed}));
    expect_at_rest(world, file(""));
  }
}

// The cloud controller. Its pod has no probe, so it is Ready whenever it runs.
class Controller : public DayTwo {
 protected:
  void SetUp() override {
    has_helm = true;
    kubernetes_wire = [this](const http::Request&, const auto& deliver) {
      const core::Time now = clock.now();
      const auto lives = (now - born) / life;
      const core::Time started = born + lives * life;
      if (const auto pod = kubernetes.objects.find("/api/v1/namespaces/kube-system/pods/cloud-provider-azure");
          pod != kubernetes.objects.end()) {
        Json& container = pod->second["status"]["containerStatuses"][0] = {{"restartCount", lives}};
        container["state"]["running"]["startedAt"] = core::timestamp(started);
        if (lives > 0)
          container["lastState"]["terminated"] = {{"exitCode", 1},
                                                  {"startedAt", core::timestamp(started - life)},
                                                  {"finishedAt", core::timestamp(started)}};
      }
      renew("kube-scheduler", now);
      if (hangs_from > born) renew("cloud-controller-manager", std::min(now, hangs_from));
      return deliver();
    };
  }

  void renew(const std::string& lease, core::Time time) {
    kubernetes.objects["/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/" + lease] = {
        {"metadata", {{"name", lease}}}, {"spec", {{"renewTime", core::timestamp(time)}}}};
  }

  core::Time born = clock.now();
  core::Duration life = 1000h;
  core::Time hangs_from = core::Time::max();
};

TEST_F(Controller, ThatCrashesInALoopFailsApply) {
  ASSERT_EQ(apply(kubeadm_file(two_workers)).error(), "");
  for (const core::Duration each : {5s, 14s}) {
    life = each;
    born = clock.now();
    EXPECT_TRUE(apply(kubeadm_file(two_workers)).says("cloud-controller-manager crashes in a loop, with exit code 1"));
  }
  life = 90s;
  EXPECT_TRUE(apply(kubeadm_file(two_workers)).says("crashes in a loop"));
}

TEST_F(Controller, ThatHangsFailsApply) {
  hangs_from = born;
  EXPECT_TRUE(apply(kubeadm_file(two_workers)).says("has not taken its Lease"));
  hangs_from = core::Time::max();
  ASSERT_EQ(apply(kubeadm_file(two_workers)).error(), "");
  hangs_from = clock.now() - 2min;
  EXPECT_TRUE(apply(kubeadm_file(two_workers)).says("has not renewed its Lease since"));
}

TEST_F(DayTwo, AReleaseThatNeverDeployedIsInstalledAfresh) {
  has_helm = true;
  const std::string file = kubeadm_file(two_workers, "addons: [{name: traefik}]");
  ASSERT_EQ(apply(file).error(), "");
  const auto revision = [](const char* space, const char* name, int number) {
    return fmt::format("/api/v1/namespaces/{}/secrets/sh.helm.release.v1.{}.v{}", space, name, number);
  };
  kubernetes.objects.at(revision("traefik", "traefik", 1))["metadata"]["labels"]["status"] = "failed";
  kubernetes.objects.at(revision("tigera-operator", "calico", 1))["metadata"]["labels"]["status"] = "failed";
  Lines installs;
  Lines deleted;
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) {
    if (request.body.contains("pending-install")) installs.push_back(Json::parse(request.body)["metadata"]["name"]);
    if (request.method == "DELETE" && request.url.contains("/configmaps/")) deleted.push_back(request.url);
    return deliver();
  };
  EXPECT_EQ(apply(file).error(), "");

  EXPECT_EQ(installs, Lines({"sh.helm.release.v1.calico.v2", "sh.helm.release.v1.traefik.v1"}));
  ASSERT_EQ(deleted.size(), 1);  // The cluster's network stays up.
  EXPECT_TRUE(deleted[0].ends_with("/traefik"));
}

TEST_F(Simulation, ANewClusterGetsAMinorThatIsInSupportAndAnOldOneKeepsItsOwn) {
  const std::string file = shop("controlPlane: {kubeadm: {count: 1}}");
  const std::string set = shop_group + "/providers/Microsoft.Compute/virtualMachineScaleSets/shop-system";
  converge(file);
  newest_packages.reset();
  EXPECT_EQ(plan(file).changes(), Lines());
  EXPECT_EQ(get(set, "/tags/azkctl-kubernetes"), "1.34");

  ASSERT_EQ(destroy(file).error(), "");
  converge(file);
  EXPECT_EQ(get(set, "/tags/azkctl-kubernetes"), "1.36");
}

TEST_F(Simulation, ALiveBastionKeepsItsSize) {
  converge(shop("controlPlane: {kubeadm: {count: 1}}, bastion: {vmSize: Standard_B2s}"));
  EXPECT_EQ(plan(shop("controlPlane: {kubeadm: {count: 1}}, bastion: {}")).changes(), Lines());
}

}  // namespace
}  // namespace azkctl::simulation
