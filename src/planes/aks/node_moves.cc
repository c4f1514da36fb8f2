// What AKS itself does to a pool's nodes, for the rehearsal.

#include <nlohmann/json.hpp>

#include "blueprint/live_values.h"
#include "config/scalars.h"
#include "planes/aks/plane.h"
#include "pools/departures.h"
#include "pools/rehearsal.h"

namespace azkctl::planes {
namespace {

rehearsal::LabelsAndTaints labelling_in(const Json& pool) {
  config::NodePool written;
  for (const auto& [key, value] : core::at(pool, "/properties/nodeLabels").items())
    written.labels[key] = core::text_at(value, "");
  written.labels["kubernetes.azure.com/mode"] = core::lower(core::text_at(pool, "/properties/mode"));
  for (const Json& text : core::list_at(pool, "/properties/nodeTaints")) {
    if (const auto taint = config::parse_taint(core::text_at(text, ""))) written.taints.push_back(*taint);
  }
  return rehearsal::labelling_of(written);
}

workload::Share share_at(const Json& pool, const std::string& key, int fallback) {
  return rehearsal::share_of(config::parse_surge(core::text_at(pool, "/properties/upgradeSettings/" + key))
                                 .value_or(config::Surge{.amount = fallback, .percent = false}));
}

// learn.microsoft.com/azure/aks/upgrade-options.
bool overrides_budgets(const Json& cluster, core::Time now) {
  const Json& settings = core::at(cluster, "/properties/upgradeSettings/overrideSettings");
  return core::flag_at(settings, "/forceUpgrade") &&
         core::parse_timestamp(core::text_at(settings, "/until")).value_or(core::Time()) > now;
}

// A Spot pool has no surge, and is not drained: learn.microsoft.com/azure/aks/spot-node-pool.
rehearsal::Move upgrade_move(const Job& job, const Session& session, const ResourceId& pool, const Json& body) {
  const bool is_spot = core::text_at(body, "/properties/scaleSetPriority") == "Spot";
  const bool is_forced = overrides_budgets(*planned_body(job, pool.parent()), session.clock.now());
  return {.kind = rehearsal::Move::Kind::Upgrade,
          .pool = pool.name(),
          .surge = is_spot ? workload::Share() : share_at(body, "maxSurge", 1),
          .unavailable = share_at(body, "maxUnavailable", 0),
          .manner = {.by_azure = true, .heeds_budgets = !is_spot && !is_forced}};
}

}  // namespace

core::Document planned_body(const Job& job, const ResourceId& id) {
  const engine::Step* step = job.steps.find(id);
  if (step == nullptr || step->fields.empty()) return job.state.at(id);
  engine::Resource in_one_request = step->resource;
  for (engine::Field& field : in_one_request.fields) field.turn = 0;
  const core::Document update = engine::diff(in_one_request, body_in(job.state, id)).update;
  return update->is_null() ? job.state.at(id) : update;
}

void declare_marks(Job& job, const engine::Step& step) {
  const auto changes = std::bind_front(&engine::Step::changes_within, &step);
  if (!job.state.contains(step.id) ||
      std::ranges::none_of(config::words("/properties/nodeLabels", "/properties/nodeTaints", "/properties/mode"),
                           changes))
    return;
  pools::declare_move(job, step,
                      {.kind = rehearsal::Move::Kind::Relabel,
                       .pool = step.id.name(),
                       .before = labelling_in(body_in(job.state, step.id)),
                       .after = labelling_in(*planned_body(job, step.id))});
}

void declare_reimaging(Job& job, const Session& session, const engine::Step& step, const ResourceId& pool) {
  if (!job.state.contains(pool)) return;
  const core::Document body = planned_body(job, pool);
  const rehearsal::Move move = upgrade_move(job, session, pool, *body);
  pools::declare_move(job, step, move);

  // Without the quota for its surge, AKS makes do with one node from 1.35 on, and with none where nodes may be
  // unavailable: learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling.
  const auto nodes = static_cast<int>(core::integer_at(*body, "/properties/count"));
  const bool makes_do = blueprint::version_at(*body, "/properties/orchestratorVersion") >= core::Version{1, 35};
  const auto surge = static_cast<int>(std::min<std::int64_t>(move.surge.of(nodes), makes_do ? 1 : nodes));
  if (nodes > 0 && surge > 0 && move.unavailable.amount == 0)
    job.disruptions[pool.parent()].push_back({.pool = pool.name(), .nodes = nodes, .wanted = nodes, .surge = surge});
}

void declare_resumption(Job& job, const Session& session, const engine::Step& step) {
  if (step.action != engine::Action::Update || !has_failed(job, step.id)) return;
  const core::Document body = planned_body(job, step.id);
  const std::optional<core::Version> wanted = blueprint::version_at(*body, "/properties/orchestratorVersion");
  if (!wanted) return;
  pools::declare_move(job, step, upgrade_move(job, session, step.id, *body),
                      [own = pools::nodes_of({step.id.name()}), version = *wanted](std::vector<kube::Node> all) {
                        std::vector<kube::Node> nodes = own(std::move(all));
                        std::erase_if(nodes, [&](const kube::Node& node) {
                          return core::parse_version(node.version).value_or(version) >= version;
                        });
                        return nodes;
                      });
}

}  // namespace azkctl::planes
