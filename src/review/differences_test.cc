#include "review/differences.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::review {
namespace {

hcl::Value parsed(std::string_view text) { return hcl::from_json(Json::parse(text)); }

std::vector<std::string> told(const Differences& differences) {
  std::vector<std::string> lines;
  for (const Difference& each : differences) {
    const Cause cause = each.cause();
    lines.push_back(fmt::format("{}|{}|{}|{}", cause.what, each.pointer, cause.from, cause.to));
  }
  return lines;
}

TEST(Differences, AreNoneBetweenAzurermsWaysOfSayingNothing) {
  EXPECT_TRUE(azurerm_differences(parsed(R"({"zones": [], "fips_enabled": false, "max_pods": 0, "os_sku": ""})"),
                                  parsed(R"({"tags": {}})"), config::ArmBody::Pool)
                  .empty());
}

TEST(Differences, NameABlockThatComesBeforeWhatIsInIt) {
  const Differences found =
      azurerm_differences(parsed("{}"), parsed(R"({"kubelet_config": [{"pod_max_pid": 9}]})"), config::ArmBody::Pool);
  EXPECT_EQ(told(found),
            (std::vector<std::string>{"kubelet_config|||",
                                      "kubelet_config.pod_max_pid|/properties/kubeletConfig/podMaxPids|null|9"}));
  EXPECT_TRUE(found[1].lies_within("kubelet_config") && !found[1].lies_within("kubelet"));
}

TEST(Differences, FindAzapisFieldsInTheBodyAndShowNoPassword) {
  const auto resource = [](std::string_view word) {
    return parsed(fmt::format(R"({{"name": "{0}", "body": {{"properties": {{"adminPassword": "{0}"}}}}}})", word));
  };
  EXPECT_EQ(
      told(azapi_differences(resource("one"), resource("two"))),
      (std::vector<std::string>{"body.properties.adminPassword|/properties/adminPassword||", R"(name||"one"|"two")"}));
}

TEST(Causes, AreTerraformsReasonAndThePathsThatForceAReplacement) {
  const Differences found = azurerm_differences(parsed(R"({"network_profile": [{"service_cidr": "10.0.0.0/16"}]})"),
                                                parsed(R"({"network_profile": [{"service_cidr": "10.1.0.0/16"}]})"),
                                                config::ArmBody::Cluster);
  const std::vector<Cause> causes =
      causes_of({.reason = "replace_because_tainted", .replace_paths = {"network_profile[0].service_cidr"}}, found);
  ASSERT_EQ(causes.size(), 2);
  EXPECT_EQ(causes[0].what, "it is tainted");
  EXPECT_EQ(causes[1].what + " " + causes[1].to, R"(network_profile.service_cidr "10.1.0.0/16")");
}

}  // namespace
}  // namespace azkctl::review
