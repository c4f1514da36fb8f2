#include "local/addons/node_template.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "local/kubernetes/packing.h"

namespace azkctl::local::addons {
namespace {

using kubernetes::nodes_needed;

// Of two processors each.
std::int64_t nodes_for(std::size_t count, const std::string& cpu, std::string_view patch = "{}") {
  const Json node = template_node(Json::parse(R"({"location": "eastus", "sku": {"name": "Standard_D2s_v3"}, "tags": {
    "k8s.io_cluster-autoscaler_node-template_label_example.com_work~2kind": "batch",
    "k8s.io_cluster-autoscaler_node-template_taint_example.com_only": "batch:NoSchedule"}})"));
  Json spec = Json::parse(R"({"nodeSelector": {"example.com/work_kind": "batch"},
                              "tolerations": [{"key": "example.com/only", "value": "batch"}]})");
  spec["containers"][0]["resources"]["requests"]["cpu"] = cpu;
  spec.merge_patch(Json::parse(patch));
  return nodes_needed(node, std::vector<core::Document>(count, Json{{"spec", spec}}));
}

TEST(NodeTemplates, PodsArePackedOntoAsFewNodesAsHoldThem) {
  EXPECT_EQ(nodes_for(5, "900m"), 3);
  EXPECT_EQ(nodes_for(1, "3"), 0);
}

TEST(NodeTemplates, APodMustAgreeWithTheLabelsAndTaintsInTheTags) {
  EXPECT_EQ(nodes_for(1, "1", R"({"tolerations": []})"), 0);
  EXPECT_EQ(nodes_for(1, "1", R"({"nodeSelector": {"disk": "ssd"}})"), 0);
  EXPECT_EQ(nodes_for(1, "1", R"({"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
    "nodeSelectorTerms": [{"matchExpressions": [{"key": "kubernetes.io/os", "operator": "NotIn", "values": ["linux"]}]}]}}}})"),
            0);
}

}  // namespace
}  // namespace azkctl::local::addons
