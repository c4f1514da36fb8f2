#include "lifecycle/failed_cluster.h"

#include <nlohmann/json.hpp>

#include "lifecycle/survey.h"

namespace azkctl::lifecycle {
namespace {

Json planned_profile(const Job& job, const ResourceId& cluster, Json profile) {
  const ResourceId id = cluster.child("agentPools", core::text_at(profile, "/name"));
  const auto step = std::ranges::find(job.plan.steps, id, &engine::Step::id);
  const engine::Action action = step != job.plan.steps.end() ? step->action : engine::Action::Keep;
  if (action == engine::Action::Update)
    return core::at(*engine::diff(step->resource, {{"properties", profile}}).update, "/properties");
  const bool goes =
      action == engine::Action::Delete || action == engine::Action::Replace || job.spoken_for.contains(id);
  const bool has_failed = engine::phase_of(body_in(job.state, id)) == engine::Phase::Failed;
  if (goes && has_failed && core::text_at(profile, "/mode") == "User") {
    profile.merge_patch({{"count", 0}, {"enableAutoScaling", false}, {"minCount", nullptr}, {"maxCount", nullptr}});
  }
  return profile;
}

}  // namespace

void carry_pool_changes(Job& job, const ResourceId& cluster) {
  constexpr auto pointer = "/properties/agentPoolProfiles";
  const Json& live = body_in(job.state, cluster);
  if (engine::phase_of(live) != engine::Phase::Failed) return;

  Json profiles = Json::array();
  for (const Json& profile : core::list_at(live, pointer)) profiles.push_back(planned_profile(job, cluster, profile));
  if (profiles == core::list_at(live, pointer)) return;
  std::vector<engine::Field>& fields = std::ranges::find(job.plan.steps, cluster, &engine::Step::id)->resource.fields;
  *std::ranges::find(fields, pointer, &engine::Field::pointer) = {
      .pointer = pointer, .value = std::move(profiles), .compare = [](const Json&, const Json&) {
        return engine::Verdict{false};
      }};
}

}  // namespace azkctl::lifecycle
