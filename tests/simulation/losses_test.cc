// Data inside a cluster, on its nodes and in its claims; and what a run that fails or is stopped leaves behind.

#include <fmt/format.h>

#include "clients/arm/api.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string three_nodes = "vmSize: Standard_D4ds_v5, count: 3";
const std::string two_nodes = "vmSize: Standard_D4ds_v5, count: 2";
const std::string larger_nodes = "vmSize: Standard_D8ds_v5, count: 3";
const std::string kubeadm_without_work =
    shop("controlPlane: {kubeadm: {count: 1}}", "{name: other, vmSize: Standard_D4ds_v5, count: 2}");

// The last worker by name. A pool that shrinks loses this one first.
std::string a_worker_of(World& world) {
  std::string name;
  for (const Json& node : world.kubernetes.list("/api/v1/nodes")) {
    if (const std::string each = core::text_at(node, "/metadata/name"); each.contains("work")) name = each;
  }
  return name;
}

TEST(LocalVolumes, EveryWayOfTakingNodesAwayIsRefusedWithoutTheFlag) {
  const std::string old = "kubernetesVersion: '1.33'";
  const std::string next = "kubernetesVersion: '1.34'";
  const std::string single = ", compute: AvailabilitySet";
  for (const auto& [before, after] : {std::pair{aks_file(three_nodes), aks_file(two_nodes)},
                                      {aks_file(three_nodes), aks_file(larger_nodes)},
                                      {aks_file(three_nodes), shop()},
                                      {aks_file(three_nodes, old), aks_file(three_nodes, next)},
                                      {kubeadm_file(three_nodes), kubeadm_file(two_nodes)},
                                      {kubeadm_file(three_nodes + single), kubeadm_file(two_nodes + single)},
                                      {kubeadm_file(three_nodes), kubeadm_file(larger_nodes)},
                                      {kubeadm_file(three_nodes), kubeadm_file(three_nodes + single)},
                                      {kubeadm_file(three_nodes), kubeadm_without_work},
                                      {kubeadm_file(three_nodes, old), kubeadm_file(three_nodes, next)},
                                      {tenant_file(three_nodes), tenant_file(two_nodes)}}) {
    SCOPED_TRACE(after);
    World world(Reach::Kubernetes);
    start_serving(world, before);
    add_local_volume(world, a_worker_of(world));
    for (const bool infra_only : {true, false}) {
      world.options.infra_only = infra_only;
      const Attempt refused = world.apply(after, true);
      EXPECT_TRUE(
          refused.says(infra_only ? "" : "this step would delete the local volume fast of the claim db/ledger"));
      EXPECT_NE(refused.error(), "");
      EXPECT_EQ(world.changes_sent, 0);
    }
    world.options.delete_data = true;
    EXPECT_EQ(world.apply(after, true).error(), "");
  }
}

TEST_F(DayTwo, StopAndDestroyHeedLocalVolumesThatAreRetained) {
  start_serving(*this, aks_file(two_nodes));
  add_local_volume(*this, a_worker_of(*this));
  EXPECT_TRUE(stop_cluster(aks_file(two_nodes)).says("this step would delete the local volume fast"));
  EXPECT_TRUE(destroy(aks_file(two_nodes)).says("this step would delete the local volume fast"));

  add_local_volume(*this, a_worker_of(*this), "Delete");
  const Attempt done = destroy(aks_file(two_nodes));
  EXPECT_EQ(done.error(), "");
  EXPECT_TRUE(done.says("the local volume fast"));
}

TEST_F(DayTwo, AStopDoesNotGoOnWhenKubernetesFallsSilentDuringThePrompt) {
  start_serving(*this, aks_file(two_nodes));
  at_the_prompt = [&] { kubernetes_wire = no_route(); };
  EXPECT_TRUE(stop_cluster(aks_file(two_nodes)).says("cannot check them for local volumes"));
  EXPECT_EQ(get(shop_cluster, "/properties/powerState/code"), "Running");
}

TEST_F(DayTwo, ALocalVolumeThatComesDuringThePromptKeepsItsNode) {
  start_serving(*this, aks_file(three_nodes));
  at_the_prompt = [&] { add_local_volume(*this, a_worker_of(*this)); };
  EXPECT_TRUE(apply(aks_file(two_nodes)).says("move the data off the nodes and delete the volume"));
  EXPECT_EQ(get(shop_pool("work"), "/properties/count"), 3);
  kubernetes.objects.erase("/api/v1/persistentvolumes/fast");
  change_to(aks_file(two_nodes));
}

TEST_F(DayTwo, NodesThatCannotBeLookedAtGoOnlyWithInfraOnly) {
  start_serving(*this, aks_file(three_nodes, "kubernetesVersion: '1.33'"));
  kubernetes_wire = no_route();
  for (const std::string& file : {aks_file(two_nodes), aks_file(two_nodes, "kubernetesVersion: '1.34'")}) {
    const Json before = get(shop_pool("work"));
    options.infra_only = false;
    EXPECT_TRUE(apply(file).says("cannot check them for local volumes"));
    EXPECT_EQ(get(shop_pool("work"), "/properties/count"), before["properties"]["count"]);
    EXPECT_EQ(get(shop_pool("work"), "/properties/orchestratorVersion"), before["properties"]["orchestratorVersion"]);
    options.infra_only = true;
    EXPECT_EQ(apply(file).error(), "");
  }
}

TEST_F(DayTwo, ScratchSpaceIsNamedAndAFolderOfTheHostIsData) {
  start_serving(*this, aks_file(three_nodes));
  kubernetes.pods["web-1"] = a_worker_of(*this);
  const auto mount = [&](const std::string& volume) {
    kubernetes.pod_patches["web-1"] =
        json_of("{spec: {containers: [{volumeMounts: [{name: v}]}], volumes: [{name: v, " + volume + "}]}}");
    return plan(aks_file(two_nodes));
  };
  EXPECT_TRUE(mount("emptyDir: {}").says("default/web-1"));
  EXPECT_FALSE(mount("emptyDir: {medium: Memory}").says("default/web-1"));
  EXPECT_TRUE(mount("hostPath: {path: /srv/db}").error().contains("the hostPath /srv/db of pods in default"));
  EXPECT_EQ(mount("hostPath: {path: /var/log}").error(), "");
  mount("emptyDir: {}");
  change_to(aks_file(two_nodes));
}

TEST(Marks, APodThatAsksToStayBlocksAsABudgetDoes) {
  for (const auto& [mark, after] :
       {std::pair{"cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'", aks_file(two_nodes)},
        {"karpenter.sh/do-not-disrupt: 'true'", aks_file(three_nodes, "kubernetesVersion: '1.34'")}}) {
    World world(Reach::Kubernetes);
    start_serving(world, aks_file(three_nodes, "kubernetesVersion: '1.33'"));
    world.kubernetes.pods["web-1"] = a_worker_of(world);
    world.kubernetes.pod_patches["web-1"] = json_of(fmt::format("{{metadata: {{annotations: {{{}}}}}}}", mark));
    EXPECT_TRUE(world.apply(after).error().contains("the pod has an annotation against eviction"));
    // The drain waits for a pod that will end by itself.
    world.kubernetes.pod_patches["web-1"]["spec"]["restartPolicy"] = "Never";
    const Attempt blocked = world.apply(after);
    EXPECT_TRUE(blocked.says("and will stop the drain of its node"));
    EXPECT_TRUE(blocked.error().contains("default/web-1") && blocked.error().contains("is marked")) << blocked.error();
    EXPECT_TRUE(world.kubernetes.pods.contains("web-1"));
    EXPECT_EQ(world.plan(after).changes().size(), 1);

    world.options.draining.manner = Drain::Force;
    EXPECT_EQ(world.apply(after).error(), "");
  }
}

TEST_F(DayTwo, AFailedDrainTurnsTheAutoscalerOnAgain) {
  start_serving(*this, aks_file("vmSize: Standard_D4ds_v5, autoscale: {min: 3, max: 5}"));
  kubernetes.pods["web-1"] = a_worker_of(*this);
  kubernetes.budget_allows = false;
  for (const std::string& file : {aks_file("vmSize: Standard_D4ds_v5, autoscale: {min: 1, max: 2}"), shop(),
                                  aks_file("vmSize: Standard_D8ds_v5, autoscale: {min: 3, max: 5}")}) {
    EXPECT_TRUE(apply(file, true).says("could not be drained")) << file;
    const Json pool = get(shop_pool("work"), "/properties");
    EXPECT_EQ(Json({pool["enableAutoScaling"], core::at(pool, "/maxCount")}), json_of("[true, 5]")) << file;
  }
}

TEST_F(DayTwo, CtrlCInADrainLiftsTheCordons) {
  start_serving(*this, aks_file(three_nodes));
  kubernetes.pods["web-1"] = a_worker_of(*this);
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (!request.url.ends_with("/eviction")) return deliver();
    EXPECT_EQ(kubernetes.node(a_worker_of(*this))["spec"]["unschedulable"], true);
    interrupt();
    return core::interrupted();
  };
  EXPECT_TRUE(apply(aks_file(two_nodes)).says("interrupted"));
  EXPECT_FALSE(core::flag_at(kubernetes.node(a_worker_of(*this)), "/spec/unschedulable"));
}

TEST_F(DayTwo, ALeaseThatKubernetesRefusesStopsTheRun) {
  start_serving(*this, aks_file(three_nodes));
  kubernetes_wire = [](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    const Json refusal{{"reason", "Forbidden"}, {"message", R"(User "kim" cannot get resource "leases")"}};
    return request.url.contains("/leases") ? http::Response{403, {}, refusal.dump()} : deliver();
  };
  for (const Attempt& run : {apply(aks_file(three_nodes, "tags: {a: b}")), destroy(aks_file(three_nodes))})
    EXPECT_TRUE(run.says("cannot take the cluster's lease"));
  EXPECT_TRUE(get(shop_cluster, "/tags/a").is_null());

  options.infra_only = skips_lease = true;
  EXPECT_EQ(apply(aks_file(three_nodes, "tags: {a: b}")).error(), "");
  EXPECT_EQ(destroy(aks_file(three_nodes)).error(), "");
}

TEST_F(DayTwo, ARunThatCannotRenewItsLeaseStartsNothingMore) {
  start_serving(*this, shop());
  const std::string file = aks_file(two_nodes, "tags: {a: b}");
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method == "PUT" && request.url.contains("/managedClusters/")) kubernetes_wire = no_route();
    return deliver();
  };
  EXPECT_TRUE(apply(file).says("the cluster's lease could not be renewed"));
  EXPECT_TRUE(get(shop_pool("work")).is_null());
  wire = kubernetes_wire = nullptr;
  change_to(file);
}

TEST_F(DayTwo, AStepThatHasNotDeclaredADeletionCannotMakeIt) {
  start_serving(*this, aks_file(two_nodes));
  const ResourceId pool(get(shop_pool("work"), "/id"));
  kubernetes.objects["/api/v1/namespaces/db"] = Json::object();
  std::shared_ptr<ClusterApi> api;
  const engine::Resource resource{.id = pool, .owner = "shop/shop", .mark = engine::Mark::PropertyTags};
  const auto send = [&](const Work& work, const char* method, const char* action) {
    return work.session.arm.run({method, arm::path_of(pool, action)}).transform([](const auto&) {});
  };
  for (const Task& task :
       std::vector<Task>{[&](const auto& work) { return work.remove(resource); },
                         [&](const auto& work) {
                           engine::Plan part;
                           part.steps.add({engine::Action::Delete, resource});
                           return work.run_within(part, pool);
                         },
                         [&](const auto& work) { return send(work, "DELETE", ""); },
                         [&](const auto& work) { return send(work, "POST", "/deleteMachines"); },
                         [&](const auto& /*work*/) { return api->client()->remove("/api/v1/namespaces/db"); }}) {
    amend_job = [&](Job& job) {
      api = job.apis.begin()->second;
      job.steps.add({.action = engine::Action::Update, .resource = {.id = ResourceId("/new")}}, {}, task);
    };
    const std::string error = apply(aks_file(two_nodes)).error();
    EXPECT_TRUE(error.contains("has not passed the gate") || error.contains("does not say that this step")) << error;
    EXPECT_EQ(changes_sent, 0);
  }
}

class Pruning : public DayTwo {
 protected:
  std::string with(const Lines& objects) {
    folder_.write("all.yaml", core::join(objects, "\n---\n"));
    return aks_file(two_nodes, fmt::format("manifests: [{}]", folder_.path().string()));
  }

  // Adds someone else's object with this owner reference.
  void add_object(const std::string& plural, const std::string& kind, const std::string& owner) {
    kubernetes.objects[fmt::format("/api/v1/namespaces/db/{}/theirs", plural)] = json_of(
        fmt::format("{{kind: {}, metadata: {{name: theirs, namespace: db, ownerReferences: [{{{}}}]}}}}", kind, owner));
  }

  const std::string db_namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: db}}";
  const std::string claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ledger, namespace: db}}";
  const std::string settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: ours, namespace: db}}";

 private:
  support::ScratchFolder folder_;
};

TEST_F(Pruning, AMissingFolderPrunesNothingAndAClaimNeedsTheFlag) {
  change_to(with({db_namespace, claim, settings}));
  const Attempt without_folder = apply(aks_file(two_nodes), true);
  EXPECT_EQ(without_folder.changes(), Lines());
  EXPECT_TRUE(without_folder.says("(3 objects); to prune them, write `manifests: []`"));

  const std::string none = aks_file(two_nodes, "manifests: []");
  EXPECT_TRUE(apply(none, true).says("this step would delete PersistentVolumeClaim ledger in db"));
  EXPECT_EQ(changes_sent, 0);
  change_to(with({db_namespace, claim}), true);
  options.delete_data = true;
  change_to(none, true);
  EXPECT_FALSE(kubernetes.objects.contains("/api/v1/namespaces/db"));
}

TEST_F(Pruning, AWorkloadIdentitysAccountIsPrunedWithoutAFolder) {
  change_to(aks_file(two_nodes, "workloadIdentities: [{name: web, namespace: db}]"));
  change_to(aks_file(two_nodes), true);
  EXPECT_FALSE(kubernetes.objects.contains("/api/v1/namespaces/db"));
}

TEST_F(Pruning, AnOwnerReferenceMakesNothingDisposable) {
  change_to(with({db_namespace, settings}));
  const std::string uid = kubernetes.objects.at("/api/v1/namespaces/db/configmaps/ours")["metadata"]["uid"];
  add_object("persistentvolumeclaims", "PersistentVolumeClaim",
             fmt::format("apiVersion: v1, kind: ConfigMap, name: ours, uid: '{}', controller: true", uid));
  EXPECT_TRUE(apply(with({db_namespace}), true).says("this step would delete PersistentVolumeClaim theirs in db"));

  const std::string outsider = "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: x, controller: true";
  add_object("persistentvolumeclaims", "PersistentVolumeClaim", outsider);
  EXPECT_TRUE(apply(with({}), true).says("this step would delete PersistentVolumeClaim theirs in db"));

  kubernetes.objects.erase("/api/v1/namespaces/db/persistentvolumeclaims/theirs");
  at_the_prompt = [&] { add_object("secrets", "Secret", outsider); };
  EXPECT_TRUE(apply(with({}), true).says("this step would delete Secret theirs in db"));
  EXPECT_TRUE(apply(with({}), true).says("it stays while it holds Secret theirs in db"));
  options.delete_data = true;
  change_to(with({}), true);
}

}  // namespace
}  // namespace azkctl::simulation
