#include "local/kubernetes/node_model.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/core/quantity.h"

namespace azkctl::local::kubernetes {
namespace {

Json node_with(std::string_view pool_fields, int index = 0) {
  Json pool = Json::parse(R"({"name": "work", "vmSize": "Standard_D2s_v3", "osType": "Linux", "mode": "User",
    "maxPods": 250, "osDiskType": "Managed", "osDiskSizeGB": 128, "currentOrchestratorVersion": "1.33.5"})");
  pool.update(Json::parse(pool_fields));
  const Json cluster = {{"location", "eastus2"}, {"properties", {{"nodeResourceGroup", "MC_(g)_c_eastus2"}}}};
  return model_node(cluster, pool, index);
}

std::int64_t memory_kib(const Json& node, const std::string& room) {
  return core::parse_quantity(core::text_at(node, "/status/" + room + "/memory"))->whole() / 1024;
}

// The figures are those of real nodes of AKS 1.30.
TEST(NodeModel, ReservesWhatAksReserves) {
  const Json small = node_with("{}");
  EXPECT_EQ(core::text_at(small, "/status/allocatable/cpu"), "1900m");
  EXPECT_EQ(memory_kib(small, "capacity") - memory_kib(small, "allocatable"), 8'130'044 - 5'930'492);
  EXPECT_NEAR(memory_kib(small, "capacity"), 8'130'044, 20'000);

  const Json large = node_with(R"({"vmSize": "Standard_D8s_v3", "maxPods": 110})");
  EXPECT_EQ(core::text_at(large, "/status/allocatable/cpu"), "7820m");
  EXPECT_EQ(memory_kib(large, "capacity") - memory_kib(large, "allocatable"), 32'859'916 - 30'453'516);
}

TEST(NodeModel, NamesCountInBase36) {
  EXPECT_TRUE(core::text_at(node_with("{}", 37), "/metadata/name").ends_with("-vmss000011"));
  EXPECT_EQ(core::text_at(node_with(R"({"osType": "Windows"})", 10), "/metadata/name"), "akswork00000a");
}

TEST(NodeModel, ZonesTakeTurnsAndAreZeroWhereThereAreNone) {
  const Json zonal = node_with(R"({"availabilityZones": ["1", "3"]})", 3)["metadata"]["labels"];
  EXPECT_EQ(zonal["topology.kubernetes.io/zone"], "eastus2-3");
  const Json regional = node_with("{}")["metadata"]["labels"];
  EXPECT_EQ(regional["topology.kubernetes.io/zone"], "0");
  EXPECT_EQ(regional[disk_zone_label], "");
  EXPECT_EQ(regional["kubernetes.azure.com/cluster"], "MC_g_c_eastus2");
}

TEST(NodeModel, TaintsMayLackAValue) {
  EXPECT_EQ(
      node_with(R"({"nodeTaints": ["a=b:NoSchedule", "c:NoExecute"]})")["spec"]["taints"],
      Json::parse(R"([{"key": "a", "value": "b", "effect": "NoSchedule"}, {"key": "c", "effect": "NoExecute"}])"));
}

}  // namespace
}  // namespace azkctl::local::kubernetes
