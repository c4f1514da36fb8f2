#include "ops/cost_change.h"

#include <nlohmann/json.hpp>

#include "blueprint/machines/machine_group.h"
#include "blueprint/temporary_pool.h"
#include "planes/plane.h"
#include "rules/machines.h"

namespace azkctl::ops {
namespace {

void keep_omitted(config::NodePool& pool, const config::NodePool& live) {
  if (!pool.os) pool.os = live.os;
  if (!pool.spot) pool.spot = live.spot;
  if (!pool.count && !pool.autoscale) pool.count = live.count;
  // The default disk follows the size.
  const bool same_disk = core::equals_ignoring_case(pool.vm_size, live.vm_size) &&
                         (!pool.os_disk.type || pool.os_disk.type == live.os_disk.type);
  if (!same_disk) return;
  pool.os_disk.type = live.os_disk.type;
  if (!pool.os_disk.size_gib) pool.os_disk.size_gib = live.os_disk.size_gib;
}

bool deletes_pool(const Job& job, const blueprint::Site& site, const std::string& pool) {
  return std::ranges::any_of(job.steps, [&](const engine::Step& step) {
    return step.action == engine::Action::Delete &&
           (step.id == site.pool(pool) || blueprint::pool_of(body_in(job.state, step.id)) == pool);
  });
}

// The file's cluster, with the live value where a field is omitted, and the live pools that the job leaves standing.
config::Cluster wanted_cluster(const Job& job, const Target& target, const config::Cluster& running) {
  config::Cluster wanted = planes::live_target(target, job.state).cluster;
  for (const config::NodePool& pool : running.node_pools) {
    // A temporary pool is deleted before the run ends. While the original is gone, it has the values that the file
    // omits.
    const auto written = std::ranges::find_if(wanted.node_pools, [&](const config::NodePool& each) {
      return each.name == pool.name || blueprint::temporary_pool_name(each.name) == pool.name;
    });
    if (written != wanted.node_pools.end()) {
      keep_omitted(*written, pool);
      continue;
    }
    const bool is_listed = std::ranges::contains(rules::machines_of(target.cluster), rules::name_for_rules(pool.name),
                                                 &rules::Machines::name);
    if (!is_listed && !deletes_pool(job, target.site(), pool.name)) wanted.node_pools.push_back(pool);
  }
  return wanted;
}

// The job's own resources, except those whose step has this action.
rules::NetworkParts parts_without(const Job& job, engine::Action action) {
  rules::NetworkParts parts;
  for (const engine::Step& step : job.steps) {
    if (step.action != action && step.resource.ownership != engine::Ownership::Borrowed) parts.add(step.id.type());
  }
  return parts;
}

}  // namespace

CostChange cost_change(const Job& job, std::span<const Target> targets, const catalog::Catalog& catalog) {
  const auto monthly_without = [&](engine::Action action) {
    const double sum = parts_without(job, action).monthly();
    return rules::Monthly{sum, sum};
  };
  CostChange change{monthly_without(engine::Action::Create), monthly_without(engine::Action::Delete)};
  for (const Target& target : targets) {
    const auto running = planes::plane_of(target.cluster).running(target.site(), job.state);
    const rules::Cost after =
        rules::cost_of(running ? wanted_cluster(job, target, *running) : target.cluster, catalog, {});
    if (running) change.before = change.before + rules::cost_of(*running, catalog, {}).total;
    change.after = change.after + after.total;
    change.unpriced.append_range(after.unpriced());
  }
  return change;
}

}  // namespace azkctl::ops
