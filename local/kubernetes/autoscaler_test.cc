#include "local/kubernetes/autoscaler.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "local/kubernetes/node_model.h"

namespace azkctl::local::kubernetes {
namespace {

using namespace std::chrono_literals;

class AksAutoscaler : public testing::Test {
 protected:
  void add_waiting(int pods, std::string_view spec = "{}") {
    Json pod = Json::parse(R"({"metadata": {"ownerReferences": [{"kind": "ReplicaSet", "uid": "1"}]},
      "spec": {"containers": [{"resources": {"requests": {"cpu": "900m"}}}]},
      "status": {"conditions": [{"type": "PodScheduled", "reason": "Unschedulable"}]}})");
    pod["spec"].update(Json::parse(spec));
    scan.pods.insert(scan.pods.end(), pods, pod);
  }

  // Returns its name.
  std::string add_ready_node() {
    Json node = model_node(cluster(), pool, static_cast<int>(scan.nodes.size()));
    node["status"]["conditions"] = Json::parse(R"([{"type": "Ready", "status": "True"}])");
    scan.nodes.emplace_back(node);
    pool["count"] = scan.nodes.size();
    return node["metadata"]["name"];
  }

  // The pool's count after the next scan.
  std::int64_t count_after(core::Duration time) {
    scan.time += time;
    scan.cluster = cluster();
    if (const std::optional<Resize> resize = autoscaler.decide(scan)) pool["count"] = resize->count;
    return pool["count"];
  }

  Json cluster() const {
    return {{"location", "eastus2"}, {"properties", {{"agentPoolProfiles", Json::array({pool})}}}};
  }

  Json pool = Json::parse(R"({"name": "work", "vmSize": "Standard_D2s_v3", "osType": "Linux", "maxPods": 30, "count": 0,
    "enableAutoScaling": true, "minCount": 0, "maxCount": 5, "provisioningState": "Succeeded"})");
  Scan scan;
  Autoscaler autoscaler;
};

TEST_F(AksAutoscaler, GrowsFromZeroAndThenWaitsForTheNodes) {
  add_waiting(3);
  EXPECT_EQ(count_after(3s), 2);
  EXPECT_EQ(count_after(5min), 2);
}

TEST_F(AksAutoscaler, LeavesRoomForDaemonSetsAndStopsAtTheMaximum) {
  scan.daemon_sets.emplace_back(Json::parse(
      R"({"spec": {"template": {"spec": {"containers": [{"resources": {"requests": {"cpu": "200m"}}}]}}}})"));
  add_waiting(6);
  EXPECT_EQ(count_after(3s), 5);
}

TEST_F(AksAutoscaler, GivesEachOfPodsThatShunEachOtherANode) {
  add_waiting(3, R"({"containers": [{"ports": [{"hostPort": 80}]}]})");
  EXPECT_EQ(count_after(3s), 3);
}

TEST_F(AksAutoscaler, AddsNothingThatWouldNotHelp) {
  add_waiting(1, R"({"nodeSelector": {"agentpool": "other"}})");
  add_waiting(1, R"({"initContainers": [{"resources": {"requests": {"cpu": "2"}}}]})");
  add_waiting(1, R"({"priority": -11})");
  EXPECT_EQ(count_after(3s), 0);
}

TEST_F(AksAutoscaler, AddsNoNodeLikeOneThatTheSchedulerLeftEmpty) {
  add_waiting(1);
  const std::string node = add_ready_node();
  EXPECT_EQ(count_after(3s), 1);
  EXPECT_EQ(count_after(1min), 1);
  scan.pods.emplace_back(Json{{"spec", {{"nodeName", node}}}});
  EXPECT_EQ(count_after(3s), 2);
}

TEST_F(AksAutoscaler, GrowsUntilItIsTheTurnOfTheWantedZone) {
  pool["availabilityZones"] = {"1", "2", "3"};
  add_waiting(1, R"({"nodeSelector": {"topology.kubernetes.io/zone": "eastus2-2"}})");
  EXPECT_EQ(count_after(3s), 2);
}

TEST_F(AksAutoscaler, TakesANodeAwayAfterTenEmptyMinutes) {
  scan.pods.emplace_back(Json{{"spec", {{"nodeName", add_ready_node()}}}});
  add_ready_node();
  EXPECT_EQ(count_after(3s), 2);
  EXPECT_EQ(count_after(9min), 2);
  EXPECT_EQ(count_after(1min), 1);
  EXPECT_EQ(count_after(1h), 1);
}

}  // namespace
}  // namespace azkctl::local::kubernetes
