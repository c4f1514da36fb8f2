// A control plane with an identity, and a worker of each kind, for this folder's tests.
#pragma once

#include <algorithm>
#include <string>

#include "base/pki/digest.h"
#include "local/addons/balancer.h"
#include "local/azure/cloud_test.h"

namespace azkctl::local::addons {

// Empty for a success.
template <typename T>
std::string failure_of(const Result<T>& result) {
  return result ? "" : result.error().message;
}

class SiteTest : public azure::CloudTest {
 protected:
  static constexpr auto network_contributor = "4d97b98b-1d4f-4787-a291-c67834d212e7";
  static constexpr auto machine_contributor = "9980e02c-c2be-4d73-94e8-173b1dc7cf3c";
  static inline const std::string networking = group + "/providers/Microsoft.Network";
  static inline const std::string compute = group + "/providers/Microsoft.Compute";
  static inline const std::string identity = group + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/shop";
  static inline const std::string security_group = networking + "/networkSecurityGroups/nodes";

  void SetUp() override {
    start({});
    ASSERT_EQ(make_network(), "");
    make(identity, Json::object());
    make(security_group, Json::object());
    make_machine("control",
                 {{"identity", {{"type", "UserAssigned"}, {"userAssignedIdentities", {{identity, Json::object()}}}}}});
    make_machine("plain", Json::object());
    make_scale_set("flex", "Flexible");
    make_scale_set("uniform", "Uniform");
  }

  void make(const std::string& id, Json body) {
    body["location"] = "eastus";
    EXPECT_EQ(failure_of(cloud->put(id, body)), "") << id;
  }

  void grant(const std::string& role, const std::string& scope = group) {
    const Json properties = {
        {"roleDefinitionId", azure::subscription_path() + "/providers/Microsoft.Authorization/roleDefinitions/" + role},
        {"principalId", core::at(*cloud->get(identity), "/properties/principalId")},
        {"principalType", "ServicePrincipal"}};
    const std::string id = scope + "/providers/Microsoft.Authorization/roleAssignments/" + pki::name_uuid(role + scope);
    EXPECT_EQ(finish("PUT", id, core::dump({{"properties", properties}})), "");
  }

  // The first whose host name starts so.
  azure::Machine machine(std::string_view name) {
    const std::vector<azure::Machine> all = cloud->machines();
    return all.at(static_cast<std::size_t>(
        std::ranges::find_if(all, [&](const auto& each) { return each.computer_name.starts_with(name); }) -
        all.begin()));
  }

  // With this merge patch on an azure.json that works.
  CloudConfig config(std::string_view patch = "{}") {
    Json file = {{"subscriptionId", azure::subscription_id},
                 {"resourceGroup", "shop"},
                 {"location", "eastus"},
                 {"vnetName", "net"},
                 {"subnetName", "nodes"},
                 {"securityGroupName", "nodes"},
                 {"useManagedIdentityExtension", true},
                 {"userAssignedIdentityID", core::at(*cloud->get(identity), "/properties/clientId")}};
    file.merge_patch(Json::parse(patch));
    return parse_cloud_config(file.dump()).value();
  }

  Provider provider(std::string_view patch = "{}") {
    return {
        .caller = Caller(*cloud, machine("control"), config(patch)), .config = config(patch), .cluster_name = "shop"};
  }

 private:
  static Json addresses() {
    return Json::array({{{"name", "main"}, {"properties", {{"primary", true}, {"subnet", {{"id", subnet}}}}}}});
  }

  static Json profile() {
    return Json::parse(R"({"osProfile": {"adminUsername": "azureuser", "adminPassword": "Only-f0r-this-test"},
      "storageProfile": {"osDisk": {"createOption": "FromImage"}, "imageReference":
        {"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server", "version": "latest"}}})");
  }

  void make_machine(const std::string& name, Json body) {
    const std::string interface = networking + "/networkInterfaces/" + name;
    make(interface,
         {{"properties", {{"ipConfigurations", addresses()}, {"networkSecurityGroup", {{"id", security_group}}}}}});
    Json& properties = body["properties"] = profile();
    properties["osProfile"]["computerName"] = name;
    properties["hardwareProfile"]["vmSize"] = "Standard_D2s_v3";
    properties["networkProfile"]["networkInterfaces"].push_back({{"id", interface}});
    make(compute + "/virtualMachines/" + name, body);
  }

  void make_scale_set(const std::string& name, const std::string& mode) {
    Json model = profile();
    model["osProfile"].update({{"computerNamePrefix", name}, {"customData", pki::base64("#cloud-config")}});
    model["networkProfile"]["networkInterfaceConfigurations"].push_back(
        {{"name", "main"}, {"properties", {{"primary", true}, {"ipConfigurations", addresses()}}}});
    if (mode == "Flexible") model["networkProfile"]["networkApiVersion"] = "2020-11-01";
    Json properties = {{"orchestrationMode", mode}, {"platformFaultDomainCount", 1}, {"virtualMachineProfile", model}};
    if (mode == "Uniform") properties.update({{"upgradePolicy", {{"mode", "Manual"}}}, {"overprovision", false}});
    make(compute + "/virtualMachineScaleSets/" + name,
         {{"sku", {{"name", "Standard_D2s_v3"}, {"capacity", 1}}}, {"properties", properties}});
  }
};

}  // namespace azkctl::local::addons
