// `plan` tells what retires in a running cluster, where the file leaves that to the live value.

#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

class Retiring : public Simulation {
 protected:
  void wait_until(std::chrono::year_month_day day) {
    ASSERT_TRUE(clock.sleep_for(std::chrono::sys_days(day) - clock.now(), {}));
  }
  std::string warnings(const std::string& file) { return core::join(plan(file).plan.warnings.texts(), "\n"); }
};

TEST_F(Retiring, AnOmittedVersionIsToldOfItsEndInTime) {
  using namespace std::chrono_literals;
  converge(shop("kubernetesVersion: '1.34'"));
  wait_until(2026y / 10 / 1);
  EXPECT_EQ(warnings(shop()), "");
  wait_until(2026y / 10 / 2);
  EXPECT_TRUE(
      warnings(shop()).contains("support for Kubernetes 1.34 ends in 2026-11; use kubernetesVersion: \"1.35\""));
  wait_until(2026y / 12 / 1);
  EXPECT_TRUE(warnings(shop()).contains("ended in 2026-11"));
  EXPECT_EQ(warnings(shop("waive: [end-of-life]")), "");
  EXPECT_FALSE(warnings(shop("kubernetesVersion: '1.35'")).contains("2026-11"));
}

TEST_F(Retiring, LongTermSupportHasItsOwnEnd) {
  using namespace std::chrono_literals;
  const std::string plane =
      "controlPlane: {aks: {tier: Premium, arm: {properties: {supportPlan: AKSLongTermSupport}}}}";
  converge(shop("kubernetesVersion: '1.34', " + plane));
  wait_until(2027y / 1 / 1);
  EXPECT_FALSE(warnings(shop(plane)).contains("Kubernetes 1.34"));
  EXPECT_TRUE(warnings(shop(plane)).contains("pool system: AKS's support for Ubuntu 22.04 ends on 2027-06-30"));
  wait_until(2027y / 12 / 1);
  EXPECT_TRUE(warnings(shop(plane)).contains("long-term support for Kubernetes 1.34 ended in 2027-11"));
}

TEST_F(Retiring, WhatTheFileWritesIsLeftToCheck) {
  const std::string written = shop_with_work("osSku: Ubuntu2204", "network: {plugin: Kubenet}");
  converge(written);
  EXPECT_EQ(warnings(written), "");
  const std::string told = warnings(shop_with_work("count: 1"));
  EXPECT_TRUE(told.contains("Kubenet ends on 2028-03-31; use plugin: AzureOverlay")) << told;
  EXPECT_TRUE(told.contains("pool work: AKS's support for Ubuntu 22.04")) << told;
}

TEST_F(Retiring, AControlPlaneThatKeepsItsSizeIsToldOfASuccessor) {
  converge(shop("controlPlane: {kubeadm: {vmSize: Standard_D4s_v3}}"));
  const std::string told = warnings(shop("controlPlane: {kubeadm: {}}"));
  EXPECT_TRUE(told.contains("pool control-plane: Standard_D4s_v3 is of the Dsv3 series, which retires on 2029-11-15"))
      << told;
  EXPECT_TRUE(told.contains("use vmSize: Standard_D4s_v5")) << told;
}

}  // namespace
}  // namespace azkctl::simulation
