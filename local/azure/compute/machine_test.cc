#include "local/azure/compute/compute_test.h"

namespace azkctl::local::azure {
namespace {

using Machines = ComputeTest;

TEST_F(Machines, AreReportedWithAllThatRunningThemTakes) {
  const std::string identity = group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/control";
  const std::string firewall = of_network("networkSecurityGroups/nodes");
  const std::string address = of_network("publicIPAddresses/one");
  for (const std::string& id : {identity, firewall, address}) ASSERT_EQ(put(id, {{"location", "eastus"}}), "");
  ASSERT_EQ(put(interface_of("one"), with("/properties/networkSecurityGroup/id", firewall,
                                          interface_body(with("/publicIPAddress/id", address)))),
            "");
  Json patch =
      with("/properties/storageProfile/dataDisks/0", {{"lun", 0}, {"createOption", "Empty"}, {"diskSizeGB", 97}});
  patch.update({{"zones", {"2"}},
                {"identity", {{"type", "UserAssigned"}, {"userAssignedIdentities", {{identity, Json::object()}}}}}});
  ASSERT_EQ(make_machine("one", patch), "");

  const Machine one = cloud->machines().at(0);
  EXPECT_EQ(get(machine).at("/properties/vmId"), one.uid);
  EXPECT_EQ(std::tie(one.computer_name, one.custom_data, one.zone), std::tuple("one", "#cloud-config\n", "2"));
  EXPECT_EQ(std::tie(one.address, one.subnet_range, one.public_address),
            std::tuple("10.1.0.4", "10.1.0.0/21", "198.18.0.4"));
  EXPECT_EQ(one.security_groups, std::vector{firewall});
  EXPECT_EQ(get(identity).at("/id"), one.identities.at(0));
  EXPECT_EQ(one.disks.at(0).size_gib, 97);
  EXPECT_EQ(get(one.disks.at(0).id).at("/zones/0"), "2");
  EXPECT_EQ(one.image->at("exactVersion"), "24.04.202606060");
}

TEST_F(Machines, TakeBackWhatTheyShowAndKeepWhatTheyHide) {
  ASSERT_EQ(make_machine("one", attaching({make_disk("data")})), "");
  const Exchange read = get(machine + "?$expand=instanceView");
  for (const Exchange& shown : {read, get(compute + "/virtualMachines"), get(group + "/resources")}) {
    EXPECT_FALSE(shown.body.dump().contains("customData"));
  }
  const Json tagged = with("/tags/team", "web", read.body);
  EXPECT_EQ(poll(send("PUT", machine, tagged.dump(), {{"If-Match", read.header("ETag")}})).at("/status"), "Succeeded");
  EXPECT_EQ(send("PUT", machine, tagged.dump(), {{"If-Match", read.header("ETag")}}).status, 412);
  EXPECT_EQ(cloud->machines().at(0).custom_data, "#cloud-config\n");
  EXPECT_EQ(cloud->machines().at(0).disks.size(), 1U);
}

TEST_F(Machines, KeepWhatCannotChange) {
  ASSERT_EQ(make_machine("one"), "");
  for (const Json& patch : {with("/properties/osProfile/customData", pki::base64("other")), with("/zones/0", "1"),
                            with("/properties/osProfile/computerName", "two"), with("/properties/priority", "Spot"),
                            with("/properties/storageProfile/imageReference/version", "24.04.1")}) {
    EXPECT_EQ(make_machine("one", patch), "PropertyChangeNotAllowed") << patch;
  }
  EXPECT_EQ(make_machine("one", with("/properties/hardwareProfile/vmSize", "Standard_D4s_v3")), "");
}

TEST_F(Machines, AreRefusedWhatAzureRefuses) {
  const Json ephemeral = with("/properties/storageProfile/osDisk/diffDiskSettings/option", "Local");
  const std::vector<std::pair<const char*, Json>> cases{
      {"InvalidParameter", with("/properties/hardwareProfile/vmSize", "Standard_Nothing")},
      {"InvalidParameter", with("/properties/osProfile/customData", pki::base64(std::string(65536, 'x')))},
      {"InvalidParameter", with("/properties/osProfile/adminUsername", "root")},
      {"InvalidParameter", with("/properties/osProfile/computerName", "no_underscore")},
      {"InvalidParameter", with("/properties/evictionPolicy", "Delete")},
      {"InvalidParameter", with("/properties/priority", "Spot", ephemeral)},
      {"NotSupported", with("/properties/storageProfile/osDisk/diskSizeGB", 51, ephemeral)},
      {"OperationNotAllowed", with("/properties/storageProfile/osDisk/diskSizeGB", 29)},
      {"BadRequest", with("/properties/storageProfile/imageReference/sku", "server-arm64")},
      {"SkuNotAvailable", with("/zones/0", "4")},
      {"NotFound", with("/properties/availabilitySet/id", compute + "/availabilitySets/none")},
  };
  for (const auto& [code, patch] : cases) EXPECT_EQ(make_machine("one", patch), code) << patch.dump().substr(0, 200);
  EXPECT_EQ(make_machine("one", ephemeral), "");
  EXPECT_TRUE(cloud->resources("Microsoft.Compute/disks").empty());
  EXPECT_EQ(put(machine + "2", machine_body("one")), "NicInUse");
}

TEST_F(Machines, BootFromAGallery) {
  const Json image = {{"publisher", nullptr},
                      {"offer", nullptr},
                      {"sku", nullptr},
                      {"version", nullptr},
                      {"communityGalleryImageId", "/CommunityGalleries/g/Images/i/Versions/1.34.3"}};
  ASSERT_EQ(make_machine("one", with("/properties/storageProfile/imageReference", image)), "");
  EXPECT_EQ(get(machine).at("/properties/storageProfile/imageReference/exactVersion"), "1.34.3");
}

TEST_F(Machines, AttachAndDetachDisks) {
  const std::string disk = make_disk("data");
  ASSERT_EQ(make_machine("one"), "");
  ASSERT_EQ(change("PATCH", machine, attaching({disk})), "");
  EXPECT_EQ(get(disk).at("/managedBy"), machine);
  EXPECT_EQ(get(disk).at("/properties/diskState"), "Attached");
  EXPECT_EQ(send("DELETE", disk).status, 409);
  EXPECT_EQ(make_machine("two", attaching({disk})), "OperationNotAllowed");
  EXPECT_EQ(change("PATCH", machine, attaching({disk, make_disk("zonal", with("/zones/0", "1"))})), "BadRequest");
  EXPECT_EQ(change("PATCH", machine, attaching({disk, make_disk("b"), make_disk("c"), make_disk("d"), make_disk("e")})),
            "OperationNotAllowed");
  ASSERT_TRUE(cloud->put(machine, patched(*cloud->get(machine), attaching({}))));
  EXPECT_EQ(get(disk).at("/properties/diskState"), "Unattached");
  EXPECT_EQ(finish("DELETE", disk), "");
}

TEST_F(Machines, LeaveTheirDisksUnlessToldOtherwise) {
  ASSERT_EQ(make_machine("one"), "");
  ASSERT_EQ(make_machine("two", with("/properties/storageProfile/osDisk/deleteOption", "Delete")), "");
  EXPECT_EQ(finish("DELETE", interface_of("one")), "NicInUse");
  for (const auto* name : {"one", "two"}) ASSERT_EQ(finish("DELETE", compute + "/virtualMachines/" + name), "");
  const auto left = cloud->resources("Microsoft.Compute/disks");
  ASSERT_EQ(left.size(), 1U);
  EXPECT_TRUE(core::text_at(*left[0], "/name").starts_with("one_OsDisk_1_"));
  EXPECT_FALSE(left[0]->contains("managedBy"));
  EXPECT_EQ(finish("DELETE", interface_of("one")), "");
}

TEST_F(Machines, SpreadOverAnAlignedAvailabilitySet) {
  const std::string classic = compute + "/availabilitySets/workers";
  const Json joining = with("/properties/availabilitySet/id", classic);
  const Json aligned = {{"location", "eastus"}, {"sku", {{"name", "Aligned"}}}};
  EXPECT_EQ(put(classic, with("/location", "westus2", aligned)), "InvalidParameter");
  ASSERT_EQ(put(classic, {{"location", "eastus"}}), "");
  EXPECT_EQ(make_machine("one", joining), "OperationNotAllowed");
  ASSERT_EQ(put(classic, aligned), "");
  std::vector<int> domains;
  for (const auto* name : {"a", "b", "c", "d"}) ASSERT_EQ(make_machine(name, joining), "");
  for (const Machine& each : cloud->machines()) domains.push_back(each.fault_domain);
  EXPECT_EQ(domains, (std::vector{0, 1, 2, 0}));
  EXPECT_EQ(get(classic).at("/properties/virtualMachines/0/id"), compute + "/virtualMachines/A");
  EXPECT_EQ(finish("DELETE", classic), "OperationNotAllowed");
}

TEST_F(Machines, ShareTheQuotaWithScaleSetsAndAks) {
  start_with_network({.quota = 8});
  ASSERT_EQ(make_machine("one"), "");
  ASSERT_EQ(put(set, set_body("Uniform", 2)), "");
  EXPECT_EQ(change("PATCH", set, with("/sku/capacity", 4)), "OperationNotAllowed");
  EXPECT_EQ(finish("PUT", cluster, cluster_body()), "ErrCode_InsufficientVCPUQuota");
  ASSERT_EQ(finish("DELETE", machine), "");
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  EXPECT_EQ(make_machine("one"), "OperationNotAllowed");
  EXPECT_EQ(make_machine("one", with("/properties/priority", "Spot")), "");
}

TEST_F(Machines, GoWithTheirGroup) {
  ASSERT_EQ(make_machine("one", attaching({make_disk("data")})), "");
  ASSERT_EQ(put(set, set_body("Flexible", 2)), "");
  ASSERT_EQ(put(set + "2", set_body("Uniform", 2)), "");
  ASSERT_EQ(finish("DELETE", group), "");
  EXPECT_TRUE(cloud->resources().empty());
}

TEST_F(Machines, AFieldOfAnyWrongTypeIsRefusedOrIgnored) {
  ASSERT_EQ(put(interface_of("one"), interface_body()), "");
  int made = 0;
  for (const auto& [id, whole] : {std::pair(machine, machine_body("one", attaching({make_disk("data")}))),
                                  std::pair(set, set_body("Flexible", 1)), std::pair(set, set_body("Uniform", 1))}) {
    const Json leaves = whole.flatten();
    for (const auto& [leaf, original] : leaves.items()) {
      for (const std::string& pointer : {leaf, leaf.substr(0, leaf.rfind('/'))}) {
        const int status =
            send("PUT", id, with(pointer, original.is_string() ? Json::array({7}) : Json("text"), whole).dump()).status;
        EXPECT_TRUE(status == 201 || status == 400 || status == 404 || status == 409) << pointer << ": " << status;
        pass(std::chrono::seconds(2));
        made += static_cast<int>(cloud->machines().size());
        ASSERT_EQ(finish("DELETE", id), "");
      }
    }
  }
  EXPECT_GT(made, 0);
}

TEST_F(Machines, ARolePermitsItsActionsAtItsScopeAndBeneath) {
  const std::string principal = pki::random_uuid();
  const auto assign = [&](const std::string& scope, const std::string& role) {
    const Json properties = {{"principalId", principal},
                             {"principalType", "ServicePrincipal"},
                             {"roleDefinitionId", "/providers/Microsoft.Authorization/roleDefinitions/" + role}};
    ASSERT_EQ(put(scope + "/providers/Microsoft.Authorization/roleAssignments/" + pki::random_uuid(),
                  {{"properties", properties}}),
              "");
  };
  EXPECT_FALSE(cloud->permits(principal, "Microsoft.Compute/disks/write", compute + "/disks/a"));
  assign(group, "9980e02c-c2be-4d73-94e8-173b1dc7cf3c");  // Virtual Machine Contributor
  EXPECT_TRUE(cloud->permits(principal, "microsoft.compute/disks/write", compute + "/disks/a"));
  EXPECT_FALSE(cloud->permits(principal, "Microsoft.Compute/disks/write", group + "2"));
  EXPECT_FALSE(cloud->permits(principal, "Microsoft.Compute/snapshots/write", group));
  assign(subnet, "4d97b98b-1d4f-4787-a291-c67834d212e7");  // Network Contributor
  EXPECT_TRUE(cloud->permits(principal, "Microsoft.Network/virtualNetworks/subnets/write", subnet));
  EXPECT_FALSE(cloud->permits(principal, "Microsoft.Network/virtualNetworks/write", network));
  assign(group, "f1a07417-d97a-45cb-824c-7a7467783830");  // Managed Identity Operator
  EXPECT_TRUE(cloud->permits(principal, "Microsoft.ManagedIdentity/userAssignedIdentities/assign/action", group));
  assign(group, "b24988ac-6180-42a0-ab88-20f7382dd24c");  // Contributor
  EXPECT_TRUE(cloud->permits(principal, "Microsoft.Compute/snapshots/write", group));
  EXPECT_FALSE(cloud->permits(principal, "Microsoft.Authorization/roleAssignments/write", group));
}

}  // namespace
}  // namespace azkctl::local::azure
