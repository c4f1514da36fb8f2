#include "ops/cost_change.h"

#include <nlohmann/json.hpp>

#include "blueprint/machines/machine_group.h"
#include "planes/plane.h"

namespace azkctl::ops {
namespace {

// The file's pools, with the live value where a field is omitted, and the live pools that the job leaves standing.
rules::Order wanted_order(const Job& job, const blueprint::Site& site, const rules::Order& live) {
  rules::Order order = rules::order_of(site.cluster);
  for (const rules::PoolOrder& pool : live.pools) {
    const ResourceId id = site.pool(pool.name);
    const auto written = std::ranges::find(site.cluster.node_pools, pool.name, &config::NodePool::name);
    if (written == site.cluster.node_pools.end()) {
      const auto deletes_it = [&](const engine::Step& step) {
        return step.action == engine::Action::Delete &&
               (step.id == id || blueprint::pool_of(body_in(job.state, step.id)) == pool.name);
      };
      const bool is_listed = pool.name == config::control_plane_pool ||
                             std::ranges::contains(order.pools, pool.name, &rules::PoolOrder::name);
      if (!is_listed && std::ranges::none_of(job.steps, deletes_it)) order.pools.push_back(pool);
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
    const rules::Order live = planes::plane_of(site.cluster).live_order(site, job.state);
    const rules::Cost after = rules::cost_of(wanted_order(job, site, live), catalog);
    change.before = change.before + rules::cost_of(live, catalog).total;
    change.after = change.after + after.total;
    for (const rules::PoolCost& each : after.pools) {
      if (!each.hourly) change.unpriced.push_back(each.pool.name);
    }
  }
  return change;
}

}  // namespace azkctl::ops
