// A secret reaches Azure, also after it has changed, and no tag keeps anything of it.

#include <fmt/format.h>

#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string thing = shop_group + "/providers/Microsoft.Unheard/ofThings/thing";

std::string with_thing(const std::string& properties) {
  return shop(
      "resources: [{name: thing, type: Microsoft.Unheard/ofThings, apiVersion: 2024-03-01, body: {properties: {" +
      properties + "}}}]");
}

class Rotation : public Simulation {
 protected:
  bool was_sent(std::string_view text) {
    return std::ranges::any_of(writes, [&](const http::Request& each) { return each.body.contains(text); });
  }

  Json all_tags() {
    Json tags;
    for (const core::Document& resource : all())
      tags.push_back({core::at(*resource, "/tags"), core::at(*resource, "/properties/tags")});
    return tags;
  }
};

TEST_F(Rotation, OneThatAzureShowsIsComparedExactly) {
  for (const char* place :
       {"word: '${KEY}'", "list: [{name: a, word: b}, {name: c, word: '${KEY}'}]", "words: ['${KEY}']"}) {
    variables["KEY"] = "First";
    converge(with_thing(place));
    const Json tags = all_tags();

    variables["KEY"] = "Second";
    const Attempt rotated = converge(with_thing(place));
    EXPECT_TRUE(was_sent("Second")) << place;
    const engine::FieldChange& change = rotated.step("ofThings thing").fields.at(0);
    EXPECT_EQ(*change.from, *change.to);
    EXPECT_TRUE(change.to->dump().contains("(secret)"));

    variables["KEY"] = "SECOND";
    converge(with_thing(place));
    EXPECT_TRUE(was_sent("SECOND")) << place;
    EXPECT_EQ(all_tags(), tags);
  }
}

TEST(Rotations, OneThatAzureHidesIsSentEachTimeAndIsNoDrift) {
  const std::string pool = "vmSize: Standard_D4ds_v5, count: 1";
  for (const std::string& file :
       {with_thing("adminPassword: '${KEY}'"), with_thing("users: [{name: a, password: '${KEY}'}]"),
        shop("controlPlane: {aks: {arm: {properties: {windowsProfile: {adminPassword: '${KEY}'}}}}}"),
        kubeadm_file(pool + ", arm: {properties: {virtualMachineProfile: {osProfile: {adminPassword: '${KEY}'}}}}")}) {
    SCOPED_TRACE(file);
    World world(Reach::Kubernetes);
    world.variables["KEY"] = "First-Horse-1234";
    ASSERT_EQ(world.apply(file).error(), "");
    world.variables["KEY"] = "Second-Horse-1234";
    const Attempt again = world.apply(file);
    EXPECT_EQ(again.error(), "");
    ASSERT_EQ(again.changes().size(), 1);
    EXPECT_TRUE(again.changes()[0].starts_with("unknown "));
    EXPECT_FALSE(again.plan.has_drift());
    ASSERT_EQ(world.writes.size(), 1);
    EXPECT_TRUE(world.writes[0].body.contains("Second-Horse"));
  }
}

TEST_F(Rotation, AHiddenOneHidesNoOtherChangeAndDoesNotKeepAStoppedClusterFromAPlan) {
  variables["KEY"] = "First-Horse-1234";
  ASSERT_EQ(apply(with_thing("users: [{name: a, password: '${KEY}'}]")).error(), "");
  EXPECT_TRUE(plan(with_thing("users: [{name: b, password: '${KEY}'}]")).plan.has_drift());
  ASSERT_EQ(apply(with_thing("size: 1, users: [{name: a, password: '${KEY}'}]")).error(), "");
  const Attempt beside = plan(with_thing("size: 2, users: [{name: a, password: '${KEY}'}]"));
  EXPECT_TRUE(beside.plan.has_drift());
  EXPECT_EQ(beside.step("ofThings thing").reason,
            "it differs from the file; Azure does not show properties.users, so the value is sent again");

  const std::string file =
      shop("controlPlane: {aks: {arm: {properties: {windowsProfile: {adminPassword: '${KEY}'}}}}}");
  ASSERT_EQ(apply(file).error(), "");
  ASSERT_EQ(stop_cluster(file).error(), "");
  EXPECT_TRUE(converge(file).says("cluster shop gets its secrets again once the cluster runs"));
}

TEST_F(Rotation, ATagThatWasAVariablesIsNotShownAsItGoes) {
  variables["KEY"] = "First-Horse";
  converge(shop_with_work("arm: {properties: {tags: {key: '${KEY}'}}}"));
  const Attempt dropped = plan(shop_with_work(""));
  ASSERT_EQ(dropped.changes().size(), 1);
  EXPECT_EQ(*dropped.step("pool work").fields.at(0).from, "(secret)");
}

TEST_F(Rotation, HashesOfTheLastReleaseGoAlsoFromWhatTheFileHasDropped) {
  const std::string patched = "arm: {properties: {scaleDownMode: Deallocate}}";
  const std::string entry = "resources: [{name: thing, type: Microsoft.Unheard/ofThings, apiVersion: 2024-03-01}]";
  for (const std::string& later : {shop_with_work(patched, entry), shop()}) {
    converge(shop_with_work(patched, entry));
    edit(shop_claims, "{tags: {azkctl-record: 'r:Microsoft.Unheard/ofThings/thing@2024-03-01@100@t@0badc0de'}}");
    edit(shop_pool("work"), "{properties: {tags: {azkctl-record: 'a:/properties/scaleDownMode@0badc0de'}}}");
    const Attempt done = converge(later);
    EXPECT_FALSE(all_tags().dump().contains("0badc0de")) << all_tags();
    for (const engine::Step& step : done.plan.steps) {
      for (const engine::FieldChange& change : step.fields) EXPECT_FALSE(change.from->dump().contains("0badc0de"));
    }
  }
  EXPECT_TRUE(destroy(shop(), true).says("ofThings thing"));
  EXPECT_TRUE(get(thing).is_null());
}

}  // namespace
}  // namespace azkctl::simulation
