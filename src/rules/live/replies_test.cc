#include "rules/live/replies.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace azkctl::rules {
namespace {

TEST(FactReplies, ARightNeedsOneRoleThatGrantsAndDoesNotExcludeIt) {
  constexpr auto action = "Microsoft.Authorization/roleAssignments/write";
  const core::Document contributor =
      Json::parse(R"({"actions": ["*"], "notActions": ["Microsoft.Authorization/*/Write"]})");
  const core::Document reader = Json::parse(R"({"actions": ["*/read"]})");
  const core::Document administrator = Json::parse(R"({"actions": ["Microsoft.Authorization/*"]})");
  EXPECT_FALSE(permits(std::vector{contributor, reader}, action));
  EXPECT_TRUE(permits(std::vector{contributor, administrator}, action));
}

TEST(FactReplies, AVnetHasItsIpv4RangesPeeringsAndUsedAddresses) {
  const Json vnet = Json::parse(R"({"location": "eastus", "properties": {
      "addressSpace": {"addressPrefixes": ["fd00::/48", "10.0.0.0/16"]},
      "subnets": [{"name": "one", "properties": {"addressPrefix": "10.0.0.0/24", "ipConfigurations": [{}, {}]}},
                  {"name": "two", "properties": {"addressPrefixes": ["10.0.1.0/24", "10.0.2.0/24"]}}],
      "virtualNetworkPeerings": [{"name": "hub", "properties": {"remoteAddressSpace": {"addressPrefixes": ["10.9.0.0/16"]}}}]}})");
  const std::vector<core::Document> usages{Json{{"id", "/virtualNetworks/net/subnets/TWO"}, {"currentValue", 7.0}}};
  const LiveVnet live = live_vnet_from(vnet, usages);
  EXPECT_EQ(live.ranges.size(), 1U);
  EXPECT_EQ(live.subnets.at("one").addresses_used, 2);
  EXPECT_EQ(live.subnets.at("two").addresses_used, 7);
  EXPECT_EQ(live.subnets.at("two").ranges.size(), 2U);
  EXPECT_EQ(live.peerings.at(0).range, core::parse_cidr("10.9.0.0/16"));
}

TEST(FactReplies, AVersionWithOnlyTheLongTermPlanIsMarked) {
  const auto versions = versions_from(Json::parse(R"({"values": [
      {"capabilities": {"supportPlan": ["AKSLongTermSupport"]}, "patchVersions": {"1.30.9": {}}},
      {"capabilities": {"supportPlan": ["KubernetesOfficial", "AKSLongTermSupport"]}, "patchVersions": {"1.35.1": {}}}]})"));
  ASSERT_EQ(versions.size(), 2U);
  EXPECT_TRUE(versions[0].long_term_only);
  EXPECT_FALSE(versions[1].long_term_only);
}

}  // namespace
}  // namespace azkctl::rules
