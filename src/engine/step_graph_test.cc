#include "engine/step_graph.h"

#include <set>

#include <gtest/gtest.h>

namespace azkctl::engine {
namespace {

class Steps : public testing::Test {
 protected:
  static StepId id(const std::string& name) { return ResourceId(name); }

  static Step step(const std::string& name, Phase phase = Phase::Resources, const std::string& owner = "shop") {
    return {
        .resource = {.id = ResourceId(name), .label = name, .owner = owner}, .id = ResourceId(name), .phase = phase};
  }

  // Each as "FIRST<THEN".
  std::set<std::string> waits() const {
    const Order order = graph.seal().value();
    std::set<std::string> found;
    for (std::size_t i = 0; i < graph.size(); ++i) {
      for (const std::size_t then : order.dependants[i])
        found.insert(graph[i].resource.label + "<" + graph[then].resource.label);
    }
    return found;
  }

  StepGraph graph;
};

TEST_F(Steps, PhasesOrderOnlyOneClustersOwnStepsAndOnlyWhereTheySaySo) {
  for (const auto& [name, phase] : {std::pair{"old", Phase::Cleanup},
                                    {"app", Phase::Workloads},
                                    {"nodes", Phase::Ready},
                                    {"join", Phase::Setup},
                                    {"vm", Phase::Resources},
                                    {"extra", Phase::Aside}})
    graph.add(step(name, phase));
  graph.add(step("other", Phase::Lease, "hub"));
  EXPECT_EQ(waits(), (std::set<std::string>{"vm<old", "join<nodes", "nodes<app"}));

  graph.add(step("lease", Phase::Lease));
  EXPECT_EQ(std::ranges::count_if(waits(), [](const std::string& wait) { return wait.starts_with("lease<"); }), 6);
}

TEST_F(Steps, ANeedHoldsOnlyForWhatTheRunMakes) {
  Step pool = step("pool");
  pool.resource.needs = {ResourceId("cluster"), ResourceId("existing"), ResourceId("going")};
  graph.add(pool);
  graph.add(step("cluster"));
  graph.add(step("going", Phase::Cleanup, "hub"));
  EXPECT_EQ(waits(), std::set<std::string>{"cluster<pool"});
}

TEST_F(Steps, AnOrderMustNameStepsThatAreThere) {
  graph.add(step("a"));
  graph.order({id("a")}, id("b"));
  EXPECT_EQ(graph.seal().error().message, "b is to wait, but the plan lacks it");
  graph.add(step("b"), graph.planned({id("absent")}));
  EXPECT_EQ(waits(), std::set<std::string>{"a<b"});
}

TEST_F(Steps, AnOrderAgainstThePhasesIsACircle) {
  graph.add(step("old", Phase::Cleanup));
  graph.add(step("new"), {id("old")});
  EXPECT_EQ(graph.seal().error().message, "steps wait in a circle, so these could never start: old, new");
}

TEST_F(Steps, WaitsFollowTheirStepsThroughErasingAndInserting) {
  graph.add(step("a"));
  graph.add(step("b"), {id("a")});
  graph.add(step("c"), {id("a"), id("b")});
  graph.add(step("d"), {id("a")});
  graph.erase_if([](const Step& each) { return each.key() == id("b"); });
  graph.add_before(id("a"), step("e"), {id("c")}, {});
  graph.release(id("a"), [](const Step& each) { return each.key() == id("c"); });

  EXPECT_EQ(waits(), (std::set<std::string>{"a<c", "c<e"}));
  EXPECT_EQ(graph[0].resource.label, "e");
  EXPECT_EQ(graph.find(id("b")), nullptr);
}

TEST_F(Steps, AStepIsFoundByItsRealIdToo) {
  Step role = step("placeholder");
  role.id = ResourceId("real");
  graph.add(role);
  EXPECT_EQ(graph.at(id("REAL")).resource.label, "placeholder");
}

}  // namespace
}  // namespace azkctl::engine
