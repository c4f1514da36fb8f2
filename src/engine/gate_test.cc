#include "engine/gate.h"

#include <gtest/gtest.h>

namespace azkctl::engine {
namespace {

struct Named {
  std::string name;
  std::vector<std::string> after;
  Effects effects;
};

Plan plan_of(const std::vector<Named>& steps) {
  Plan plan;
  for (const auto& [name, after, effects] : steps) {
    plan.steps.add({.action = Action::Delete, .resource = {.id = ResourceId(name), .label = name}, .effects = effects});
    for (const std::string& earlier : after) plan.steps.order({ResourceId(earlier)}, ResourceId(name));
  }
  return plan;
}

TEST(Gate, EachHarmNeedsItsOwnConsent) {
  // For no consent, `destroy`, --delete-data, both, and --allow-outage.
  for (const auto& [harm, verdicts] : {std::pair{Harm::None, "+++++"},
                                       {Harm::Scratch, "+++++"},
                                       {Harm::Unseen, "+++++"},
                                       {Harm::Cluster, "-+-+-"},
                                       {Harm::Data, "--++-"},
                                       {Harm::Foreign, "--++-"},
                                       {Harm::Guard, "-----"},
                                       {Harm::Outage, "----+"}}) {
    std::string passed;
    for (const Consent consent : {Consent{}, {true, false}, {false, true}, {true, true}, {false, false, true}})
      passed += PassedPlan::from(plan_of({{"a", {}, {{harm}}}}), consent) ? '+' : '-';
    EXPECT_EQ(passed, verdicts) << format_as(harm);
  }
}

TEST(Gate, ARefusalNamesWhatWouldBeLostAndTheRemedy) {
  Effects effects;
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) effects.push_back({Harm::Data, name, {}, "move them"});
  EXPECT_EQ(objection(effects, {}), "this step would delete a, b, c, d and 2 more; move them, or pass --delete-data");
}

TEST(Gate, APassCoversOnlyWhatItsStepDeclared) {
  const Plan plan = plan_of({Named{"a", {}, {{Harm::Data, "the disk", ResourceId("/pool")}, {Harm::Scratch}}},
                             Named{"b", {}, {{Harm::Unseen}}}});
  const PassedPlan passed = PassedPlan::from(plan, {.deletes_data = true}).value();
  EXPECT_TRUE(passed.pass_for(0).permit(ResourceId("/POOL/machines/1")));
  EXPECT_FALSE(passed.pass_for(0).permit(ResourceId("/pool2")));
  EXPECT_FALSE(passed.pass_for(1).permit(ResourceId("/pool")));

  const Effects later{{Harm::Data, "another disk"}};
  EXPECT_TRUE(passed.pass_for(0).admit(plan.steps[0].effects));
  EXPECT_FALSE(passed.pass_for(0).admit(later));
  EXPECT_TRUE(passed.pass_for(1).admit(later));
  EXPECT_FALSE(PassedPlan::from(plan_of({{"b", {}, {{Harm::Unseen}}}}), {}).value().pass_for(0).admit(later));
}

TEST(Gate, APlanThatCouldNotFinishDoesNotStart) {
  const auto fault_of = [](const std::vector<Named>& steps) {
    return PassedPlan::from(plan_of(steps), {}).error_or(Error()).message;
  };
  EXPECT_EQ(fault_of({Named{"a"}, Named{"b", {"a"}}}), "");
  EXPECT_EQ(fault_of({Named{"a"}, Named{"A"}}), "the plan has two steps for A");
  EXPECT_EQ(fault_of({Named{"a", {"b"}}}), "a waits for b, which the plan lacks");
  EXPECT_EQ(fault_of({Named{"a", {"b"}}, Named{"b", {"a"}}, Named{"c"}}),
            "steps wait in a circle, so these could never start: a, b");
}

}  // namespace
}  // namespace azkctl::engine
