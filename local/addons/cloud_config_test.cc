#include "local/addons/cloud_config.h"

#include "local/addons/node_manager.h"
#include "local/addons/site_test.h"

namespace azkctl::local::addons {
namespace {

class CloudConfigs : public SiteTest {
 protected:
  std::string found_with(std::string_view patch) {
    std::string found;
    for (const std::string kind : {"plain", "flex", "uniform"}) {
      if (check_finds(config(patch), machine(kind))) found += kind + " ";
    }
    return found;
  }
};

TEST_F(CloudConfigs, TheVmTypeDecidesWhichNodesAreFound) {
  EXPECT_EQ(found_with("{}"), "plain flex uniform ");
  EXPECT_EQ(found_with(R"({"vmType": "standard"})"), "plain ");
  EXPECT_EQ(found_with(R"({"vmType": "vmssflex"})"), "flex ");
  EXPECT_EQ(found_with(R"({"disableAvailabilitySetNodes": true})"), "uniform ");
  EXPECT_EQ(found_with(R"({"disableAvailabilitySetNodes": true, "enableVmssFlexNodes": true})"), "plain flex uniform ");
  EXPECT_EQ(found_with(R"({"resourceGroup": "other"})"), "");
}

TEST_F(CloudConfigs, APlainMachineIsFoundOnlyByItsOwnName) {
  azure::Machine renamed = machine("plain");
  renamed.computer_name = "other";
  EXPECT_FALSE(check_finds(config(), renamed));
}

TEST_F(CloudConfigs, WhatTheRealProgramsRefuseIsRefused) {
  for (const std::string text :
       {"", "[]", R"({"useManagedIdentityExtension": "true"})", R"({"loadBalancerSku": "basic"})",
        R"({"vmType": "standard", "disableAvailabilitySetNodes": true})"}) {
    EXPECT_FALSE(parse_cloud_config(text)) << text;
  }
}

TEST_F(CloudConfigs, TheSecurityGroupIsNotLookedForInTheNetworksGroup) {
  const CloudConfig read = config(R"({"VNETRESOURCEGROUP": "shared"})");
  EXPECT_EQ(azure::parse_id(read.network).group, "shared");
  EXPECT_EQ(azure::parse_id(read.security_group).group, "shop");
}

TEST_F(CloudConfigs, ATokenNeedsTheRightIdentityOnThePodsMachine) {
  const auto signs_in = [&](std::string_view host, std::string_view patch) {
    return Caller(*cloud, machine(host), config(patch)).check_token().has_value();
  };
  const Json principal = core::at(*cloud->get(identity), "/properties/principalId");
  EXPECT_TRUE(signs_in("control", "{}"));
  EXPECT_TRUE(signs_in("control", core::dump({{"userAssignedIdentityID", identity}})));
  EXPECT_FALSE(signs_in("flex", "{}"));
  EXPECT_FALSE(signs_in("control", core::dump({{"userAssignedIdentityID", principal}})));
  EXPECT_FALSE(signs_in("control", R"({"useManagedIdentityExtension": false})"));
}

TEST_F(CloudConfigs, AProviderIdHasItsGroupInLowerCaseAndLeadsBackToTheMachine) {
  const std::string id = provider_id(machine("uniform"));
  EXPECT_TRUE(id.ends_with(
      "/resourceGroups/shop/providers/Microsoft.Compute/virtualMachineScaleSets/uniform/virtualMachines/0"))
      << id;
  EXPECT_FALSE(cloud->get(id.substr(std::string_view("azure://").size()))->is_null());
}

}  // namespace
}  // namespace azkctl::local::addons
