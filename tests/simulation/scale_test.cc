// Large files converge within Azure's request limits. ./dev bench has them at full size.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

class AtScale : public Simulation {
 protected:
  AtScale() {
    wire = [this](const http::Request& request, const auto& deliver) {
      Result<http::Response> response = deliver();
      if (response && response->status == 429) throttled.push_back(request.url.substr(0, request.url.find('?')));
      if (request.method == "GET" && request.url.contains("/agentPools/")) ++pool_reads;
      return response;
    };
  }

  Lines throttled;
  int pool_reads = 0;
};

std::string further_pools(int count, const std::string& keys) {
  std::string pools;
  for (int i = 0; i < count; ++i) pools += fmt::format("{{name: pool{}, vmSize: Standard_D4ds_v5, {}}}, ", i, keys);
  return pools;
}

// Unpaced, the first seconds of twenty clusters' polls would empty AKS's bucket.
TEST_F(AtScale, ManyClustersArePolledWithoutBeingThrottled) {
  const int clusters = rounds(20, 50);
  std::string file;
  for (int i = 0; i < clusters; ++i)
    file += fmt::format("---\n{{metadata: {{name: shop{}}}, spec: {{location: eastus2, nodePools: [{}]}}}}\n", i,
                        system_pool);
  converge(file);

  EXPECT_EQ(all(types::managed_cluster).size(), clusters);
  EXPECT_EQ(throttled, Lines());
}

TEST_F(AtScale, PoolsThatAreMadeWithTheirClusterAreNotReadOneByOne) {
  converge(shop({}, further_pools(rounds(5, 100), "count: 1")));
  EXPECT_EQ(pool_reads, 0);
}

TEST_F(AtScale, EveryPoolOfALargeClusterChangesWithoutBeingThrottled) {
  const int pools = rounds(20, 100);
  converge(shop({}, further_pools(pools, "count: 1")));
  EXPECT_EQ(apply(shop({}, further_pools(pools, "count: 2"))).error(), "");

  EXPECT_EQ(writes.size(), pools);
  EXPECT_EQ(throttled, Lines());
}

TEST_F(AtScale, APoolThatAzureMakesOtherwiseThanAskedIsMended) {
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.method != "PUT" || !request.url.contains("/managedClusters/shop?")) return deliver();
    http::Request altered = request;
    Json body = Json::parse(request.body);
    body["properties"]["agentPoolProfiles"][0]["count"] = 1;
    altered.body = body.dump();
    return cloud.send(altered, {});
  };
  converge(shop());
  EXPECT_EQ(get(shop_pool("system"), "/properties/count"), 2);
}

TEST_F(AtScale, HundredsOfSingleMachinesComeAndGoWithoutBeingThrottled) {
  if (rounds(0, 1) == 0) GTEST_SKIP() << "takes a minute: run ./dev soak";
  const std::string file = shop("controlPlane: {kubeadm: {count: 1, vmSize: Standard_D4ds_v5}}",
                                further_pools(3, "compute: AvailabilitySet, count: 200"));
  converge(file);
  EXPECT_EQ(all(types::vm).size(), 601);
  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_EQ(throttled, Lines());
}

}  // namespace
}  // namespace azkctl::simulation
