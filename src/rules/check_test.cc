#include "rules/check.h"

#include <gtest/gtest.h>

#include "catalog/retirements.h"
#include "rules/cost.h"

namespace azkctl::rules {
namespace {

using namespace std::chrono_literals;

config::File file_with(const std::string& spec) {
  return config::decode("metadata: {name: demo}\nspec:\n  location: eastus\n" + spec, "cluster.yaml");
}

TEST(Check, PointsAtTheValueAndGivesTheArithmetic) {
  const auto found = check(file_with(R"(  waive: [retiring-size]
  nodePools:
    - {name: a, vmSize: Standard_D4s_v3}
    - name: b
      vmSize: Standard_D2s_v3
      osDisk: {type: Ephemeral, sizeGiB: 128}
)"),
                           {}, {});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].position, (core::Position{9, 42, 3}));
  EXPECT_EQ(found[0].note, "its cache holds 50 GiB; its temp disk holds 16 GiB");
  EXPECT_TRUE(found[0].help.starts_with("use sizeGiB: 50, or vmSize: Standard_")) << found[0].help;
  EXPECT_EQ(found[0].fixes.size(), 3U);
}

TEST(Check, WarnsOfAVersionOnlyAfterItsLastMonth) {
  const config::File file = file_with("  kubernetesVersion: 1.35\n  nodePools: [{name: a, vmSize: Standard_D4s_v5}]");
  EXPECT_TRUE(check(file, {}, 2027y / 3 / 31).empty());
  for (const Date later : {2027y / 4 / 1, 2040y / 1 / 1}) {
    ASSERT_EQ(check(file, {}, later).size(), 1U);
    EXPECT_EQ(check(file, {}, later)[0].severity, core::Severity::Warning);
  }
}

// Each error as "RULE at PATH", for a cluster with these keys under `controlPlane` and in its second pool.
std::vector<std::string> errors_with(const std::string& plane, const std::string& pool = "",
                                     const std::string& spec = "") {
  const config::File file =
      file_with("  controlPlane: {" + plane +
                "}\n  nodePools: [{name: a, vmSize: Standard_D4s_v5}, {name: b, vmSize: Standard_D4s_v5, " + pool +
                "}]\n  " + spec);
  std::vector<std::string> errors;
  for (const core::Diagnostic& each : check(file, {}, 2026y / 12 / 25)) {
    if (each.severity == core::Severity::Error) errors.push_back(each.rule + " at " + each.path);
  }
  return errors;
}

std::vector<std::string> conflict_in_cluster(const std::string& field) {
  return {"arm-conflict at spec.controlPlane.aks.arm.properties." + field};
}

TEST(Patches, CannotRemoveOrLoosenAGuard) {
  const auto errors = [](const std::string& key, const std::string& properties) {
    return errors_with(key + ", aks: {arm: {properties: {" + properties + "}}}");
  };
  for (const char* key : {"private: true", "authorizedRanges: [20.1.0.0/24]"})
    EXPECT_EQ(errors(key, "apiServerAccessProfile: null"), conflict_in_cluster("apiServerAccessProfile"));
  for (const std::string value : {"null", "false"}) {
    EXPECT_EQ(errors("private: true", "apiServerAccessProfile: {enablePrivateCluster: " + value + "}"),
              conflict_in_cluster("apiServerAccessProfile.enablePrivateCluster"));
  }
  EXPECT_EQ(errors("authorizedRanges: [20.1.0.0/24]", "apiServerAccessProfile: {authorizedIPRanges: []}"),
            conflict_in_cluster("apiServerAccessProfile.authorizedIPRanges"));
  EXPECT_TRUE(errors("private: true", "apiServerAccessProfile: {enablePrivateCluster: true}").empty());
  EXPECT_TRUE(errors("private: true", "apiServerAccessProfile: {disableRunCommand: true}").empty());
}

TEST(Patches, CannotTurnLocalAccountsBackOn) {
  const auto errors = [](const std::string& properties) {
    return errors_with("aks: {entra: {azureRbac: true, disableLocalAccounts: true}, arm: {properties: {" + properties +
                       "}}}");
  };
  EXPECT_EQ(errors("disableLocalAccounts: false"), conflict_in_cluster("disableLocalAccounts"));
  EXPECT_EQ(errors("aadProfile: null"), conflict_in_cluster("aadProfile"));
  EXPECT_EQ(errors("aadProfile: {managed: false}"), conflict_in_cluster("aadProfile.managed"));
}

TEST(Patches, AreReadInAnyLetterCaseAsAzureReadsThem) {
  EXPECT_EQ(
      errors_with("private: true, aks: {arm: {properties: {ApiServerAccessProfile: null}}}", "", "waive: [arm-body]"),
      conflict_in_cluster("ApiServerAccessProfile"));
}

TEST(Patches, CannotRemoveAnyKeyThatIsWritten) {
  const auto conflict = [](const std::string& field) {
    return std::vector{"arm-conflict at spec.nodePools[1].arm." + field};
  };
  EXPECT_EQ(errors_with("aks: {arm: {properties: {linuxProfile: null}}}", "", "ssh: {user: ops}"),
            conflict_in_cluster("linuxProfile"));
  EXPECT_EQ(errors_with("aks: {}", "fips: true, arm: {properties: {enableFIPS: null}}"),
            conflict("properties.enableFIPS"));
  EXPECT_EQ(errors_with("aks: {}", "labels: {a: b}, arm: {properties: {nodeLabels: {a: null}}}"),
            conflict("properties.nodeLabels.a"));
  EXPECT_EQ(errors_with("kubeadm: {}", "zones: [1], arm: {zones: null}"), conflict("zones"));
  EXPECT_TRUE(errors_with("aks: {}", "arm: {properties: {enableFIPS: null}}").empty());
}

TEST(Cost, RunsFromEveryMinimumToEveryMaximum) {
  const config::File file = file_with(R"(  controlPlane: {aks: {tier: Standard}}
  nodePools:
    - {name: a, vmSize: Standard_D4ds_v5, count: 2}
    - {name: b, vmSize: Standard_D4ds_v5, os: Windows, count: 2, autoscale: {min: 1, max: 3}}
    - {name: c, vmSize: Standard_D4ds_v5, spot: {}, autoscale: {min: 0, max: 10}}
    - {name: d, vmSize: Standard_D4s_v99})");
  const catalog::Offer offer = catalog::Catalog().offer("eastus", "Standard_D4ds_v5").value();
  const Cost cost = cost_of(file.clusters.at(0), {});
  const double fixed = 0.10 + 0.025 + 0.005 + (2 * *offer.linux_price);
  EXPECT_NEAR(cost.total.min, 730 * (fixed + *offer.windows_price), 1e-6);
  EXPECT_NEAR(cost.total.max, 730 * (fixed + (3 * *offer.windows_price) + (10 * *offer.spot_price)), 1e-6);
  EXPECT_EQ(cost.unpriced(), std::vector<std::string>{"d"});
}

TEST(Cost, HasTheManagedDisksThatAksChooses) {
  const config::File file = file_with(R"(  nodePools:
    - {name: a, vmSize: Standard_D4ds_v6}
    - {name: b, vmSize: Standard_D4s_v5}
    - {name: c, vmSize: Standard_D8s_v5}
    - {name: d, vmSize: Standard_D4ds_v5, osDisk: {type: Managed, sizeGiB: 129}}
    - {name: e, vmSize: Standard_D4_v5})");
  std::vector<double> disks;
  for (const PoolCost& pool : cost_of(file.clusters.at(0), {}).pools) disks.push_back(pool.node->disks_monthly);
  EXPECT_EQ(disks, (std::vector{0.0, 19.71, 38.0121, 38.0121, 5.888}));
}

TEST(Cost, CountsTheControlPlaneTheBastionAndTheNetwork) {
  const config::File file = file_with(R"(  controlPlane: {kubeadm: {}}
  bastion: {}
  network: {outbound: {ips: 2}}
  nodePools: [{name: a, vmSize: Standard_D4s_v5, imageDisk: {type: PremiumV2_LRS}}])");
  const Cost cost = cost_of(file.clusters.at(0), {});
  ASSERT_EQ(cost.pools.size(), 3U);
  EXPECT_EQ(cost.pools.front().min_nodes, 3);
  EXPECT_DOUBLE_EQ(cost.pools.front().node->disks_monthly, 10.207);
  EXPECT_EQ(cost.pools.back().vm_size, "Standard_B2ls_v2");
  EXPECT_NEAR(cost.beside_nodes(), cost.pools.back().monthly.min + (730 * (0.025 + 0.045 + (4 * 0.005))), 1e-6);
  EXPECT_EQ(cost.unpriced(), std::vector<std::string>{"a disk of a"});
}

TEST(Remedies, NameNoSizeThatRetires) {
  const catalog::Catalog catalog;
  for (const catalog::Size& size : catalog.sizes()) {
    if (catalog::retirement_of_size(size.name) == nullptr || size.name.contains('-')) continue;
    const config::File file =
        file_with("  controlPlane: {kubeadm: {}}\n  nodePools: [{name: a, vmSize: " + size.name + "}]");
    const auto others = other_sizes(file.clusters.at(0), catalog).at(0);
    EXPECT_FALSE(others.empty()) << size.name;
    for (const catalog::Listing& other : others) ASSERT_EQ(catalog::retirement_of_size(other.size.name), nullptr);
  }
}

}  // namespace
}  // namespace azkctl::rules
