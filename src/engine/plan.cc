#include "engine/plan.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/ownership.h"
#include "engine/receipt.h"

namespace azkctl::engine {
namespace {

void plan_existing(Step& step, const Resource& resource, const Json& live, Remarks& notes) {
  Diff difference = diff(resource, live);
  if (!difference.respelled.empty()) {
    notes.add(fmt::format("{}: Azure returns a different value for {} than was sent; azkctl leaves that value as it is",
                          resource.label, core::join(difference.respelled, ", ")));
  }
  step.fields = std::move(difference.fields);
  step.resource.needs.append_range(difference.needs);
  if (!difference.refusals.empty()) {
    refuse(step, core::join(difference.refusals, "; "));
    return;
  }
  if (difference.node_impact != NodeImpact::None) {
    const bool rolls = difference.node_impact == NodeImpact::Roll;
    step.action = rolls ? Action::Roll : Action::Replace;
    step.reason = fmt::format("a change of {} needs {}", core::join(difference.causes, " and "),
                              rolls ? "new nodes" : "a new pool");
    return;
  }
  const Status status = status_of(live);
  if (status == Status::Failed) difference.remarks.emplace_back("its last operation failed, so it is sent again");
  if (status == Status::Running && state_of(live) != resource.noted.resting_state)
    difference.remarks.push_back(fmt::format("it is {}, and azkctl waits for that to end", state_of(live)));
  const bool differs = !step.fields.empty() || !difference.remarks.empty();
  if (!differs && difference.resent.empty()) return;
  if (differs && difference.remarks.empty()) difference.remarks.emplace_back("it differs from the file");
  if (!difference.resent.empty()) {
    difference.remarks.push_back(
        fmt::format("Azure does not show {}, so the value is sent again", core::join(difference.resent, ", ")));
  }
  step.action = differs ? Action::Update : Action::Unknown;
  step.only_resends = !differs;
  step.reason = core::join(difference.remarks, "; ");
}

Step plan_step(const Resource& declared, const State& state, Remarks& notes) {
  const std::optional<Resource> resolved = resolve(declared, state);
  const Resource& resource = resolved ? *resolved : declared;
  Step step{.resource = declared, .id = resource.id};
  for (const Reference& reference : declared.references) step.resource.needs.push_back(reference.target);

  const auto live = resolved || declared.name_seed.empty() ? state.find(resource.id) : state.end();
  if (live == state.end() && resource.ownership == Ownership::Borrowed) {
    refuse(step, "the file lists this resource as existing, but it is not found in Azure");
  } else if (live == state.end()) {
    step.action = Action::Create;
    step.reason = "it does not exist";
    step.fields = initial_fields(resource);
  } else if (std::string refusal = ownership_conflict(resource, *live->second, state); refusal.empty()) {
    plan_existing(step, resource, *live->second, notes);
    const std::string creation_stamp = creation_stamp_of(resource, *live->second);
    if (step.action == Action::Keep && !creation_stamp.empty() && creation_stamp != resource.noted.creation_stamp) {
      step.action = Action::Update;
      step.reason = "azkctl records its creation time or unique id, to tell it from a later resource of the same name";
    }
  } else if (resource.ownership == Ownership::Owned) {
    refuse(step, std::move(refusal));
  }
  return step;
}

}  // namespace

void Remarks::add_once(std::string text) {
  if (!std::ranges::contains(remarks_, Remark{text, owner_})) add(std::move(text));
}

void Remarks::add_all(std::span<const std::string> texts) {
  for (const std::string& text : texts) add(text);
}

std::vector<std::string> Remarks::texts() const {
  return {std::from_range, remarks_ | std::views::transform(&Remark::text)};
}

bool Plan::has(Action action) const { return std::ranges::contains(steps, action, &Step::action); }
bool Plan::has_changes() const { return std::ranges::any_of(steps, &Step::is_change); }
bool Plan::has_drift() const {
  return std::ranges::any_of(steps, [](const Step& step) {
    return step.is_known_change() || (step.action == Action::Unknown && !step.only_resends);
  });
}

void add_steps(Plan& plan, const Graph& graph, const State& state) {
  const State remaining = surviving(state);
  for (const Resource& resource : graph) {
    const ClusterScope scope(plan, resource.owner);
    plan.steps.add(plan_step(resource, remaining, plan.notes));
  }
}

Plan make_plan(const Graph& graph, const State& state) {
  Plan plan;
  add_steps(plan, graph, state);
  return plan;
}

std::string ownership_conflict(const Resource& resource, const Json& live, const State& state) {
  if (resource.ownership == Ownership::Borrowed)
    return "the file lists this resource as existing, so azkctl does not change it";
  const Owner owner = owner_of(resource, live, state);
  if (owner.identity.empty()) return "a resource of this name exists that azkctl did not create; choose another name";
  if (owner.identity != resource.owner)
    return fmt::format("it belongs to the cluster {}; choose another name", owner.identity);
  return owner.later_format ? "a later release of azkctl has written this resource; use that release" : "";
}

State surviving(const State& state) {
  State remaining = state;
  for (const auto& [id, body] : state) {
    if (status_of(*body) != Status::Deleting) continue;
    std::erase_if(remaining, [&](const auto& entry) { return entry.first.lies_within(id); });
  }
  return remaining;
}

}  // namespace azkctl::engine
