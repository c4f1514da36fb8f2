#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "planes/machines/steps.h"

namespace azkctl::planes {
namespace {

TEST(NodeMarks, OnlyWhatWasOursIsRemoved) {
  Json node = Json::parse(R"({
    "metadata": {"resourceVersion": "7", "labels": {"azkctl/pool": "p", "dropped": "1", "theirs": "1", "kept": "old"}},
    "spec": {"taints": [{"key": "dropped", "effect": "NoSchedule"}, {"key": "dropped", "effect": "NoExecute"}]}})");
  const config::NodePool pool{.name = "p", .labels = {{"kept", "new"}}, .taints = {{.key = "added", .value = "yes"}}};
  const Json recorded = Json::parse(R"({"labels": ["dropped", "kept"], "taints": ["dropped:NoSchedule"]})");

  const Json patch = marks_patch(node, pool, recorded);
  EXPECT_EQ(patch, Json::parse(R"({
    "metadata": {"resourceVersion": "7", "labels": {"dropped": null, "kept": "new"}},
    "spec": {"taints": [{"key": "added", "value": "yes", "effect": "NoSchedule"}, {"key": "dropped", "effect": "NoExecute"}]}})"));
  node.merge_patch(patch);
  EXPECT_EQ(marks_patch(node, pool, recorded), nullptr);
}

}  // namespace
}  // namespace azkctl::planes
