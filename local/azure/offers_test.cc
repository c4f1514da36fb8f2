#include "local/azure/cloud_test.h"

namespace azkctl::local::azure {
namespace {

using Offers = CloudTest;

const Json& named(const Json& items, std::string_view pointer, std::string_view name) {
  const auto found = std::ranges::find(items, name, [&](const Json& item) { return core::text_at(item, pointer); });
  return found == items.end() ? core::at(items, "/absent") : *found;
}

TEST_F(Offers, SkusTellARegionsSizesWithTheirDisks) {
  const Exchange skus = get(subscription_path() + "/providers/Microsoft.Compute/skus?$filter=location+eq+'eastus'");
  const Json& size = named(skus.at("/value"), "/name", "Standard_D2s_v3");
  EXPECT_EQ(core::text_at(named(size["capabilities"], "/name", "CachedDiskBytes"), "/value"), "53687091200");
  EXPECT_EQ(size["locations"], Json::array({"eastus"}));
  EXPECT_FALSE(skus.body.contains("nextLink"));
}

TEST_F(Offers, UsagesCountSpotApart) {
  start({.quota = 50});
  ASSERT_EQ(finish("PUT", cluster, cluster_body()), "");
  ASSERT_EQ(finish("PUT", cluster + "/agentPools/spot", pool_body(R"({"count": 2, "scaleSetPriority": "Spot"})")), "");
  const Json usages = get(subscription_path() + "/providers/Microsoft.Compute/locations/eastus/usages").at("/value");
  EXPECT_EQ(named(usages, "/name/value", "cores")["currentValue"], 4);
  EXPECT_EQ(named(usages, "/name/value", "lowPriorityCores")["currentValue"], 8);
  EXPECT_EQ(named(usages, "/name/value", "standardDSv3Family")["limit"], 50);
}

TEST_F(Offers, TheDefaultVersionIsAzures) {
  const Exchange versions =
      get(subscription_path() + "/providers/Microsoft.ContainerService/locations/eastus/kubernetesVersions");
  const Json& minor = named(versions.at("/values"), "/version", "1.34");
  EXPECT_EQ(core::at(named(versions.at("/values"), "/version", "1.35"), "/isDefault"), true);
  EXPECT_EQ(minor["patchVersions"]["1.34.3"]["upgrades"], Json::array({"1.35.0"}));
}

TEST_F(Offers, PricesNeedNoTokenAndComeInPages) {
  const std::string prices = url + "/api/retail/prices?$filter=";
  const std::string region = "serviceName eq 'Virtual Machines' and armRegionName eq 'westeurope'";
  const Exchange first = exchange({.url = prices + http::escape(region)});
  const Exchange second = exchange({.url = core::text_at(first.body, "/NextPageLink")});
  EXPECT_EQ(first.at("/Count"), 1000);
  EXPECT_EQ(second.at("/Items/0/armRegionName"), "westeurope");
  EXPECT_NE(second.at("/Items/0"), first.at("/Items/0"));

  const Exchange one = exchange({.url = prices + http::escape(region + " and armSkuName eq 'Standard_DS3_v2'")});
  EXPECT_EQ(one.at("/Count"), 3);  // Linux, Windows and Spot.
  EXPECT_TRUE(one.at("/NextPageLink").is_null());
}

}  // namespace
}  // namespace azkctl::local::azure
