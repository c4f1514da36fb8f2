// The Azure side of self-managed clusters. Their bootstrap needs real machines: tests/e2e/test_self_managed.py.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

std::string in_shop(std::string_view type, std::string_view name) {
  return fmt::format("{}/providers/{}/{}", shop_group, type, name);
}

// One control plane and the pool `work`, each with these further keys.
std::string own_shop(const std::string& pool = {}, const std::string& spec = {},
                     const std::string& kubeadm = "count: 1", const std::string& plane = {}) {
  return shop(fmt::format("controlPlane: {{kubeadm: {{{}}}, {}}}, {}", kubeadm, plane, spec),
              fmt::format("{{name: work, vmSize: Standard_D4ds_v5, {}}}", pool));
}

Lines names_in(const Json& list) {
  Lines names;
  for (const Json& item : list)
    names.push_back(ResourceId(core::text_at(item, item.contains("name") ? "/name" : "/id")).name());
  std::ranges::sort(names);
  return names;
}

TEST_F(Simulation, EveryKindOfMachineComesGrowsShrinksAndGoes) {
  for (const char* compute : {"Flex", "Uniform", "AvailabilitySet"}) {
    SCOPED_TRACE(compute);
    const auto file = [&](int count) {
      return own_shop(fmt::format("compute: {}, count: {}, imageDisk: {{}}", compute, count), "bastion: {}",
                      fmt::format("count: 3, compute: {}", compute), "private: true");
    };
    for (const int count : {2, 3, 1}) {
      converge(file(count));
      EXPECT_EQ(all(types::vm).size() + all(types::instance).size(), 4 + count);
    }
    EXPECT_EQ(destroy(file(1)).error(), "");
    EXPECT_EQ(ids(), Lines());
  }
}

TEST_F(Simulation, WhatTheControllersAddSurvivesEveryApply) {
  const auto file = [](const std::string& more) {
    return own_shop("compute: AvailabilitySet, count: 1, imageDisk: {}", more);
  };
  converge(file("network: {outbound: {type: LoadBalancer}}"));
  const auto append = [&](const std::string& id, const std::string& pointer, const std::string& item) {
    Json body = get(id);
    body[Json::json_pointer(pointer)].push_back(json_of(item));
    ASSERT_TRUE(cloud.put(core::text_at(body, "/id"), body));
  };
  const std::string balancer = in_shop(types::load_balancer, "shop");
  const std::string rules = in_shop(types::security_group, "shop-nodes");
  const std::string nic = in_shop(types::nic, "shop-work-0");
  const std::string vm = in_shop(types::vm, "shop-work-0");
  const std::string pools = "/properties/ipConfigurations/0/properties/loadBalancerBackendAddressPools";
  append(balancer, "/properties/backendAddressPools", "{name: shop}");
  append(nic, pools, fmt::format("{{id: {}/backendAddressPools/shop}}", core::text_at(get(balancer), "/id")));
  append(rules, "/properties/securityRules",
         "{name: k8s-web, properties: {priority: 500, direction: Inbound, access: Allow, protocol: Tcp, "
         "sourceAddressPrefix: Internet, "
         "sourcePortRange: '*', destinationAddressPrefix: '*', destinationPortRange: '80'}}");
  append(vm, "/properties/storageProfile/dataDisks", "{lun: 1, createOption: Empty, diskSizeGB: 4}");
  EXPECT_EQ(plan(file("")).changes(), Lines());

  converge(file("tags: {team: web}, ssh: {publicKeyFile: key.pub}, network: {outbound: {ips: 2}}"));
  EXPECT_EQ(names_in(get(balancer, "/properties/backendAddressPools")), (Lines{"azkctl-outbound", "shop"}));
  EXPECT_EQ(get(balancer, "/properties/frontendIPConfigurations").size(), 2);
  EXPECT_EQ(names_in(get(rules, "/properties/securityRules")), (Lines{"azkctl-no-ssh", "azkctl-ssh", "k8s-web"}));
  EXPECT_EQ(names_in(get(nic, pools)), (Lines{"azkctl-outbound", "shop"}));
  EXPECT_EQ(get(vm, "/properties/storageProfile/dataDisks").size(), 2);
}

TEST_F(Simulation, TheAutoscalersCountStaysAndItsTagsPredictTheNodes) {
  const std::string set = in_shop(types::scale_set, "shop-work");
  const std::string keys = "labels: {a.b/c_d: e}, taints: ['f/g=h:NoSchedule']";
  converge(own_shop("autoscale: {min: 0, max: 5}, " + keys));
  EXPECT_EQ(get(set, "/tags")["k8s.io_cluster-autoscaler_node-template_label_a.b_c~2d"], "e");
  EXPECT_EQ(get(set, "/tags")["k8s.io_cluster-autoscaler_node-template_taint_f_g"], "h:NoSchedule");

  edit(set, "{sku: {capacity: 2}}");
  converge(own_shop("autoscale: {min: 1, max: 4}"));
  EXPECT_EQ(get(set, "/sku/capacity"), 2);
  EXPECT_EQ(get(set, "/tags/max"), "4");
  EXPECT_FALSE(core::dump(get(set, "/tags")).contains("taint"));
  converge(own_shop("autoscale: {min: 3, max: 4}"));
  EXPECT_EQ(get(set, "/sku/capacity"), 3);
}

TEST_F(Simulation, AuthorizedRangesLetTheNodesInToo) {
  const std::string rules = in_shop(types::security_group, "shop-control-plane");
  converge(own_shop({}, {}, "count: 1", "authorizedRanges: [203.0.113.0/24]"));
  converge(own_shop({}, "network: {outbound: {ips: 2}}", "count: 1", "authorizedRanges: [203.0.113.0/24]"));

  Json sources;
  for (const Json& rule : get(rules, "/properties/securityRules"))
    sources[core::text_at(rule, "/name")] = rule["properties"];
  EXPECT_EQ(sources["azkctl-api"]["sourceAddressPrefix"], "203.0.113.0/24");
  EXPECT_EQ(sources["azkctl-api-for-nodes"]["sourceAddressPrefixes"],
            Json::array({get(in_shop(types::public_ip, "shop-nat-1"), "/properties/ipAddress"),
                         get(in_shop(types::public_ip, "shop-nat-2"), "/properties/ipAddress")}));
  EXPECT_EQ(sources["azkctl-no-ssh"]["access"], "Deny");
  EXPECT_FALSE(sources.contains("azkctl-ssh"));
}

TEST_F(Simulation, WhatMachinesWereMadeWithIsRefusedOrKept) {
  const std::string pool =
      "compute: Uniform, zones: [1], spot: {}, imageDisk: {sizeGiB: 32}, osDisk: {type: Ephemeral}, image: "
      "'Canonical:ubuntu-24_04-lts:server:24.04.202606060'";
  converge(own_shop(pool, "kubernetesVersion: 1.33.5, network: {podCidr: 10.99.0.0/16, outbound: {type: LoadBalancer}}",
                    "count: 1, compute: AvailabilitySet, certSANs: [a.example]", "private: true"));
  EXPECT_EQ(plan(own_shop()).changes(), Lines());

  for (const auto& [file, origin] : std::vector<std::pair<std::string, std::string>>{
           {own_shop({}, "kubernetesVersion: 1.32.3"), "cannot be downgraded"},
           {own_shop({}, "network: {podCidr: 10.98.0.0/16}"), "spec.network.podCidr"},
           {own_shop({}, "network: {outbound: {type: NatGateway}}"), "spec.network.outbound.type"},
           {own_shop({}, {}, "count: 1", "private: false"), "spec.controlPlane.private"},
           {own_shop({}, {}, "count: 1, compute: Flex"), "kubeadm.compute"},
           {own_shop({}, {}, "count: 1, vmSize: Standard_D8s_v5"), "leave out --infra-only"},
           {own_shop("compute: Flex"), "leave out --infra-only"},
           {own_shop("compute: AvailabilitySet"), "leave out --infra-only"},
           {own_shop("zones: [2]"), "leave out --infra-only"},
           {own_shop("imageDisk: {sizeGiB: 64}"), "leave out --infra-only"},
           {own_shop("osDisk: {type: Managed}"), "leave out --infra-only"}}) {
    EXPECT_TRUE(apply(file).error().contains(origin)) << origin;
    EXPECT_EQ(writes.size(), 0) << origin;
  }
}

TEST_F(Simulation, EachKindOfImageGoesIntoItsOwnKey) {
  const std::string model = "/properties/virtualMachineProfile/storageProfile/imageReference/";
  for (const auto& [image, key] : std::vector<std::pair<std::string, std::string>>{
           {"/CommunityGalleries/g/Images/i/Versions/1.34.3", "communityGalleryImageId"},
           {"/SharedGalleries/g/Images/i/Versions/1.34.3", "sharedGalleryImageId"},
           {fmt::format("/subscriptions/{}/resourceGroups/images/providers/Microsoft.Compute/galleries/g/images/i",
                        local::azure::subscription_id),
            "id"}}) {
    converge(own_shop("count: 0, image: " + image));
    EXPECT_EQ(get(in_shop(types::scale_set, "shop-work"), model + key), image);
    EXPECT_EQ(destroy(own_shop()).error(), "");
  }
  converge(shop("controlPlane: {kubeadm: {count: 1}}", "{name: work, vmSize: Standard_D4ps_v5, count: 0}"));
  EXPECT_EQ(get(in_shop(types::scale_set, "shop-work"), model + "sku"), "server-arm64");
}

TEST_F(Simulation, APoolAndABastionLeaveOnlyWithPrune) {
  converge(own_shop("count: 1"));
  const Lines before = ids();
  converge(shop("controlPlane: {kubeadm: {count: 1}}, bastion: {}",
                "{name: work, vmSize: Standard_D4ds_v5, count: 1}, {name: a, vmSize: Standard_D4ds_v5, count: 1}, "
                "{name: b, vmSize: Standard_D4ds_v5, compute: AvailabilitySet, count: 1}"));

  EXPECT_EQ(plan(own_shop("count: 1")).changes(), Lines());
  converge(own_shop("count: 1"), true);
  EXPECT_EQ(ids(), before);
}

TEST_F(Simulation, AGroupThatExistedGetsNoBroadRoleAndKeepsWhatIsNotOurs) {
  put(shop_group, "{location: eastus2}");
  put(in_shop(types::public_ip, "theirs"),
      "{location: eastus2, sku: {name: Standard}, properties: {publicIPAllocationMethod: Static}}");
  const Lines before = ids();
  converge(own_shop("count: 1"));

  const std::string principal = get(in_shop(types::identity, "shop-control-plane"), "/properties/principalId");
  const std::string group = get(shop_group, "/id");
  EXPECT_TRUE(cloud.permits(principal, "Microsoft.Compute/disks/write", group));
  EXPECT_TRUE(cloud.permits(principal, "Microsoft.Network/loadBalancers/write", group));
  EXPECT_FALSE(cloud.permits(principal, "Microsoft.KeyVault/vaults/write", group));
  EXPECT_EQ(destroy(own_shop()).error(), "");
  EXPECT_EQ(ids(), before);
}

TEST_F(Simulation, ALoadBalancerThatTheCloudControllerWouldTakeOverIsRefused) {
  put(shop_group, "{location: eastus2}");
  put(in_shop(types::load_balancer, "shop-internal"), "{location: eastus2, sku: {name: Standard}}");
  EXPECT_TRUE(apply(own_shop()).error().contains("would take it over"));
  EXPECT_EQ(writes.size(), 0);
}

TEST_F(Simulation, ADiskOfUnknownPolicyGoesOnlyWithDeleteData) {
  // The pool's name starts the control plane's, which must not make their deletions wait for each other.
  const std::string file =
      shop("controlPlane: {kubeadm: {count: 1}}", "{name: control, vmSize: Standard_D4ds_v5, count: 1}");
  const std::string disk = in_shop(types::disk, "pvc-1");
  for (const bool delete_data : {true, false}) {
    converge(file);
    put(disk,
        "{location: eastus2, tags: {azkctl-made-for: 'v1:shop/shop', kubernetes.io-created-for-pv-name: pvc-1}, "
        "properties: {creationData: {createOption: Empty}, diskSizeGB: 4}}");
    EXPECT_EQ(destroy(file, delete_data).error(), "");
    EXPECT_EQ(ids(), delete_data ? Lines() : (Lines{core::lower(shop_group), core::lower(disk)}));
  }
  EXPECT_EQ(destroy(file, true).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, MachinesSurviveAKillAfterEachWrite) {
  const std::string file =
      own_shop("compute: AvailabilitySet, count: 1", "bastion: {}, network: {outbound: {type: LoadBalancer}}");
  converge(file);
  const std::size_t total = writes.size();
  const std::size_t resources = ids().size();
  EXPECT_EQ(destroy(file).error(), "");

  for (std::size_t last = 1; last <= total; last += rounds(5, 1)) {
    SCOPED_TRACE(last);
    const Wire killing = [&](const http::Request& /*request*/, const auto& deliver) {
      Result<http::Response> response = deliver();
      if (writes.size() == last) kill();
      return response;
    };
    wire = killing;
    apply(file);
    wire = {};
    converge(file);
    EXPECT_EQ(ids().size(), resources);
    wire = killing;
    destroy(file);
    wire = {};
    EXPECT_EQ(destroy(file).error(), "");
    EXPECT_EQ(ids(), Lines());
  }
}

}  // namespace
}  // namespace azkctl::simulation
