// Upgrading an AKS cluster, a minor at a time.

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "clients/arm/api.h"
#include "planes/aks/plane.h"
#include "pools/departures.h"
#include "pools/pool.h"

namespace azkctl::planes {
namespace {

// The control plane, or a pool.
struct UpgradeTarget {
  engine::Resource resource;
  std::string key;  // Of its version.
  core::Version from;
  core::Version to;
  int nodes = 0;
  bool with_pools = false;
  std::string origin;
};

// With one of these channels AKS does not upgrade a control plane alone:
// learn.microsoft.com/azure/aks/auto-upgrade-cluster#control-plane-upgrade-constraints.
bool takes_pools_along(const Json& cluster) {
  const std::string channel = core::lower(core::text_at(cluster, "/properties/autoUpgradeProfile/upgradeChannel"));
  return channel == "patch" || channel == "stable" || channel == "rapid";
}

UpgradeTarget upgrade_target_of(Job& job, const ResourceId& id) {
  const bool is_pool = id.is_a(types::agent_pool);
  const Json& live = body_in(job.state, id);
  const auto running = is_pool ? "/properties/currentOrchestratorVersion" : "/properties/currentKubernetesVersion";
  UpgradeTarget upgraded{.resource = {.id = id},
                         .key = is_pool ? "orchestratorVersion" : "kubernetesVersion",
                         .from = core::parse_version(core::text_at(live, running)).value_or(core::Version()),
                         .nodes = static_cast<int>(core::integer_at(live, "/properties/count"))};
  upgraded.to = upgraded.from;
  upgraded.with_pools = takes_pools_along(live);
  const engine::Step* step = job.steps.find(id);
  if (step == nullptr) return upgraded;
  upgraded.resource = step->resource;
  if (const engine::FieldChange* change = step->change_at("/properties/" + upgraded.key)) {
    upgraded.to = core::parse_version(core::text_at(*change->to, "")).value_or(upgraded.from);
    upgraded.origin = change->origin;
  }
  if (live.is_null()) upgraded.from = upgraded.to;
  return upgraded;
}

// As `az aks upgrade` does, it names every pool where those must go along.
Result<> raise_version(const Work& work, UpgradeTarget upgraded, const core::Version& version) {
  Json patch{{"properties", {{upgraded.key, fmt::to_string(version)}}}};
  if (upgraded.with_pools) {
    const core::Document live = TRY(work.session.arm.settle(arm::path_of(upgraded.resource.id)));
    Json& profiles = patch["properties"]["agentPoolProfiles"] = core::list_at(*live, "/properties/agentPoolProfiles");
    for (Json& profile : profiles) profile["orchestratorVersion"] = fmt::to_string(version);
    upgraded.resource.not_resent.clear();
  }
  TRY(work.driver.amend(upgraded.resource, patch));
  return {};
}

StepId add_hop(Job& job, const blueprint::Site& site, const UpgradeTarget& upgraded, int minor, const StepIds& after) {
  const core::Version hop{upgraded.from.major, minor};
  const core::Version before = minor == upgraded.from.minor + 1 ? upgraded.from : core::Version{hop.major, minor - 1};
  const bool is_pool = upgraded.resource.id.is_a(types::agent_pool);
  const StepId id(upgraded.resource.id, "upgrade", fmt::to_string(hop));
  const PlannedAction planned{
      is_pool ? engine::Action::Roll : engine::Action::Update,
      fmt::format("upgrades go one minor version at a time, so {} comes before {}", hop, upgraded.to),
      {{.path = "properties." + upgraded.key,
        .from = Json(fmt::to_string(before)),
        .to = Json(fmt::to_string(hop)),
        .origin = upgraded.origin}}};
  engine::Step& step =
      job.steps.add_before(site.id, task_step(site, id, Phase::Setup, upgraded.resource.label, planned), after,
                           std::bind_back(raise_version, upgraded, hop));
  step.nodes = upgraded.nodes;
  if (is_pool || upgraded.with_pools)
    pools::declare_departure(
        job, step,
        {Departure::Kind::ByAzure, is_pool ? pools::nodes_of({upgraded.resource.id.name()}) : pools::all_nodes()});
  job.steps.order({id}, site.id);
  for (engine::FieldChange& last : job.steps.at(upgraded.resource.id).fields) {
    if (last.pointer == "/properties/" + upgraded.key) last.from = Json(fmt::to_string(hop));
  }
  return id;
}

// The pools' own steps then find their version written.
void upgrade_with_pools(Job& job, const blueprint::Site& site, const UpgradeTarget& plane,
                        const std::vector<UpgradeTarget>& pools) {
  engine::Step& step = job.steps.at(site.id);
  step.reason += "; with an upgrade channel, AKS upgrades every pool along with it";
  for (const UpgradeTarget& pool : pools) step.nodes += pool.nodes;
  job.departures[site.id] = {Departure::Kind::ByAzure, pools::all_nodes()};
  step.task = [plane](const Work& work) -> Result<> {
    TRY(raise_version(work, plane, plane.to));
    return work.driver.carry_out(work.step);
  };
  // With a channel in the file, a pool's own version is only a floor.
  const auto stays_behind = [&](const config::NodePool& pool) {
    return pool.kubernetes_version && *pool.kubernetes_version < plane.to && !pool.kubernetes_version->covers(plane.to);
  };
  if (site.cluster.control_plane.aks.upgrade_channel == config::UpgradeChannel::None &&
      std::ranges::any_of(site.cluster.node_pools, stays_behind))
    engine::refuse(step,
                   "with its live upgrade channel, AKS would upgrade every pool with the control plane; apply "
                   "upgradeChannel: None first, and change the version in a second apply");
}

}  // namespace

void add_aks_upgrade(Job& job, const Session& session, const blueprint::Site& site, StepIds done) {
  const UpgradeTarget plane = upgrade_target_of(job, site.id);
  if (!job.state.contains(site.id) || plane.from == core::Version()) return;
  std::set<ResourceId> pool_ids;
  for (const config::NodePool& pool : site.cluster.node_pools) pool_ids.insert(site.pool(pool.name));
  for (const auto& [id, body] : job.state) {
    if (id.is_a(types::agent_pool) && id.parent() == site.id) pool_ids.insert(id);
  }
  std::vector<UpgradeTarget> pools;
  int lowest = plane.from.minor;
  for (const ResourceId& id : pool_ids) {
    const UpgradeTarget pool = upgrade_target_of(job, id);
    if (pool.to == core::Version()) continue;
    const std::string objection = pools::skew_objection(id.name(), pool.to, plane.to);
    if (!objection.empty() && (pool.from != pool.to || plane.from != plane.to || !job.state.contains(id))) {
      engine::refuse(job.steps.at(site.id), objection);
      return;
    }
    lowest = std::min(lowest, pool.from.minor);
    pools.push_back(pool);
  }

  // The others have steps of their own.
  const auto take_pools_along = [&](const StepId& step) {
    for (const UpgradeTarget& pool : pools) {
      if (plane.with_pools && pool.from == pool.to)
        declare_reimaging(job, session, job.steps.at(step), pool.resource.id);
    }
    return step;
  };

  for (int minor = lowest + 1; minor < plane.to.minor; ++minor) {
    const auto passes = [&](const UpgradeTarget& each) { return each.from.minor < minor && minor < each.to.minor; };
    if (passes(plane)) done.push_back(take_pools_along(add_hop(job, site, plane, minor, done)));
    const StepIds before_pools = done;
    for (const UpgradeTarget& pool : pools | std::views::filter(passes)) {
      done.push_back(add_hop(job, site, pool, minor, before_pools));
      declare_reimaging(job, session, job.steps.at(done.back()), pool.resource.id);
    }
  }
  if (!plane.with_pools || plane.from == plane.to) return;
  upgrade_with_pools(job, site, plane, pools);
  take_pools_along(site.id);
}

}  // namespace azkctl::planes
