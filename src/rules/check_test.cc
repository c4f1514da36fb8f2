#include "rules/check.h"

#include <gtest/gtest.h>

#include "rules/cost.h"

namespace azkctl::rules {
namespace {

using namespace std::chrono_literals;

config::File file_with(const std::string& spec) {
  return config::decode("metadata: {name: demo}\nspec:\n  location: eastus\n" + spec, "cluster.yaml");
}

TEST(Check, PointsAtTheValueAndGivesTheArithmetic) {
  const auto found = check(file_with(R"(  nodePools:
    - {name: a, vmSize: Standard_D4s_v3}
    - name: b
      vmSize: Standard_D2s_v3
      osDisk: {type: Ephemeral, sizeGiB: 128}
)"),
                           {}, {});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].position, (core::Position{8, 42, 3}));
  EXPECT_EQ(found[0].note, "its cache holds 50 GiB; its temp disk holds 16 GiB");
  EXPECT_TRUE(found[0].help.starts_with("use sizeGiB: 50, or vmSize: Standard_")) << found[0].help;
  EXPECT_EQ(found[0].fixes.size(), 3U);
}

TEST(Check, WarnsOfAVersionOnlyAfterItsLastMonth) {
  const config::File file = file_with("  kubernetesVersion: 1.35\n  nodePools: [{name: a, vmSize: Standard_D4s_v3}]");
  EXPECT_TRUE(check(file, {}, 2027y / 3 / 31).empty());
  for (const Date later : {2027y / 4 / 1, 2040y / 1 / 1}) {
    ASSERT_EQ(check(file, {}, later).size(), 1U);
    EXPECT_EQ(check(file, {}, later)[0].severity, core::Severity::Warning);
  }
}

TEST(Cost, RunsFromEveryMinimumToEveryMaximum) {
  const config::File file = file_with(R"(  controlPlane: {aks: {tier: Standard}}
  nodePools:
    - {name: a, vmSize: Standard_D4s_v3, count: 2}
    - {name: b, vmSize: Standard_D4s_v3, os: Windows, count: 2, autoscale: {min: 1, max: 3}}
    - {name: c, vmSize: Standard_D4s_v3, spot: {}, autoscale: {min: 0, max: 10}}
    - {name: d, vmSize: Standard_D4s_v99})");
  const catalog::Offer offer = catalog::Catalog().offer("eastus", "Standard_D4s_v3").value();
  const Cost cost = cost_of(file.clusters.at(0), {});
  const double fixed = 0.10 + (2 * *offer.linux_price);
  EXPECT_NEAR(cost.total.min, 730 * (fixed + *offer.windows_price), 1e-6);
  EXPECT_NEAR(cost.total.max, 730 * (fixed + (3 * *offer.windows_price) + (10 * *offer.spot_price)), 1e-6);
  EXPECT_EQ(cost.pools.at(3).hourly, std::nullopt);
}

TEST(Cost, CountsTheControlPlaneAndTheBastion) {
  const config::File file =
      file_with("  controlPlane: {kubeadm: {}}\n  bastion: {}\n  nodePools: [{name: a, vmSize: Standard_D4s_v3}]");
  const Order order = order_of(file.clusters.at(0));
  ASSERT_EQ(order.pools.size(), 3U);
  EXPECT_EQ(order.pools.front().min_nodes, 3);
  EXPECT_EQ(order.pools.back().vm_size, "Standard_B2ls_v2");
}

}  // namespace
}  // namespace azkctl::rules
