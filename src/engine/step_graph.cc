#include "engine/step_graph.h"

#include <set>

#include <fmt/format.h>

namespace azkctl::engine {
namespace {

std::vector<Phase> phases_before(Phase phase) {
  switch (phase) {
    case Phase::Lease: return {};
    case Phase::Ready: return {Phase::Lease, Phase::Setup};
    case Phase::Workloads: return {Phase::Lease, Phase::Ready};
    case Phase::Cleanup: return {Phase::Lease, Phase::Resources};
    default: return {Phase::Lease};
  }
}

void link(Order& order, std::size_t first, std::size_t then) {
  if (first == then) return;
  order.dependants[first].push_back(then);
  ++order.unmet[then];
}

void link_phases(const StepGraph& steps, Order& order) {
  std::map<std::pair<std::string_view, Phase>, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < steps.size(); ++i) members[{steps[i].resource.owner, steps[i].phase}].push_back(i);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const Phase earlier : phases_before(steps[i].phase)) {
      for (const std::size_t first : members[{steps[i].resource.owner, earlier}]) link(order, first, i);
    }
  }
}

// The labels of those that could never start.
std::vector<std::string> stuck_steps(const StepGraph& steps, Order order) {
  std::vector<std::size_t> reached;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (order.unmet[i] == 0) reached.push_back(i);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const std::size_t dependant : order.dependants[reached[next]]) {
      if (--order.unmet[dependant] == 0) reached.push_back(dependant);
    }
  }
  std::vector<std::string> stuck;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (order.unmet[i] > 0) stuck.push_back(steps[i].resource.label);
  }
  return stuck;
}

}  // namespace

Step& StepGraph::add(Step step, const StepIds& after, Task task) {
  if (task) step.task = std::move(task);
  for (const ResourceId& need : step.resource.needs) waits_[step.key()].push_back({need, true});
  order(after, step.key());
  steps_.push_back(std::move(step));
  note_place(size() - 1);
  return steps_.back();
}

Step& StepGraph::add_before(const StepId& later, Step step, const StepIds& after, Task task) {
  const auto place = static_cast<std::ptrdiff_t>(place_of(later));
  add(std::move(step), after, std::move(task));
  std::rotate(begin() + place, end() - 1, end());
  note_places();
  return steps_[place];
}

void StepGraph::order(const StepIds& first, const StepId& then) {
  for (const StepId& each : first) waits_[then].push_back({each});
}

void StepGraph::release(const StepId& first, const std::function<bool(const Step&)>& held) {
  for (const Step& step : steps_) {
    if (!held(step)) std::erase_if(waits_[step.key()], [&](const Wait& wait) { return wait.first == first; });
  }
}

void StepGraph::erase_if(const std::function<bool(const Step&)>& goes) {
  std::set<StepId> gone;
  std::erase_if(steps_, [&](const Step& step) { return goes(step) && gone.insert(step.key()).second; });
  std::erase_if(waits_, [&](const auto& entry) { return gone.contains(entry.first); });
  for (auto& [then, waits] : waits_) std::erase_if(waits, [&](const Wait& wait) { return gone.contains(wait.first); });
  note_places();
}

const Step* StepGraph::find(const StepId& id) const {
  const std::size_t place = place_of(id);
  return place < size() ? &steps_[place] : nullptr;
}

StepIds StepGraph::planned(StepIds candidates) const {
  std::erase_if(candidates, [&](const StepId& id) { return find(id) == nullptr; });
  return candidates;
}

Result<Order> StepGraph::seal() const {
  for (std::size_t i = 0; i < size(); ++i) {
    if (place_of(steps_[i].key()) != i)
      return fail(fmt::format("the plan has two steps for {}", steps_[i].resource.id), core::report_the_bug);
  }
  Order order = TRY(resolve_waits());
  link_phases(*this, order);
  const std::vector<std::string> stuck = stuck_steps(*this, order);
  if (stuck.empty()) return order;
  return fail("steps wait in a circle, so these could never start: " + core::join(stuck, ", "), core::report_the_bug);
}

// What a resource needs may exist without a step, and its deletion is nothing to wait for.
Result<Order> StepGraph::resolve_waits() const {
  Order order{std::vector<int>(size()), std::vector<std::vector<std::size_t>>(size())};
  for (const auto& [id, waits] : waits_) {
    const std::size_t then = place_of(id);
    if (then == size())
      return fail(fmt::format("{} is to wait, but the plan lacks it", id.path()), core::report_the_bug);
    for (const Wait& wait : waits) {
      const std::size_t first = place_of(wait.first);
      if (wait.is_a_need && (first == size() || steps_[first].phase == Phase::Cleanup)) continue;
      if (first == size())
        return fail(
            fmt::format("{} waits for {}, which the plan lacks", steps_[then].resource.label, wait.first.path()),
            core::report_the_bug);
      link(order, first, then);
    }
  }
  return order;
}

std::size_t StepGraph::place_of(const StepId& id) const {
  if (const auto found = declared_.find(id); found != declared_.end()) return found->second;
  const auto found = real_.find(id);
  return found != real_.end() ? found->second : size();
}

void StepGraph::note_place(std::size_t place) {
  const Step& step = steps_[place];
  declared_.emplace(step.key(), place);
  if (step.id != step.resource.id) real_.emplace(step.id, place);
}

void StepGraph::note_places() {
  declared_.clear();
  real_.clear();
  for (std::size_t i = 0; i < size(); ++i) note_place(i);
}

}  // namespace azkctl::engine
