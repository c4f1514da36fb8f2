#include "clients/arm/allowance.h"

#include <gtest/gtest.h>

#include "base/core/task_group.h"
#include "clients/arm/client_test.h"

namespace azkctl::arm {
namespace {

using namespace std::chrono_literals;

const std::string in_group = "/subscriptions/one/resourceGroups/shop/providers/";
const std::string a_paced_pool = in_group + "Microsoft.ContainerService/managedClusters/shop/agentPools/work";

TestClient::Server telling(const http::Headers& headers) {
  return [=](const http::Request&) { return http::Response{200, headers}; };
}

// When the last of so many reads was sent.
core::Duration read_often(TestClient& test, const std::string& path, int count) {
  for (int i = 0; i < count; ++i) EXPECT_TRUE(test.client.get(path));
  return test.times.back();
}

std::string buckets_of(const std::string& method, const std::string& path) {
  std::vector<std::string> names;
  for (const RateLimit& limit : charges_of({.method = method, .url = "https://arm.invalid" + path}).limits)
    names.emplace_back(limit.name);
  return core::join(names, ", ");
}

TEST(Allowance, ARequestDrawsOnItsProvidersBucketAndOnResourceManagers) {
  const std::string set = in_group + "Microsoft.Compute/virtualMachineScaleSets";
  EXPECT_EQ(buckets_of("GET", "/subscriptions?api-version=1"), "reads");
  EXPECT_EQ(buckets_of("GET", a_paced_pool), "AKS requests, reads");
  EXPECT_EQ(buckets_of("PUT", a_paced_pool), "writes");
  EXPECT_EQ(buckets_of("GET", "/subscriptions/one/providers/Microsoft.ContainerService/locations/x/operations/y?c=/a"),
            "AKS polls, reads");
  EXPECT_EQ(buckets_of("DELETE", in_group + "microsoft.network/networkInterfaces/a"), "Network writes, deletes");
  EXPECT_EQ(buckets_of("PUT", in_group + "Microsoft.Network/virtualNetworks/a/providers/Microsoft.Authorization/x/y"),
            "writes");
  EXPECT_EQ(buckets_of("PUT", in_group + "Microsoft.Compute/virtualMachines/a/runCommands/b"),
            "UpdateVMSubscriptionMaximum, writes");
  EXPECT_EQ(buckets_of("GET", set + "/a/virtualMachines"), "HighCostGetVMScaleSetSubscriptionMaximum, reads");
  EXPECT_EQ(buckets_of("GET", set + "/a/virtualMachines/0/runCommands/b"), "reads");
}

TEST(Allowance, ABurstGoesAtOnceAndTheRestAtTheRefillRate) {
  TestClient test(telling({}));
  EXPECT_EQ(read_often(test, "/subscriptions/one", 225), 0s);
  EXPECT_EQ(read_often(test, "/subscriptions/two", 225), 0s);
  EXPECT_NEAR(read_often(test, "/subscriptions/ONE", 250) / 1ms, 10'000, 100);
}

TEST(Allowance, RepliesCorrectTheCountBothWays) {
  TestClient roomy(telling({{"x-ms-ratelimit-remaining-subscription-reads", "249"}}));
  TestClient drained(telling({{"x-ms-ratelimit-remaining-subscription-reads", "0"}}));
  TestClient drained_by_all(telling({{"x-ms-ratelimit-remaining-subscription-global-reads", "0"}}));
  TestClient roomy_for_all(telling({{"x-ms-ratelimit-remaining-subscription-global-reads", "3749"}}));
  TestClient by_compute(telling({{"x-ms-ratelimit-remaining-resource",
                                  "Microsoft.Compute/Other;5, Microsoft.Compute/HighCostGetSubscriptionMaximum;1"}}));

  EXPECT_EQ(read_often(roomy, "/subscriptions/one", 500), 0s);
  EXPECT_GT(read_often(drained, "/subscriptions/one", 2), 1s);
  EXPECT_GT(read_often(drained_by_all, "/subscriptions/one", 2), 1s);
  EXPECT_GT(read_often(roomy_for_all, "/subscriptions/one", 251), 1s);
  EXPECT_GE(read_often(by_compute, in_group + "Microsoft.Compute/virtualMachines", 2), 1min);
}

TEST(Allowance, WhenAksThrottlesTheRestGoAtItsRefillRate) {
  TestClient test([first = true](const http::Request&) mutable {
    return std::exchange(first, false) ? http::Response{429, {{"Retry-After", "1"}}, R"({"code": "Throttled"})"}
                                       : http::Response{200};
  });
  EXPECT_GE(read_often(test, a_paced_pool, 10), 10s);
}

TEST(Allowance, RequestsOnTheirWayAreNotCountedAsLeft) {
  core::SimulatedClock clock{core::Time()};
  Allowance allowance(clock);
  const Charges charges = charges_of({.url = "https://arm.invalid/subscriptions/one"});
  std::mutex mutex;
  double left = 250;
  double least = left;
  core::Time counted;
  const auto slow_azure = [&]() -> Result<http::Response> {
    EXPECT_TRUE(clock.sleep_for(300ms, {}));
    std::unique_lock lock(mutex);
    left =
        std::min(250.0, left + (static_cast<double>((clock.now() - std::exchange(counted, clock.now())) / 1ms) / 40)) -
        1;
    least = std::min(least, left);
    const std::string told = std::to_string(static_cast<int>(left));
    lock.unlock();
    EXPECT_TRUE(clock.sleep_for(300ms, {}));
    return http::Response{200, {{"x-ms-ratelimit-remaining-subscription-reads", told}}};
  };
  core::TaskGroup tasks(clock);
  for (int task = 0; task < 100; ++task) {
    tasks.spawn([&] {
      for (int i = 0; i < 10; ++i) EXPECT_TRUE(allowance.spend(charges, {}, slow_azure));
    });
  }
  tasks.wait();

  EXPECT_GE(least, 0);
  EXPECT_LT(clock.now() - core::Time(), 35s);  // The bucket allows no less than 30.
}

}  // namespace
}  // namespace azkctl::arm
