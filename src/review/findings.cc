#include "review/findings.h"

#include <fmt/format.h>

#include "review/provider.h"

namespace azkctl::review {
namespace {

bool is_newly_created(const PoolPair& pool) {
  return pool.change.action == PoolAction::Create ||
         (pool.change.action >= PoolAction::Rotate && pool.change.is_certain);
}

// A downgrade has one error, and none for each pool.
config::File as_it_would_run(const convert::InPlace& side, std::span<const ClusterPair> clusters) {
  config::File file = side.file;
  for (const ClusterPair& cluster : clusters) {
    if (cluster.after == nullptr) continue;
    config::Cluster& copy = file.clusters[cluster.after - side.file.clusters.data()];
    if (const std::optional<Upgrade> upgrade = cluster.upgrade(); upgrade && upgrade->to < upgrade->from)
      copy.kubernetes_version = cluster.before->kubernetes_version;
  }
  return file;
}

// Whether the plan sends it to Azure as a part of something new, or of something that it changes.
enum class Reach { None, Changed, New };

Reach reach_of(const core::Diagnostic& finding, std::span<const ClusterPair> clusters) {
  for (const ClusterPair& cluster : clusters) {
    for (const PoolPair& pool : cluster.pools) {
      if (!pool.after || !is_at_or_below(finding.path, pool.after->address)) continue;
      return is_newly_created(pool)                   ? Reach::New
             : pool.change.action == PoolAction::Keep ? Reach::None
                                                      : Reach::Changed;
    }
    if (is_at_or_below(finding.path, cluster.address))
      return !cluster.stays() ? Reach::New : cluster.is_updated() ? Reach::Changed : Reach::None;
  }
  return Reach::None;
}

bool exists_already(const core::Diagnostic& finding, const Plan& plan) {
  return std::ranges::any_of(plan.shown.before.instances,
                             [&](const convert::Instance& each) { return is_at_or_below(finding.path, each.address); });
}

void note_earlier_deletion(core::Diagnostic& error, std::string_view what) {
  convert::add_to_note(error, fmt::format("Terraform deletes {} before this error occurs", what));
}

// Null if there is none.
core::Diagnostic* error_at(std::span<core::Diagnostic> findings, const std::string& address) {
  const auto found = std::ranges::find_if(findings, [&](const auto& each) {
    return each.severity == core::Severity::Error && is_at_or_below(each.path, address);
  });
  return found != findings.end() ? &*found : nullptr;
}

// A new error at a pool whose resource stays as it is is caused by the cluster's change.
core::Diagnostic* error_of_cluster(const ClusterPair& cluster, std::span<core::Diagnostic> findings) {
  core::Diagnostic* error = error_at(findings, cluster.address);
  for (const PoolPair& pool : cluster.pools) {
    if (error == nullptr && cluster.is_updated() && pool.planned.action == convert::Action::Keep)
      error = error_at(findings, pool.change.address);
  }
  return error;
}

// The provider finds a pool of that name, makes none, and deletes the one that it found.
void mark_holder_deleted(ClusterPair& cluster, const PoolPair& rotated) {
  const PoolPair* holder = holder_of_temporary_name(cluster, rotated);
  if (holder == nullptr || !rotated.change.is_certain) return;
  PoolChange& change = cluster.pools[holder - cluster.pools.data()].change;
  const Cause cause{fmt::format("its name is the temporary_name_for_rotation of {}", rotated.change.name)};
  change = {.address = change.address,
            .name = change.name,
            .action = PoolAction::Delete,
            .nodes_before = change.nodes_before,
            .is_counted = change.is_counted,
            .causes = {cause}};
}

}  // namespace

std::vector<core::Diagnostic> findings_of(const Plan& plan, std::span<const ClusterPair> clusters,
                                          const catalog::Catalog& catalog, rules::Date today) {
  std::set<std::tuple<std::string, std::string, std::string>> old;
  const auto check = [&](const config::File& file, const convert::InPlace& side) {
    std::vector<core::Diagnostic> all = rules::check(file, catalog, today);
    all.append_range(side.refusals);
    return all;
  };
  // One without a path is about the user's files, which both sides share.
  for (const core::Diagnostic& each : check(plan.before.file, plan.before)) {
    if (!each.path.empty()) old.emplace(each.rule, each.path, each.message);
  }
  std::vector<core::Diagnostic> found;
  for (core::Diagnostic& each : check(as_it_would_run(plan.after, clusters), plan.after)) {
    const Reach reach = reach_of(each, clusters);
    if (reach != Reach::New && old.contains({each.rule, each.path, each.message})) {
      if (reach == Reach::None || each.severity != core::Severity::Error) continue;
      each.severity = core::Severity::Warning;
      convert::add_to_note(each, "the running cluster already has this problem");
    }
    if (each.rule.starts_with("subnet-size") && exists_already(each, plan)) {
      each.help = "a subnet in use keeps its range, so use fewer nodes or pods, or add a subnet for a new pool";
      each.fixes.clear();
    }
    found.push_back(std::move(each));
  }
  return found;
}

void apply_errors(ClusterPair& cluster, std::span<core::Diagnostic> findings) {
  core::Diagnostic* of_cluster = error_of_cluster(cluster, findings);
  for (PoolPair& pool : cluster.pools) {
    PoolChange& change = pool.change;
    core::Diagnostic* own = error_at(findings, change.address);
    core::Diagnostic* error = own != nullptr ? own : of_cluster;
    if (error == nullptr) continue;
    const bool deletes_first = change.action >= PoolAction::Replace && !change.creates_first;
    const bool takes_a_pool =
        own != nullptr && own->rule == "rotation-name" && holder_of_temporary_name(cluster, pool) != nullptr;
    change.is_refused = deletes_first ? error->rule == "last-system-pool" : !takes_a_pool;
    if (deletes_first && !change.is_refused && pool.after && cluster.stays())
      note_earlier_deletion(*error, "the old pool " + (*pool.before)->name);
  }
  if (of_cluster != nullptr && cluster.planned.action == convert::Action::DeleteThenCreate)
    note_earlier_deletion(*of_cluster, "the old cluster");
  for (const PoolPair& pool : cluster.pools) {
    if (pool.change.action == PoolAction::Rotate && !pool.change.is_refused) mark_holder_deleted(cluster, pool);
  }
}

}  // namespace azkctl::review
