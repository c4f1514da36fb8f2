#include "lifecycle/cost_change.h"

#include <nlohmann/json.hpp>

#include "config/codec.h"
#include "config/defaults.h"
#include "lifecycle/live_machines.h"

namespace azkctl::lifecycle {
namespace {

rules::Order live_order(const Json& managed_cluster) {
  const std::string tier = core::text_at(managed_cluster, "/sku/tier");
  rules::Order order{.region = core::text_at(managed_cluster, "/location"),
                     .tier = config::parse_choice<config::Tier>(tier).value_or(config::Tier::Free)};
  for (const Json& pool : core::list_at(managed_cluster, "/properties/agentPoolProfiles")) {
    const bool scales = core::flag_at(pool, "/enableAutoScaling");
    order.pools.push_back({.name = core::text_at(pool, "/name"),
                           .vm_size = core::text_at(pool, "/vmSize"),
                           .windows = core::text_at(pool, "/osType") == "Windows",
                           .spot = core::text_at(pool, "/scaleSetPriority") == "Spot",
                           .min_nodes = static_cast<int>(core::integer_at(pool, scales ? "/minCount" : "/count")),
                           .max_nodes = static_cast<int>(core::integer_at(pool, scales ? "/maxCount" : "/count"))});
  }
  return order;
}

rules::Order live_order(const engine::State& state, const blueprint::Site& site) {
  if (site.cluster.plane == config::Plane::Aks) return live_order(body_in(state, site.id));
  rules::Order order{.region = site.cluster.location};
  for (const LiveGroup& group : live_groups(state, site)) {
    const config::Autoscale range = group.autoscale.value_or(config::Autoscale{group.count, group.count});
    order.pools.push_back({.name = group.pool,
                           .vm_size = group.vm_size,
                           .spot = group.spot,
                           .min_nodes = range.min,
                           .max_nodes = range.max});
  }
  return order;
}

// The file's pools, with the live value where a field is omitted, and the live pools that the job leaves standing.
rules::Order wanted_order(const Job& job, const blueprint::Site& site, const rules::Order& live) {
  rules::Order order = rules::order_of(site.cluster);
  for (const rules::PoolOrder& pool : live.pools) {
    const ResourceId id = site.pool(pool.name);
    const auto written = std::ranges::find(site.cluster.node_pools, pool.name, &config::NodePool::name);
    if (written == site.cluster.node_pools.end()) {
      const auto deletes_it = [&](const engine::Step& step) {
        return step.action == engine::Action::Delete &&
               (step.id == id || pool_of(body_in(job.state, step.id)) == pool.name);
      };
      const bool is_listed = pool.name == config::control_plane_pool ||
                             std::ranges::contains(order.pools, pool.name, &rules::PoolOrder::name);
      if (!is_listed && std::ranges::none_of(job.plan.steps, deletes_it)) order.pools.push_back(pool);
      continue;
    }
    rules::PoolOrder& wanted = *std::ranges::find(order.pools, pool.name, &rules::PoolOrder::name);
    if (!written->os) wanted.windows = pool.windows;
    if (!written->spot) wanted.spot = pool.spot;
    if (!written->count && !written->autoscale) {
      wanted.min_nodes = wanted.max_nodes =
          static_cast<int>(core::integer_at(body_in(job.state, id), "/properties/count", pool.min_nodes));
    }
  }
  return order;
}

}  // namespace

CostChange cost_change(const Job& job, std::span<const Target> targets, const catalog::Catalog& catalog) {
  CostChange change;
  for (const Target& target : targets) {
    const blueprint::Site site = target.site();
    const rules::Order live = live_order(job.state, site);
    const rules::Cost after = rules::cost_of(wanted_order(job, site, live), catalog);
    change.before = change.before + rules::cost_of(live, catalog).total;
    change.after = change.after + after.total;
    for (const rules::PoolCost& each : after.pools) {
      if (!each.hourly) change.unpriced.push_back(each.pool.name);
    }
  }
  return change;
}

}  // namespace azkctl::lifecycle
