#include "incluster/steps.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/pki/digest.h"

namespace azkctl::incluster {

// A label's value has room for 63 characters, and none for a slash.
std::string owner_label_value(const blueprint::Site& site) { return "v1-" + pki::short_hash(site.owner, 8); }

std::string owner_label_of(const Json& object) {
  return core::text_at(object, core::child_pointer("/metadata/labels", marks::owner_label));
}

engine::Step in_cluster_step(const blueprint::Site& site, const std::string& kind, const std::string& namespace_name,
                             const std::string& name, PlannedAction planned) {
  const StepId id(site.id.child("kubernetes", kind), namespace_name.empty() ? "-" : namespace_name, name);
  const std::string label =
      fmt::format("{} {}{}{}", kind.substr(0, kind.find('.')), namespace_name, namespace_name.empty() ? "" : "/", name);
  engine::Step step = task_step(site, id, Phase::Workloads, core::printable(label), std::move(planned));
  step.resource.exclusion = site.id.text() + "/kubernetes";
  return step;
}

engine::Step object_step(const blueprint::Site& site, const kube::ObjectName& name, PlannedAction planned) {
  const std::string kind = name.group().empty() ? name.kind : fmt::format("{}.{}", name.kind, name.group());
  return in_cluster_step(site, kind, name.namespace_name, name.name, std::move(planned));
}

StepIds in_cluster_steps(const Job& job, const blueprint::Site& site) {
  StepIds ids;
  for (const engine::Step& step : job.steps) {
    if (step.phase == Phase::Workloads && step.resource.owner == site.owner && step.action != engine::Action::Delete)
      ids.push_back(step.key());
  }
  return ids;
}

}  // namespace azkctl::incluster
