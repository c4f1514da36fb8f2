// What `status` says when machines or a datastore are lost, and how `apply` frees a lost machine's Node.

#include <fmt/format.h>

#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string vms_of_shop = shop_group + "/providers/Microsoft.Compute/virtualMachines/";
const std::string ledger_attachment = "/apis/storage.k8s.io/v1/volumeattachments/ledger";
const std::string lasting_names = "vmSize: Standard_D4ds_v5, count: 2, compute: AvailabilitySet";

// Deletes a worker behind azkctl's back, which leaves a pod and a disk on its Node. Returns the Node's name.
std::string lose_worker(World& world) {
  const std::vector<local::azure::Machine> machines = world.cloud.machines();
  const auto worker = std::ranges::find_if(
      machines, [](const local::azure::Machine& each) { return each.computer_name.starts_with("shop-work"); });
  const std::string name = core::lower(worker->computer_name);
  world.kubernetes.node(name)["spec"]["providerID"] = "azure://" + worker->id;
  world.remove(worker->id);
  world.kubernetes.pods["db-0"] = name;
  world.kubernetes.objects[ledger_attachment] = {{"metadata", {{"name", "ledger"}}}, {"spec", {{"nodeName", name}}}};
  return name;
}

void expect_freed(World& world, const std::string& file) {
  EXPECT_EQ(world.apply(file).error(), "");
  EXPECT_FALSE(world.kubernetes.pods.contains("db-0"));
  EXPECT_FALSE(world.kubernetes.objects.contains(ledger_attachment));
  world.kubernetes.lost_pods = 0;
  expect_at_rest(world, file);
  EXPECT_EQ(world.problems(file), "");
}

TEST(RemovedWorkers, LeaveNoAttachmentThatWouldKeepADiskFromOtherNodes) {
  World world(Reach::Kubernetes);
  ASSERT_EQ(world.apply(kubeadm_file(lasting_names)).error(), "");
  const std::string staying = ledger_attachment + "-of-0";
  world.kubernetes.objects[staying] = {{"metadata", {{"name", "ledger-of-0"}}},
                                       {"spec", {{"nodeName", "shop-work-0"}}}};
  world.kubernetes.objects[ledger_attachment] = {{"metadata", {{"name", "ledger"}}},
                                                 {"spec", {{"nodeName", "shop-work-1"}}}};

  EXPECT_EQ(world.apply(kubeadm_file("vmSize: Standard_D4ds_v5, count: 1, compute: AvailabilitySet")).error(), "");
  EXPECT_FALSE(world.kubernetes.objects.contains(ledger_attachment));
  EXPECT_TRUE(world.kubernetes.objects.contains(staying));
}

TEST(LostWorkers, AreAProblemUntilApplyHasFreedTheirNodesAndDisks) {
  for (const std::string& file :
       {kubeadm_file(lasting_names), kubeadm_file("vmSize: Standard_D4ds_v5, count: 2, compute: Flex"),
        tenant_file("vmSize: Standard_D4ds_v5, count: 2, compute: Uniform")}) {
    SCOPED_TRACE(file);
    World world(Reach::Kubernetes);
    start_serving(world, file);
    const std::string name = lose_worker(world);

    EXPECT_TRUE(world.problems(file).contains(fmt::format("node {} has lost its machine", name)));
    EXPECT_TRUE(std::ranges::contains(world.plan(file).changes(), "delete Node " + name));
    expect_freed(world, file);
  }
}

TEST(LostWorkers, AreFreedByARunThatIsKilledAfterAnyWrite) {
  const std::string file = kubeadm_file(lasting_names);
  for (int writes = 1; writes <= 7; ++writes) {
    SCOPED_TRACE(writes);
    World world(Reach::Kubernetes);
    start_serving(world, file);
    lose_worker(world);
    world.kill_after = writes;
    world.loses_home = false;
    EXPECT_NE(world.apply(file).error(), "");
    expect_freed(world, file);
  }
}

TEST_F(DayTwo, ALostWorkerIsFreedAlsoOnceANewMachineHasItsName) {
  const std::string file = kubeadm_file(lasting_names);
  start_serving(*this, file);
  lose_worker(*this);
  options.infra_only = true;
  ASSERT_EQ(apply(file).error(), "");
  options.infra_only = false;
  expect_freed(*this, file);
}

TEST_F(DayTwo, ALostWorkersDisksAreFreedAlsoOnceTheCloudControllerHasDeletedItsNode) {
  const std::string file = kubeadm_file(lasting_names);
  start_serving(*this, file);
  kubernetes.objects.erase("/api/v1/nodes/" + lose_worker(*this));
  expect_freed(*this, file);
}

TEST_F(DayTwo, TheNodeOfAMachineThatExistsOrIsNotOursStays) {
  const std::string file = kubeadm_file(lasting_names);
  start_serving(*this, file);
  kubernetes.silence("shop-work-0");
  const auto add_node = [&](const std::string& name, const Json& labels, const std::string& provider) {
    kubernetes.register_node(name, "elsewhere", labels, "v1.34.7");
    kubernetes.silence(name);
    kubernetes.node(name)["spec"]["providerID"] = provider;
  };
  const Json ours{{"azkctl/pool", "work"}};
  add_node("shop-work-7", Json::object(), "");
  add_node("basement", ours, "");
  add_node("shop-work-8", ours, "aws:///eu-west-1a/i-1");
  add_node("shop-work-9", ours,
           "azure:///subscriptions/s/resourceGroups/other/providers/Microsoft.Compute/virtualMachines/shop-work-9");

  EXPECT_FALSE(core::join(plan(file).changes(), "\n").contains("delete"));
  EXPECT_FALSE(problems(file).contains("has lost its machine"));
}

TEST_F(DayTwo, AMachineThatAListLeavesOutKeepsItsNode) {
  const std::string file = kubeadm_file("vmSize: Standard_D4ds_v5, count: 2, compute: Flex");
  start_serving(*this, file);
  const local::azure::Machine hidden = cloud.machines().back();
  const std::string name = core::lower(hidden.computer_name);
  ASSERT_TRUE(name.starts_with("shop-work"));
  kubernetes.node(name)["spec"]["providerID"] = "azure://" + hidden.id;
  wire = [&](const http::Request& request, const auto& deliver) {
    Result<http::Response> response = deliver();
    if (!request.url.contains("/virtualMachines?")) return response;
    Json list = Json::parse(response->body);
    std::erase_if(list["value"].get_ref<Json::array_t&>(),
                  [&](const Json& each) { return ResourceId(core::text_at(each, "/id")) == ResourceId(hidden.id); });
    response->body = list.dump();
    return response;
  };

  EXPECT_TRUE(std::ranges::contains(apply(file).changes(), "delete Node " + name));
  EXPECT_TRUE(std::ranges::contains(node_names(), name));
  EXPECT_FALSE(core::flag_at(kubernetes.node(name), "/spec/unschedulable"));
}

TEST(ControlPlanes, WithoutMachinesAreAProblemThoughTheirApiIsOutOfReach) {
  World world(Reach::Kubernetes);
  const std::string file =
      shop("controlPlane: {private: true, kubeadm: {count: 3}}", "{name: work, " + lasting_names + "}");
  start_serving(world, file);
  world.kubernetes_wire = no_route();
  EXPECT_EQ(world.problems(file), "");

  world.remove(vms_of_shop + "shop-control-plane-0");
  EXPECT_TRUE(world.problems(file).starts_with("the control plane has 2 of 3 machines"));
  for (const char* name : {"shop-control-plane-1", "shop-control-plane-2"}) world.remove(vms_of_shop + name);
  EXPECT_TRUE(world.problems(file).starts_with("the control plane has no machine"));
}

TEST_F(DayTwo, ADatastoreWithoutAMajorityIsAProblemOfTheTenantAndOfItsManagementCluster) {
  const std::string file = tenant_file("vmSize: Standard_D4ds_v5, count: 1");
  start_serving(*this, file);
  std::map<std::string, Json>& objects = management->cluster.objects;
  Json& store = objects["/apis/steward.butlerlabs.dev/v1alpha1/datastores/default"];
  store["spec"]["driver"] = "etcd";
  for (const int member : {0, 1, 2})
    store["spec"]["endpoints"].push_back(fmt::format("etcd-{}.etcd.steward-system.svc.cluster.local:2379", member));
  Json& members = objects["/apis/apps/v1/namespaces/steward-system/statefulsets/etcd"];
  members = json_of("{metadata: {name: etcd}, spec: {replicas: 3}, status: {readyReplicas: 2}}");
  EXPECT_EQ(problems(file), "");
  EXPECT_EQ(problems(hub_file()), "");

  const std::string lost =
      " has no majority, so nothing can be stored: StatefulSet steward-system/etcd has 1 of 3 members ready";
  members["status"]["readyReplicas"] = 1;
  EXPECT_EQ(problems(file), "the datastore default in hub" + lost);
  members["spec"]["replicas"] = 1;
  EXPECT_EQ(problems(hub_file()), "the datastore default of the tenant shop" + lost);
}

}  // namespace
}  // namespace azkctl::simulation
