#include "local/azure/compute/compute_test.h"

namespace azkctl::local::azure {
namespace {

class ScaleSets : public ComputeTest {
 protected:
  std::vector<std::string> of_machines(std::string Machine::* field) {
    std::vector<std::string> values;
    for (const Machine& each : cloud->machines()) values.push_back(each.*field);
    std::ranges::sort(values);
    return values;
  }
  std::string scale(int capacity) { return change("PATCH", set, with("/sku/capacity", capacity)); }
  Json capacity() { return get(set).at("/sku/capacity"); }
};

using Names = std::vector<std::string>;

TEST_F(ScaleSets, FlexibleInstancesAreOrdinaryMachines) {
  ASSERT_EQ(make_machine("one"), "");
  ASSERT_EQ(put(set, set_body("Flexible", 2)), "");
  const Json listed =
      get(compute + "/virtualMachines?$filter=" + http::escape("'virtualMachineScaleSet/id' eq '" + set + "'"))
          .at("/value");
  ASSERT_EQ(listed.size(), 2U);
  const std::string name = listed[0]["name"];
  EXPECT_TRUE(name.starts_with("pool_") && name.size() == 13) << name;
  EXPECT_EQ(core::text_at(listed[0], "/properties/osProfile/computerName").size(), 10U);
  EXPECT_EQ(core::at(listed[0], "/properties/provisioningState"), "Succeeded");
  EXPECT_EQ(get(set + "/virtualMachines").at("/value/0/instanceId"), name);

  ASSERT_EQ(finish("DELETE", listed[0]["id"]), "");
  EXPECT_EQ(capacity(), 1);
  ASSERT_EQ(make_machine("two", with("/properties/virtualMachineScaleSet/id", set)), "");
  EXPECT_EQ(capacity(), 2);
  ASSERT_EQ(change("POST", set + "/delete", with("/instanceIds/0", listed[1]["name"])), "");
  EXPECT_EQ(capacity(), 1);
  ASSERT_EQ(finish("DELETE", set), "");
  EXPECT_EQ(of_machines(&Machine::computer_name), Names{"one"});
  EXPECT_EQ(cloud->resources("Microsoft.Network/networkInterfaces").size(), 2U);
  EXPECT_EQ(cloud->resources("Microsoft.Compute/disks").size(), 2U);
}

TEST_F(ScaleSets, OneWithoutAProfileOnlyHoldsMachines) {
  const Json joining = with("/properties/virtualMachineScaleSet/id", set);
  ASSERT_EQ(put(set, bare_set_body()), "");
  EXPECT_EQ(make_machine("one", with("/zones/0", "1", joining)), "BadRequest");
  ASSERT_EQ(make_machine("one", joining), "");
  EXPECT_EQ(put(set, get(set).body), "");
  EXPECT_EQ(finish("DELETE", set), "OperationNotAllowed");
  ASSERT_EQ(finish("DELETE", machine), "");
  EXPECT_EQ(finish("DELETE", set), "");
}

TEST_F(ScaleSets, AreRefusedWhatAzureRefuses) {
  for (const Json& body :
       {set_body("Flexible", 1, with("/properties/platformFaultDomainCount", nullptr)),
        set_body("Flexible", 1, with("/properties/overprovision", true)),
        set_body("Flexible", 1, with("/properties/virtualMachineProfile/networkProfile/networkApiVersion", nullptr)),
        set_body("Uniform", 101, with("/properties/singlePlacementGroup", true)),
        set_body("Uniform", 1, with("/properties/virtualMachineProfile/storageProfile/osDisk/deleteOption", "Delete")),
        with("/zones/0", "1", bare_set_body())}) {
    EXPECT_EQ(put(set, body), "InvalidParameter") << body;
  }
}

TEST_F(ScaleSets, UniformIdsHaveGapsAndNameTheirMachinesInBase36) {
  ASSERT_EQ(put(set, set_body("Uniform", 5, with("/properties/overprovision", nullptr))), "");
  EXPECT_EQ(of_machines(&Machine::computer_name),
            (Names{"pool000000", "pool000001", "pool000004", "pool000005", "pool000006"}));
  const Exchange started = send("POST", set + "/delete", R"({"instanceIds": ["0", "5"]})");
  EXPECT_EQ(get(set + "/virtualMachines/5").at("/properties/provisioningState"), "Deleting");
  ASSERT_EQ(poll(started).at("/status"), "Succeeded");
  EXPECT_EQ(change("POST", set + "/delete", with("/instanceIds/0", "5")), "InvalidParameter");
  ASSERT_EQ(finish("DELETE", set + "/virtualMachines/1"), "");
  EXPECT_EQ(capacity(), 2);
  ASSERT_EQ(scale(5), "");
  EXPECT_EQ(get(set + "/virtualMachines/10").at("/properties/osProfile/computerName"), "pool00000A");
  EXPECT_EQ(get(set + "/networkInterfaces").at("/value").size(), 5U);
  EXPECT_EQ(get(set + "/virtualMachines/10/networkInterfaces").at("/value").size(), 1U);
  EXPECT_EQ(put(set + "/virtualMachines/11", get(set + "/virtualMachines/10").body), "NotFound");
  EXPECT_TRUE(cloud->resources("Microsoft.Compute/disks").empty());
}

TEST_F(ScaleSets, KeepTheirZonesEvenInBothDirections) {
  ASSERT_EQ(put(set, set_body("Flexible", 7, {{"zones", {"1", "2", "3"}}})), "");
  EXPECT_EQ(of_machines(&Machine::zone), (Names{"1", "1", "1", "2", "2", "3", "3"}));
  ASSERT_EQ(scale(3), "");
  EXPECT_EQ(of_machines(&Machine::zone), (Names{"1", "2", "3"}));
  EXPECT_EQ(capacity(), 3);
  EXPECT_EQ(cloud->resources("Microsoft.Compute/disks").size(), 3U);
}

TEST_F(ScaleSets, AnInstanceLagsBehindTheModelUntilItIsUpgraded) {
  const std::string instance = set + "/virtualMachines/0";
  ASSERT_EQ(put(set, set_body("Uniform", 1)), "");
  ASSERT_EQ(put(set, with("/tags/team", "web", get(set).body)), "");
  EXPECT_EQ(get(instance).at("/properties/latestModelApplied"), true);
  ASSERT_EQ(change("PATCH", set, with("/sku/name", "Standard_D4s_v3")), "");
  EXPECT_EQ(get(instance).at("/properties/latestModelApplied"), false);
  EXPECT_EQ(of_machines(&Machine::size), Names{"Standard_D2s_v3"});
  ASSERT_EQ(change("POST", set + "/manualupgrade", with("/instanceIds/0", "0")), "");
  EXPECT_EQ(get(instance).at("/properties/latestModelApplied"), true);
  EXPECT_EQ(of_machines(&Machine::size), Names{"Standard_D4s_v3"});
}

TEST_F(ScaleSets, AControllerGivesAnInstanceAPoolAndADisk) {
  const std::string instance = set + "/virtualMachines/0";
  const std::string pool = of_network("loadBalancers/shop/backendAddressPools/shop");
  const std::string disk = make_disk("data");
  ASSERT_EQ(put(set, set_body("Uniform", 1)), "");
  ASSERT_TRUE(cloud->put(parse_id(pool).root,
                         with("/properties/backendAddressPools/0/name", "shop", {{"location", "eastus"}})));
  ASSERT_TRUE(
      cloud->put(instance, with("/properties/networkProfileConfiguration/networkInterfaceConfigurations/0/properties/"
                                "ipConfigurations/0/properties/loadBalancerBackendAddressPools/0/id",
                                pool, patched(*cloud->get(instance), attaching({disk})))));
  EXPECT_EQ(cloud->machines().at(0).backend_pools, Names{pool});
  EXPECT_EQ(cloud->machines().at(0).address, "10.1.0.4");
  EXPECT_EQ(get(pool).at("/properties/backendIPConfigurations/0/id"),
            instance + "/networkInterfaces/nic/ipConfigurations/ip");
  EXPECT_EQ(get(disk).at("/managedBy"), instance);
  ASSERT_EQ(finish("DELETE", set), "");
  EXPECT_EQ(get(disk).at("/properties/diskState"), "Unattached");
}

TEST_F(ScaleSets, ThoseOfAksAreOnlyRead) {
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  const core::Document of_aks = cloud->resources("Microsoft.Compute/virtualMachineScaleSets").at(0);
  EXPECT_EQ(core::at(*of_aks, "/sku/capacity"), 2);
  EXPECT_EQ(send("PATCH", of_aks->at("id"), "{}").status, 405);
  EXPECT_EQ(send("DELETE", of_aks->at("id")).status, 405);
  EXPECT_TRUE(cloud->machines().empty());
}

TEST_F(ScaleSets, AThousandMachinesGetAThousandAddresses) {
  ASSERT_EQ(finish("PUT", set, set_body("Flexible", 1000).dump()), "");
  const Names addresses = of_machines(&Machine::address);
  EXPECT_EQ(addresses.size(), 1000U);
  EXPECT_EQ(std::ranges::adjacent_find(addresses), addresses.end());
  ASSERT_EQ(finish("DELETE", set), "");
  EXPECT_EQ(finish("DELETE", network), "");
}

}  // namespace
}  // namespace azkctl::local::azure
