#include "ops/power.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "planes/plane.h"

namespace azkctl::ops {
namespace {

Result<Job> plan_switch(const Session& session, std::span<const Target> targets, planes::Power power,
                        const RemovalOptions& options) {
  Job job{.consent = {.deletes_data = options.delete_data, .allows_outage = options.allow_outage}};
  for (const Target& target : targets) {
    const engine::ClusterScope scope(job, target.site().owner);
    TRY(planes::plane_of(target.cluster).plan_power(job, session, target.site(), power, options.infra_only));
  }
  return job;
}

}  // namespace

Result<Job> plan_stop(const Session& session, std::span<const Target> targets, const RemovalOptions& options) {
  return plan_switch(session, targets, planes::Power::Stop, options);
}

Result<Job> plan_start(const Session& session, std::span<const Target> targets, bool awaits_nodes) {
  return plan_switch(session, targets, planes::Power::Start, {.infra_only = !awaits_nodes});
}

void overlook_stopped_counts(engine::Graph& graph, const engine::State& state) {
  for (engine::Resource& resource : graph) {
    if (!resource.id.is_a(types::agent_pool)) continue;
    const ResourceId cluster_id = resource.id.parent();
    const Json& cluster = body_in(state, cluster_id);
    if (!engine::is_stopped(cluster) && core::text_at(cluster, "/properties/provisioningState") != "Starting") continue;
    const Json& live = body_in(state, resource.id);
    if (core::integer_at(live, "/properties/count", -1) != 0) continue;
    for (engine::Field& field : resource.fields) {
      if (field.pointer != "/properties/count") continue;
      // The count of a pool that has started meanwhile is compared as ever.
      field.compare = [usual = field.compare](const Json& count, const Json& now) {
        return now == 0 ? engine::Verdict() : usual ? usual(count, now) : engine::Verdict{.same = count == now};
      };
    }
  }
}

void refuse_changes_while_stopped(Job& job) {
  for (engine::Step& step : job.steps) {
    const bool is_part = step.id.is_a(types::agent_pool) || step.id.is_a(types::maintenance_window);
    if (!is_part && !step.id.is_a(types::managed_cluster)) continue;
    const ResourceId cluster = is_part ? step.id.parent() : step.id;
    if (!step.is_change() || step.action == engine::Action::Refuse || !engine::is_stopped(body_in(job.state, cluster)))
      continue;
    if (step.only_resends) {
      const engine::ClusterScope scope(job, step.resource.owner);
      step.action = engine::Action::Keep;
      job.notes.add(fmt::format("{} gets its secrets again once the cluster runs", step.resource.label));
    } else {
      engine::refuse(step, fmt::format("the cluster {} is stopped; run `azkctl start` first", cluster.name()));
    }
  }
}

}  // namespace azkctl::ops
