#include "engine/gate.h"

#include <gtest/gtest.h>

namespace azkctl::engine {
namespace {

Step step_named(const std::string& name, const std::vector<std::string>& after = {}, Effects effects = {}) {
  Step step{
      .action = Action::Delete, .resource = {.id = ResourceId(name), .label = name}, .effects = std::move(effects)};
  for (const std::string& earlier : after) step.resource.after.emplace_back(earlier);
  return step;
}

TEST(Gate, EachHarmNeedsItsOwnConsent) {
  // For no consent, `destroy`, --delete-data, and both.
  for (const auto& [harm, verdicts] : {std::pair{Harm::None, "++++"},
                                       {Harm::Scratch, "++++"},
                                       {Harm::Unseen, "++++"},
                                       {Harm::Cluster, "-+-+"},
                                       {Harm::Data, "--++"},
                                       {Harm::Foreign, "--++"},
                                       {Harm::Guard, "----"}}) {
    std::string passed;
    for (const Consent consent : {Consent{false, false}, {true, false}, {false, true}, {true, true}})
      passed += PassedPlan::from({.steps = {step_named("a", {}, {{harm}})}}, consent) ? '+' : '-';
    EXPECT_EQ(passed, verdicts) << format_as(harm);
  }
}

TEST(Gate, ARefusalNamesWhatWouldBeLostAndTheWayOut) {
  Effects effects;
  for (const char* name : {"a", "b", "c", "d", "e", "f"}) effects.push_back({Harm::Data, name, {}, "move them"});
  EXPECT_EQ(objection(effects, {}), "it would delete a, b, c, d and 2 more; move them, or pass --delete-data");
}

TEST(Gate, APassCoversOnlyWhatItsStepDeclared) {
  const Plan plan{.steps = {step_named("a", {}, {{Harm::Data, "the disk", ResourceId("/pool")}, {Harm::Scratch}}),
                            step_named("b", {}, {{Harm::Unseen}})}};
  const PassedPlan passed = PassedPlan::from(plan, {.deletes_data = true}).value();
  EXPECT_TRUE(passed.pass_for(0).permit(ResourceId("/POOL/machines/1")));
  EXPECT_FALSE(passed.pass_for(0).permit(ResourceId("/pool2")));
  EXPECT_FALSE(passed.pass_for(1).permit(ResourceId("/pool")));

  const Effects later{{Harm::Data, "another disk"}};
  EXPECT_TRUE(passed.pass_for(0).admit(plan.steps[0].effects));
  EXPECT_FALSE(passed.pass_for(0).admit(later));
  EXPECT_TRUE(passed.pass_for(1).admit(later));
  EXPECT_FALSE(PassedPlan::from({.steps = {plan.steps[1]}}, {}).value().pass_for(0).admit(later));
}

TEST(Gate, APlanThatCouldNotFinishDoesNotStart) {
  const auto fault_of = [](std::vector<Step> steps) {
    return PassedPlan::from({.steps = std::move(steps)}, {}).error_or(Error()).message;
  };
  EXPECT_EQ(fault_of({step_named("a"), step_named("b", {"a"})}), "");
  EXPECT_EQ(fault_of({step_named("a"), step_named("A")}), "the plan has two steps for A");
  EXPECT_EQ(fault_of({step_named("a", {"b"})}), "a waits for b, which the plan lacks");
  EXPECT_EQ(fault_of({step_named("a", {"b"}), step_named("b", {"a"}), step_named("c")}),
            "steps wait in a circle, so these could never start: a, b");
}

}  // namespace
}  // namespace azkctl::engine
