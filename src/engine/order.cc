#include "engine/order.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace azkctl::engine {
namespace {

Result<> check_ids(const Plan& plan) {
  std::set<ResourceId> ids;
  for (const Step& step : plan.steps) {
    if (!ids.insert(step.resource.id).second)
      return fail(fmt::format("the plan has two steps for {}", step.resource.id), core::report_the_bug);
  }
  for (const Step& step : plan.steps) {
    for (const ResourceId& id : step.resource.after) {
      if (!ids.contains(id))
        return fail(fmt::format("{} waits for {}, which the plan lacks", step.resource.label, id),
                    core::report_the_bug);
    }
  }
  return {};
}

}  // namespace

Order order_of(const Plan& plan) {
  const std::size_t count = plan.steps.size();
  Order order{std::vector<int>(count), std::vector<std::vector<std::size_t>>(count)};
  std::map<ResourceId, std::size_t> index_of;
  for (std::size_t i = 0; i < count; ++i) index_of[plan.steps[i].resource.id] = i;
  for (std::size_t i = 0; i < count; ++i) {
    for (const ResourceId& id : plan.steps[i].resource.after) {
      const auto dependency = index_of.find(id);
      if (dependency == index_of.end() || dependency->second == i) continue;
      order.dependants[dependency->second].push_back(i);
      ++order.unmet[i];
    }
  }
  return order;
}

Result<> check_order(const Plan& plan) {
  TRY(check_ids(plan));
  Order order = order_of(plan);
  std::vector<std::size_t> reached;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    if (order.unmet[i] == 0) reached.push_back(i);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const std::size_t dependant : order.dependants[reached[next]]) {
      if (--order.unmet[dependant] == 0) reached.push_back(dependant);
    }
  }
  std::vector<std::string> stuck;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    if (order.unmet[i] > 0) stuck.push_back(plan.steps[i].resource.label);
  }
  if (stuck.empty()) return {};
  return fail("steps wait in a circle, so these could never start: " + core::join(stuck, ", "), core::report_the_bug);
}

}  // namespace azkctl::engine
