// The running cluster follows the file: deleting a line undoes it, and a default never moves it.

#include <random>

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

TEST_F(Simulation, CountsLabelsAndTaintsChangeInPlaceAndGoWithTheirLines) {
  converge(shop_with_work("count: 1, labels: {a: x, b: y}, taints: ['k=v:NoSchedule'], maxSurge: 50%"));

  EXPECT_EQ(converge(shop_with_work("count: 4, labels: {a: X}, taints: ['j=v:NoExecute']")).changes(),
            Lines({"update pool work"}));
  const Json pool = get(shop_pool("work"), "/properties");
  EXPECT_EQ(pool["count"], 4);
  EXPECT_EQ(pool["nodeLabels"], json_of("{a: X}"));
  EXPECT_EQ(pool["nodeTaints"], json_of("['j=v:NoExecute']"));
  EXPECT_EQ(pool["upgradeSettings"]["maxSurge"], "10%");

  converge(shop_with_work(""));
  EXPECT_TRUE(get(shop_pool("work"), "/properties/nodeLabels").empty());
  EXPECT_TRUE(get(shop_pool("work"), "/properties/nodeTaints").empty());
  EXPECT_EQ(get(shop_pool("work"), "/properties/count"), 3);
}

TEST_F(Simulation, ClusterSettingsGoWithTheirLines) {
  converge(
      shop("controlPlane: {authorizedRanges: [20.50.1.0/24], aks: {tier: Standard, upgradeChannel: NodeImage}}, "
           "network: {outbound: {ips: 2, portsPerNode: 800}}"));
  EXPECT_EQ(converge(shop("controlPlane: {authorizedRanges: []}")).changes(), Lines({"update cluster shop"}));

  EXPECT_FALSE(writes.at(0).body.contains("agentPoolProfiles"));
  EXPECT_TRUE(get(shop_cluster, "/properties/apiServerAccessProfile/authorizedIPRanges").empty());
  EXPECT_EQ(get(shop_cluster, "/sku/tier"), "Free");
  EXPECT_EQ(get(shop_cluster, "/properties/autoUpgradeProfile/upgradeChannel"), "none");
  EXPECT_EQ(get(shop_cluster, "/properties/networkProfile/loadBalancerProfile/managedOutboundIPs/count"), 1);
}

TEST_F(Simulation, ADroppedTagIsRemovedAndOtherPeoplesStay) {
  converge(shop("tags: {team: web, 'cost centre, main': '42'}, network: {vnet: {}}"));
  for (const std::string& id : {shop_group, shop_vnet, shop_cluster}) edit(id, "{tags: {policy: added}}");
  EXPECT_EQ(plan(shop("tags: {TEAM: web, 'cost centre, main': '42'}, network: {vnet: {}}")).changes(), Lines());

  converge(shop("tags: {team: data}, network: {vnet: {}}"));
  for (const std::string& id : {shop_group, shop_vnet, shop_cluster}) {
    const Json tags = get(id, "/tags");
    EXPECT_EQ(tags.value("team", ""), "data") << id;
    EXPECT_EQ(tags.value("policy", ""), "added") << id;
    EXPECT_FALSE(tags.contains("cost centre, main")) << id;
  }
}

TEST_F(Simulation, ADroppedRoleOrOutboundAddressIsRemovedAtOnce) {
  converge(
      shop("network: {vnet: {}, outbound: {type: NatGateway, ips: 2}}, roleAssignments: [{identity: Kubelet, role: "
           "Reader, scope: VNet}]"));

  EXPECT_EQ(converge(shop("network: {vnet: {}}")).changes(),
            Lines({"update NAT gateway shop-nat", "delete role Reader on shop-vnet", "delete address shop-nat-2"}));
}

TEST_F(Simulation, ADroppedPoolLeavesOnlyWithPrune) {
  converge(shop_with_work("count: 1"));

  const Attempt without = converge(shop());
  EXPECT_EQ(without.changes(), Lines());
  EXPECT_TRUE(without.plan.notes.texts().at(0).contains("pool work is no longer in the file"));

  EXPECT_EQ(converge(shop(), true).changes(), Lines({"delete pool work"}));
  EXPECT_TRUE(get(shop_pool("work")).is_null());
}

TEST_F(Simulation, ADroppedArmPathIsReportedOnceAndItsValueStays) {
  converge(
      shop_with_work("arm: {properties: {scaleDownMode: Deallocate, nodeLabels: {patched: 'yes'}}}, labels: {a: b}, "
                     "osDisk: {type: Managed}"));
  EXPECT_EQ(get(shop_pool("work"), "/properties/nodeLabels"), json_of("{a: b, patched: 'yes'}"));

  const Attempt dropped = converge(shop_with_work("labels: {a: b}"));
  EXPECT_TRUE(std::prev(dropped.plan.steps.end())->reason.contains("no longer sets properties.scaleDownMode"));
  EXPECT_EQ(get(shop_pool("work"), "/properties/scaleDownMode"), "Deallocate");
}

TEST_F(Simulation, APasswordAndAKeyAreMadeOnceAndDiscarded) {
  converge(shop("ssh: {user: ops}"));
  const Json sent = Json::parse(writes.back().body)["properties"];
  const std::string password = core::text_at(sent, "/windowsProfile/adminPassword");
  EXPECT_GE(password.size(), 14);
  EXPECT_TRUE(
      core::text_at(sent, "/linuxProfile/ssh/publicKeys/0/keyData").starts_with("ssh-rsa AAAAB3NzaC1yc2EAAAADAQAB"));
  for (const core::Document& resource : all()) EXPECT_FALSE(resource->dump().contains(password));

  converge(shop("ssh: {user: ops}, tags: {a: b}"));
  EXPECT_FALSE(writes.back().body.contains("adminPassword"));
  EXPECT_EQ(get(shop_cluster, "/properties/linuxProfile"), sent["linuxProfile"]);
}

TEST_F(Simulation, WhatNeedsARebuildIsRefusedByNameBeforeAnyWrite) {
  converge(shop_with_work("count: 1", "network: {vnet: {}}"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {shop_with_work("maxPods: 50", "network: {vnet: {}}"), "leave out --infra-only, or pass --drain skip"},
      {shop("network: {vnet: {}, plugin: Azure}"), "spec.network.plugin"},
      {shop("network: {vnet: {}, serviceCidr: 10.1.0.0/16}"), "to 10.1.0.0/16: add a ServiceCIDR object"},
      {shop("network: {subnets: [{name: nodes, cidr: 10.225.0.0/16}]}"), "spec.network.subnets[0].cidr"},
      {shop("network: {vnet: {}}, controlPlane: {private: true}"), "spec.controlPlane.private"},
      {shop("network: {vnet: {}}, controlPlane: {aks: {dnsPrefix: other}}"), "spec.controlPlane.aks.dnsPrefix"},
      {shop(), "spec.network.vnet"},
  };
  for (const auto& [file, named] : cases) {
    const std::string error = apply(file).error();
    EXPECT_TRUE(error.contains(named)) << named << " is not in: " << error;
    EXPECT_TRUE(writes.empty());
  }
}

TEST_F(Simulation, WhatAksCannotChangeInAPoolReplacesIt) {
  converge(shop_with_work("count: 1"));
  options.draining.manner = Drain::Skip;
  for (const char* keys :
       {"maxPods: 50", "zones: [1]", "osSku: AzureLinux", "os: Windows", "spot: {}", "osDisk: {sizeGiB: 64}"})
    EXPECT_EQ(converge(shop_with_work(std::string("count: 1, ") + keys)).changes(), Lines({"replace pool work"}))
        << keys;
}

TEST_F(Simulation, OmittedVersionsAndImmutableFieldsKeepTheirLiveValues) {
  converge(shop_with_work(
      "maxPods: 40, zones: [2, 1], spot: {maxPrice: 0.5}, osDisk: {type: Managed, sizeGiB: 64}, osSku: AzureLinux",
      "kubernetesVersion: '1.33', controlPlane: {private: true, aks: {dnsPrefix: old, nodeResourceGroup: nodes}}, "
      "network: {plugin: Azure, policy: Calico, serviceCidr: 10.9.0.0/16, vnet: {cidr: 10.8.0.0/16}, outbound: {type: "
      "NatGateway}}, "
      "roleAssignments: [{identity: Kubelet, role: Reader, scope: NodeResourceGroup}]"));

  EXPECT_EQ(
      plan(shop_with_work(
               "",
               "network: {vnet: {}}, roleAssignments: [{identity: Kubelet, role: Reader, scope: NodeResourceGroup}]"),
           true)
          .changes(),
      Lines());
}

TEST_F(Simulation, ReorderingListsMovesNothing) {
  const std::string work =
      "{name: work, vmSize: Standard_D4ds_v5, zones: [1, 2], taints: ['a=1:NoSchedule', 'b=2:NoSchedule']}";
  const std::string reordered =
      "{name: work, vmSize: standard_d4DS_v5, zones: [2, 1], taints: ['b=2:NoSchedule', 'a=1:NoSchedule']}";
  const std::string one = "{name: one, cidr: 10.224.0.0/24}";
  const std::string two = "{name: two, cidr: 10.224.1.0/24}";
  converge(shop(fmt::format("network: {{subnets: [{}, {}]}}", one, two), system_pool + ", " + work));

  EXPECT_EQ(
      plan(shop(fmt::format("network: {{subnets: [{}, {}]}}", two, one), reordered + ", " + system_pool)).changes(),
      Lines());
}

TEST_F(Simulation, TheSystemRoleMovesToAnotherPoolWithoutAGap) {
  converge(shop_with_work("count: 2"));
  converge(shop({},
                "{name: system, vmSize: Standard_D4ds_v5, count: 2, mode: User}, {name: work, vmSize: "
                "Standard_D4ds_v5, count: 2, mode: System}"));

  EXPECT_EQ(get(shop_pool("system"), "/properties/mode"), "User");
  converge(shop_with_work("count: 2"));
  EXPECT_EQ(get(shop_pool("system"), "/properties/mode"), "System");
  EXPECT_EQ(get(shop_pool("work"), "/properties/mode"), "User");
}

TEST_F(Simulation, TheFirstPoolTakesOverWhenTheLastSystemPoolIsPruned) {
  converge(shop_with_work("count: 2"));
  EXPECT_EQ(converge(shop({}, "{name: work, vmSize: Standard_D4ds_v5, count: 2}"), true).changes(),
            Lines({"update pool work", "delete pool system"}));
}

TEST_F(Simulation, TheAutoscalersCountAndSpotsOwnMarksAreLeftAlone) {
  converge(shop_with_work("spot: {}, autoscale: {min: 0, max: 5}"));
  Json grown = get(shop_pool("work"));
  grown["properties"]["count"] = 4;
  ASSERT_TRUE(cloud.put(grown["id"], grown));
  EXPECT_EQ(plan(shop_with_work("spot: {}, autoscale: {min: 0, max: 5}")).changes(), Lines());

  converge(shop_with_work("spot: {}, autoscale: {min: 0, max: 6}, labels: {a: b}, taints: ['k=v:NoSchedule']"));
  EXPECT_EQ(get(shop_pool("work"), "/properties/count"), 4);
  EXPECT_TRUE(writes.at(0).body.contains("kubernetes.azure.com/scalesetpriority=spot:NoSchedule"));

  converge(shop_with_work("spot: {}"));
  EXPECT_EQ(get(shop_pool("work"), "/properties/enableAutoScaling"), false);
  EXPECT_EQ(get(shop_pool("work"), "/properties/count"), 4);
}

TEST_F(Simulation, AVersionStepsOneMinorUpAndIsAFloorWithAChannel) {
  converge(shop("kubernetesVersion: '1.33'"));
  converge(shop("kubernetesVersion: '1.34'", "{name: system, vmSize: Standard_D4ds_v5, count: 3}"));
  EXPECT_TRUE(core::text_at(get(shop_pool("system")), "/properties/currentOrchestratorVersion").starts_with("1.34."));
  EXPECT_EQ(get(shop_pool("system"), "/properties/count"), 3);
  EXPECT_EQ(writes.size(), 3);  // AKS does not upgrade and scale a pool at once.

  EXPECT_TRUE(plan(shop("kubernetesVersion: '1.33'")).error().contains("cannot be downgraded"));
  converge(shop("kubernetesVersion: '1.33', controlPlane: {aks: {upgradeChannel: Stable}}"));
  EXPECT_TRUE(core::text_at(get(shop_cluster), "/properties/currentKubernetesVersion").starts_with("1.34."));
}

TEST_F(Simulation, DriftIsShownAndMended) {
  const std::string file = shop_with_work("count: 1, labels: {a: b}", "network: {vnet: {}}");
  converge(file);
  edit(shop_pool("system"), "{properties: {count: 5, nodeLabels: {stray: label}}}");
  remove(shop_pool("work"));

  EXPECT_EQ(converge(file).changes(), Lines({"update pool system", "create pool work"}));
}

TEST_F(Simulation, AClusterDeletedInThePortalComesBackWithNewRolesAndNoStaleOnes) {
  const std::string file = shop("network: {vnet: {}}");
  converge(file);
  const std::size_t roles = all(types::role_assignment).size();
  remove(shop_cluster);

  converge(file);
  EXPECT_EQ(all(types::role_assignment).size(), roles);
}

std::string random_file(std::mt19937& random) {
  const auto one_of = [&](std::initializer_list<const char*> choices) {
    return *(choices.begin() + random() % choices.size());
  };
  std::string keys =
      one_of({"count: 0,", "count: 2,", "autoscale: {min: 0, max: 3},", "autoscale: {min: 2, max: 4},", ""});
  keys += one_of({"labels: {a: b},", "labels: {a: c, d: e},", ""});
  keys += one_of({"taints: ['k=v:PreferNoSchedule'],", "maxSurge: 2,", ""});
  std::string spec = one_of({"tags: {x: '1'},", "tags: {y: '2', x: '3'},", ""});
  spec +=
      one_of({"controlPlane: {authorizedRanges: [20.1.0.0/16]},",
              "controlPlane: {authorizedRanges: [], aks: {tier: Standard}},", "controlPlane: {authorizedRanges: []},"});
  spec += one_of({"roleAssignments: [{identity: Kubelet, role: Reader, scope: ResourceGroup}],", ""});
  spec += one_of({"workloadIdentities: [{name: web, roles: [{role: Reader, scope: VNet}]}],",
                  "workloadIdentities: [{name: web, namespace: shop}, {name: jobs}],", ""});
  spec += one_of({"network: {subnets: [{name: nodes, cidr: 10.224.0.0/24}]}",
                  "network: {subnets: [{name: nodes, cidr: 10.224.0.0/24}, {name: more, cidr: 10.225.0.0/24}]}"});
  return random() % 5 == 0 ? shop(spec) : shop_with_work(keys, spec);
}

// What the file decides, without what Azure makes up.
Json declared_state(World& world) {
  Json state{
      {"tags", world.get(shop_cluster, "/tags")},
      {"vnet", world.get(shop_vnet, "/tags")},
      {"tier", world.get(shop_cluster, "/sku/tier")},
      {"ranges", core::list_at(world.get(shop_cluster), "/properties/apiServerAccessProfile/authorizedIPRanges")},
      {"credentials", world.all(types::federated_credential).size()},
      {"webhook", world.get(shop_cluster, "/properties/securityProfile/workloadIdentity/enabled") == true},
      {"subnets", world.all(types::subnet).size()},
      {"roles", world.all(types::role_assignment).size()}};
  for (const std::string key :
       {"nodeLabels", "nodeTaints", "minCount", "maxCount", "enableAutoScaling", "mode", "tags", "upgradeSettings"}) {
    state[key] = world.get(shop_pool("work"), "/properties/" + key);
  }
  return state;
}

TEST_F(Simulation, AnySequenceOfEditsEndsAsAFreshCreateWould) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
  for (int edits = rounds(8, 300); edits > 0 && !HasFailure(); --edits) {
    const std::string file = random_file(random);
    converge(file, true);
    World fresh;
    ASSERT_EQ(fresh.apply(file).error(), "");
    EXPECT_EQ(declared_state(*this), declared_state(fresh)) << file;
  }
}

}  // namespace
}  // namespace azkctl::simulation
