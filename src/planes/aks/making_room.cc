// AKS takes a version in a request of its own, and the cluster's step comes before those of its pools. So whatever
// helps the pods through the drains is written to the pools first.

#include <nlohmann/json.hpp>

#include "planes/aks/plane.h"

namespace azkctl::planes {
namespace {

constexpr std::string_view taints_pointer = "/properties/nodeTaints";

bool is_higher_count(const engine::Step& step, std::string_view pointer, const Json& live, const Json& planned) {
  return (pointer == "/properties/count" || pointer == "/properties/minCount" || pointer == "/properties/maxCount") &&
         step.change_at("/properties/enableAutoScaling") == nullptr && live.is_number() && planned > live;
}

// More nodes, new labels, fewer taints, and how to upgrade.
Json helpful_part(const engine::Step& step, const Json& live_pool, const Json& planned_pool) {
  Json patch = Json::object();
  for (const engine::FieldChange& change : step.fields) {
    const std::string& pointer = change.pointer;
    const Json& live = core::at(live_pool, pointer);
    const Json& planned = core::at(planned_pool, pointer);
    if (pointer.starts_with("/properties/upgradeSettings") || is_higher_count(step, pointer, live, planned) ||
        (pointer.starts_with("/properties/nodeLabels") && !planned.empty())) {
      core::put(patch, pointer, planned);
    } else if (pointer == taints_pointer && !live.empty()) {
      Json kept = live;
      std::erase_if(kept.get_ref<Json::array_t&>(),
                    [&](const Json& taint) { return !std::ranges::contains(planned, taint); });
      core::put(patch, pointer, std::move(kept));
    }
  }
  return patch;
}

bool upgrades_or_reimages(Job& job, const blueprint::Site& site) {
  const engine::Step& cluster = job.steps.at(site.id);
  const auto is_upgraded = [&](const config::NodePool& pool) {
    const engine::Step& step = job.steps.at(site.pool(pool.name));
    return step.action == engine::Action::Roll && step.change_at("/properties/orchestratorVersion") != nullptr;
  };
  return std::ranges::any_of(site.cluster.node_pools, is_upgraded) ||
         (cluster.action == engine::Action::Update && (cluster.change_at("/properties/kubernetesVersion") != nullptr ||
                                                       std::ranges::any_of(cluster.fields, reimages_nodes)));
}

std::optional<StepId> make_room_in(Job& job, const blueprint::Site& site, const ResourceId& pool) {
  const engine::Step& own = job.steps.at(pool);
  // Any write to a failed pool tries again what made it fail.
  if ((own.action != engine::Action::Update && own.action != engine::Action::Roll) || has_failed(job, pool)) return {};
  const Json& live = body_in(job.state, pool);
  const Json patch = helpful_part(own, live, *planned_body(job, pool));
  Json after = live;
  after.merge_patch(patch);
  PlannedAction planned{engine::Action::Update, "this comes before any node is drained"};
  for (const engine::Field& field : own.resource.fields) {
    const Json& before = core::at(live, field.pointer);
    if (own.change_at(field.pointer) == nullptr || core::at(after, field.pointer) == before) continue;
    engine::Field written = field;
    written.value = core::at(after, field.pointer);
    planned.fields.push_back(engine::change_of(own.resource, written, before));
  }
  if (planned.fields.empty()) return {};

  StepId id(pool, "upgrade", "room");
  job.steps.add_before(site.id, task_step(site, id, Phase::Setup, own.resource.label, std::move(planned)), {},
                       [resource = own.resource, patch](const Work& work) -> Result<> {
                         TRY(work.driver.amend(resource, patch));
                         return {};
                       });
  job.steps.order({id}, site.id);
  return id;
}

}  // namespace

StepIds make_room_first(Job& job, const blueprint::Site& site) {
  StepIds steps;
  if (has_failed(job, site.id) || !upgrades_or_reimages(job, site)) return steps;
  for (const config::NodePool& pool : site.cluster.node_pools) {
    if (const std::optional<StepId> step = make_room_in(job, site, site.pool(pool.name))) steps.push_back(*step);
  }
  return steps;
}

}  // namespace azkctl::planes
