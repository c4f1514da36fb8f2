#include "ops/list.h"

#include <ranges>

#include <fmt/format.h>

#include "base/core/task_group.h"
#include "config/defaults.h"
#include "ops/apply.h"
#include "planes/cluster_search.h"
#include "planes/plane.h"
#include "rules/cost.h"

namespace azkctl::ops {
namespace {

void add_size_and_cost(ListedCluster& row, config::Cluster running, const engine::State& resources,
                       const catalog::Catalog& catalog) {
  if (row.state == "Stopped") running.node_pools.clear();
  for (config::NodePool& pool : running.node_pools) {
    pool.autoscale.reset();
    pool.count = pool.count.value_or(0);
    // Every pool of AKS has a mode, and may have any name.
    if (pool.mode || pool.name != config::bastion_pool) row.nodes += *pool.count;
  }
  rules::NetworkParts own;
  for (const ResourceId& id : resources | std::views::keys) own.add(id.type());
  const rules::Cost cost = rules::cost_of(running, catalog, own);
  row.monthly = cost.total.min;
  row.unpriced = cost.unpriced();
}

ListedCluster row_of(const planes::FoundCluster& found, const catalog::Catalog& catalog, rules::Date today) {
  ListedCluster row{.target = found.target, .is_ours = found.is_ours, .state = found.state};
  const auto running = planes::plane_of(found.target.cluster).running(found.target.site(), found.resources);
  if (!running) return row;
  if (running->kubernetes_version) row.version = fmt::to_string(*running->kubernetes_version);
  row.support_ends = rules::end_of_support(*running);
  row.next_retirement = rules::next_retirement(*running, catalog, today);
  add_size_and_cost(row, *running, found.resources, catalog);
  return row;
}

void sort_rows(Listing& listing) {
  std::ranges::sort(listing.clusters, {}, [](const ListedCluster& row) {
    return std::tuple(row.target.subscription, core::lower(row.target.cluster.name),
                      core::lower(row.target.cluster.resource_group));
  });
}

void note_drift(ListedCluster& row, const Job& job) {
  using enum engine::Action;
  row.changes = static_cast<int>(std::ranges::count_if(job.steps, &engine::Step::is_known_change));
  row.drift = job.has(Refuse)   ? Drift::Refused
              : row.changes > 0 ? Drift::Changes
              : job.has_drift() ? Drift::Unknown
                                : Drift::None;
}

}  // namespace

Result<Listing> list_clusters(const Session& session, std::span<const std::string> subscriptions,
                              const catalog::Catalog& catalog) {
  const planes::ClusterSearch search = TRY(planes::find_clusters(session, subscriptions));
  const rules::Date today = core::date_of(session.clock.now());
  Listing listing{.errors = search.gaps};
  for (const planes::FoundCluster& found : search.clusters) listing.clusters.push_back(row_of(found, catalog, today));
  sort_rows(listing);
  return listing;
}

// Each is planned by itself, since one refusal or error ends a plan of several.
Result<> compare_with_file(Listing& listing, const Session& session, std::span<const Target> targets,
                           std::span<const incluster::LocalFiles> files, const catalog::Catalog& catalog) {
  constexpr std::size_t most_at_once = 8;
  std::map<std::pair<ResourceId, std::string>, ListedCluster*> rows;
  for (ListedCluster& row : listing.clusters) {
    row.drift = Drift::NotInFile;
    rows[{row.target.site().subscription, row.target.site().owner}] = &row;
  }
  std::vector<ListedCluster> absent;
  std::vector<std::pair<std::size_t, ListedCluster*>> present;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (const auto row = rows.find({targets[i].site().subscription, targets[i].site().owner}); row != rows.end()) {
      present.emplace_back(i, row->second);
    } else {
      const bool is_sure = listing.errors.empty();
      absent.push_back({.target = targets[i],
                        .is_ours = true,
                        .state = is_sure ? "Absent" : "Unknown",
                        .drift = is_sure ? Drift::NotCreated : Drift::Unknown});
    }
  }

  std::vector<std::optional<Error>> errors(targets.size());
  core::TaskGroup tasks(session.clock);
  for (std::size_t lane = 0; lane < most_at_once; ++lane) {
    tasks.spawn([&, lane] {
      for (const auto& [i, row] : present | std::views::drop(lane) | std::views::stride(most_at_once)) {
        const Result<Job> job = plan_apply(session, targets.subspan(i, 1), files.subspan(i, 1), {.catalog = catalog});
        row->drift = Drift::Unknown;
        if (job) note_drift(*row, *job);
        if (!job) errors[i] = core::fail_in("the plan for " + targets[i].cluster.name, job.error()).error();
      }
    });
  }
  tasks.wait();
  if (session.stop.stop_requested()) return core::interrupted();
  for (const std::optional<Error>& error : errors) {
    if (error) listing.errors.push_back(*error);
  }
  listing.clusters.append_range(absent);
  sort_rows(listing);
  return {};
}

}  // namespace azkctl::ops
