#include "local/azure/compute/compute_test.h"

namespace azkctl::local::azure {
namespace {

using namespace std::chrono_literals;

class ThrottleTest : public ComputeTest {
 protected:
  void SetUp() override { start({.time_scale = 1}); }

  // How many pass before one is throttled, which is then in `refused`. A * in the path stands for a new name each time.
  int admitted(const std::string& method, const std::string& path, core::Duration apart = {}) {
    for (int count = 0; count < 2000; ++count) {
      std::string target = path;
      if (target.ends_with('*')) target.replace(target.size() - 1, 1, std::to_string(count));
      refused = send(method, target, "{}");
      if (refused.status == 429) return count;
      pass(apart);
    }
    return -1;
  }

  Exchange refused;
};

TEST_F(ThrottleTest, AMachinesCommandsShareItsBucketWhichRefillsEachMinute) {
  EXPECT_EQ(admitted("PUT", machine + "/runCommands/c*"), 12);
  EXPECT_EQ(refused.code(), "OperationNotAllowed");
  EXPECT_EQ(refused.at("/error/details/0/code"), "TooManyRequests");
  EXPECT_EQ(refused.header("Retry-After"), "60");
  EXPECT_EQ(admitted("PATCH", machine), 0);
  EXPECT_EQ(admitted("GET", machine), 36);
  EXPECT_EQ(admitted("PATCH", compute + "/virtualMachines/other"), 12);
  pass(59s);
  EXPECT_EQ(admitted("PATCH", machine), 0);
  pass(1s);
  EXPECT_EQ(admitted("PATCH", machine), 4);
}

TEST_F(ThrottleTest, EachInstanceOfAScaleSetHasItsOwnBucket) {
  EXPECT_EQ(admitted("PUT", set + "/virtualMachines/0/runCommands/c*"), 12);
  EXPECT_EQ(admitted("PUT", set + "/virtualMachines/0"), 0);
  EXPECT_EQ(admitted("PUT", set + "/virtualMachines/1"), 12);
  EXPECT_EQ(admitted("GET", set + "/virtualMachines"), 30);
}

TEST_F(ThrottleTest, ComputeTellsWhatIsLeftOfEachPolicy) {
  EXPECT_EQ(get(compute + "/virtualMachines").header("x-ms-ratelimit-remaining-resource"),
            "Microsoft.Compute/HighCostGetSubscriptionMaximum;899");
  EXPECT_EQ(admitted("PUT", set + "*", 100ms), 375);
}

TEST_F(ThrottleTest, NetworkTakesAThousandWritesInFiveMinutes) {
  EXPECT_EQ(admitted("DELETE", interface_of("n*"), 100ms), 1000);
  EXPECT_EQ(refused.header("Retry-After"), "200");
  EXPECT_EQ(get(network).status, 404);
}

TEST_F(ThrottleTest, AksCountsWritesForEachResourceAndMostElseForTheSubscription) {
  EXPECT_EQ(admitted("PUT", cluster), 20);
  EXPECT_EQ(refused.code(), "Throttled");
  EXPECT_EQ(admitted("PUT", cluster + "/agentPools/work"), 20);
  EXPECT_EQ(admitted("GET", cluster), 60);
  EXPECT_EQ(admitted("GET", cluster + "/agentPools/p*"), 60);
  EXPECT_EQ(admitted("POST", cluster + "2/listClusterUserCredential"), 0);
  pass(1min);
  EXPECT_EQ(admitted("GET", subscription_path() + "/providers/Microsoft.ContainerService/locations/x/operations/o*"),
            200);
}

}  // namespace
}  // namespace azkctl::local::azure
