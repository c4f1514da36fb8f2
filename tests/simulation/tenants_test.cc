// Tenants: their place in the management cluster's network, and what happens to one while it runs.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string one_worker = "vmSize: Standard_D4ds_v5, count: 1";
const std::string hosting_vnet = "/resourceGroups/hub/providers/Microsoft.Network/virtualNetworks/hub-hosting-vnet";

std::string tenant_named(const std::string& name, const std::string& spec = {}) {
  return fmt::format(
      "---\n{{metadata: {{name: {}}}, spec: {{location: eastus2, controlPlane: {{hosted: {{managementCluster: hub}}}}, "
      "nodePools: [{{name: work, {}}}], {}}}}}\n",
      name, one_worker, spec);
}

TEST_F(Simulation, TenantsWithoutSubnetsGetFreeRangesAndKeepThem) {
  const std::string written = tenant_named("c", "network: {subnets: [{name: c, cidr: 10.225.0.0/22}]}");
  converge(hub_file() + tenant_named("a") + tenant_named("b") + written);
  EXPECT_EQ(get(hosting_vnet + "/subnets/a-nodes", "/properties/addressPrefix"), "10.225.4.0/22");
  EXPECT_EQ(get(hosting_vnet + "/subnets/b-nodes", "/properties/addressPrefix"), "10.225.8.0/22");

  EXPECT_EQ(destroy(tenant_named("a")).error(), "");
  for (const std::string& file : {tenant_named("b"), hub_file()}) EXPECT_EQ(plan(file, true).changes(), Lines());
}

TEST_F(Simulation, ATenantFindsTheVnetThatAksManagesAndLeavesItAsItWas) {
  converge(hub_file());
  const Lines before = ids();
  converge(tenant_named("a"));
  EXPECT_TRUE(core::lower(cloud.machines().at(0).subnet).contains("/mc_hub_hub_eastus2/"));

  EXPECT_EQ(destroy(tenant_named("a")).error(), "");
  EXPECT_EQ(ids(), before);
}

TEST_F(Simulation, ATenantsIdentityHasRolesOnlyOnItsOwnGroupAndSubnet) {
  converge(hub_file() + tenant_named("a") + tenant_named("b"));
  const Json principal =
      get("/resourceGroups/a/providers/Microsoft.ManagedIdentity/userAssignedIdentities/a-control-plane",
          "/properties/principalId");
  std::set<std::string> scopes;
  for (const core::Document& role : all(types::role_assignment)) {
    if (core::at(*role, "/properties/principalId") == principal)
      scopes.insert(ResourceId(core::text_at(*role, "/properties/scope")).name());
  }
  EXPECT_EQ(scopes, (std::set<std::string>{"a", "a-nodes"}));
}

TEST_F(Simulation, AManagementClusterStaysForItsTenantsEvenIfItsApiIsSilent) {
  converge(hub_file() + tenant_named("a") + tenant_named("b"));

  EXPECT_EQ(destroy(hub_file() + tenant_named("a")).error(),
            "it runs the control plane of b (group b); destroy that tenant first");
  EXPECT_TRUE(writes.empty());
}

TEST_F(Simulation, AMissingManagementClusterIsNamedBeforeAnyWrite) {
  EXPECT_TRUE(apply(tenant_named("a")).error().contains("the management cluster hub of a is not an AKS cluster"));
  EXPECT_EQ(ids(), Lines());
}

TEST_F(DayTwo, WhatATenantWasMadeWithIsRefusedByNameOrKept) {
  start_serving(*this,
                tenant_file(one_worker, "kubernetesVersion: '1.33', network: {podCidr: 10.36.0.0/16}", "port: 7443"));
  EXPECT_EQ(plan(tenant_file(one_worker)).changes(), Lines());
  for (const std::string key : {"operator: Kamaji", "namespace: other", "dataStore: other", "port: 6443"}) {
    EXPECT_TRUE(
        apply(tenant_file(one_worker, {}, key)).error().starts_with("spec.controlPlane.hosted." + key.substr(0, 4)));
    EXPECT_EQ(changes_sent, 0) << key;
  }
  EXPECT_TRUE(apply(tenant_file(one_worker, "kubernetesVersion: '1.32'")).error().contains("cannot be downgraded"));
}

TEST_F(DayTwo, ATenantsControlPlaneGoesThroughEachMinorBeforeItsWorkersFollow) {
  start_serving(*this, tenant_file(one_worker, "kubernetesVersion: '1.33'"));

  change_to(tenant_file(one_worker, "kubernetesVersion: '1.35'"));
  EXPECT_EQ(management->versions, Lines({"v1.33.5", "v1.34.3", "v1.35.0"}));
  EXPECT_EQ(nodes(), Lines({"work v1.35.0"}));
}

TEST_F(DayTwo, ATenantsPoolsAreScaledRolledAndReplacedUnderTheirPods) {
  start_serving(*this, tenant_file(one_worker));
  change_to(tenant_file("vmSize: Standard_D4ds_v5, count: 3"));
  EXPECT_EQ(nodes().size(), 3);
  EXPECT_EQ(change_to(tenant_file("vmSize: Standard_D8ds_v5, count: 2")).step("pool work").action,
            engine::Action::Roll);
  EXPECT_EQ(change_to(tenant_file("vmSize: Standard_D8ds_v5, count: 2, zones: [1]")).step("scale set shop-work").action,
            engine::Action::Replace);
  EXPECT_EQ(nodes().size(), 2);
}

TEST_F(DayTwo, AChangeOfATenantsReplicasIsAwaitedThoughItsStatusStillSaysReady) {
  start_serving(*this, tenant_file(one_worker));

  EXPECT_EQ(change_to(tenant_file(one_worker, {}, "replicas: 5")).changes(),
            Lines({"update TenantControlPlane shop/shop"}));
  EXPECT_EQ(management->plane()["status"]["kubernetesResources"]["deployment"]["readyReplicas"], 5);
}

TEST_F(DayTwo, ATenantThatNeverGetsReadyIsToldWithItsOperatorsStatusAndEvents) {
  host_a_tenant();
  management->pods_fit = false;

  const std::string error = apply(tenant_file(one_worker)).error();
  EXPECT_TRUE(error.starts_with("after 15 minutes: rolling out: Steward reports NotReady, with 0 of 3 pods ready"))
      << error;
  EXPECT_TRUE(error.ends_with("Pod shop-6d5-x: FailedScheduling: 2 Insufficient cpu")) << error;

  management->pods_fit = true;
  change_to(tenant_file(one_worker));
}

TEST_F(DayTwo, SomeoneElsesTenantIsNeverWrittenAndKeepsItsManagementCluster) {
  start_serving(*this, tenant_file(one_worker));
  for (auto& [path, object] : management->cluster.objects) {
    if (path.contains("/tenantcontrolplanes/")) object["metadata"].erase("labels");
  }

  EXPECT_TRUE(apply(tenant_file(one_worker, {}, "replicas: 1")).error().contains("is not this cluster's"));
  EXPECT_EQ(destroy(tenant_file(one_worker)).error(),
            "it runs the control plane of shop (namespace shop); destroy that tenant first");
  EXPECT_EQ(destroy(tenant_file(one_worker).substr(hub_file().size())).error(), "");
  EXPECT_EQ(management->plane()["spec"]["controlPlane"]["deployment"]["replicas"], 3);
}

}  // namespace
}  // namespace azkctl::simulation
