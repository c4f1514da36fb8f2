#include "ops/causes.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "config/decode.h"

namespace azkctl::ops {
namespace {

TEST(Causes, ADeletedTagNamesItsPoolUnlessTheClusterHasItToo) {
  const config::File file = config::decode(
      "metadata: {name: shop}\nspec: {location: eastus2, nodePools: [{name: web, vmSize: Standard_D4ds_v5}]}",
      "cluster.yaml");
  const Target target{file.clusters.at(0), "s"};
  const blueprint::Site site = target.site();
  Job job;
  job.state[site.id] = Json{{"tags", {{"team", "a"}}}};
  job.steps.add({.action = engine::Action::Update,
                 .resource = {.id = site.pool("web"), .owner = site.owner, .origin = "spec.nodePools[0]"},
                 .fields = {{"properties.tags.team", Json("a"), Json(), "/properties/tags/team"},
                            {"properties.tags.tier", Json("b"), Json(), "/properties/tags/tier"}}});

  name_causes(job, {&target, 1});
  EXPECT_EQ(job.steps[0].fields[0].cause.key, "tags.team");
  EXPECT_EQ(job.steps[0].fields[1].cause.key, "nodePools[web].tags.tier");
}

}  // namespace
}  // namespace azkctl::ops
