#include "fit/placement/fit.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"
#include "config/defaults.h"
#include "fit/placement/explanations.h"
#include "fit/placement/obstacles.h"
#include "fit/placement/provisioning.h"

namespace azkctl::placement {
namespace {

void make_names_portable(workload::Pod& pod) {
  pod.node_name = portable_node_name(pod.node_name);
  pod.for_each_node_requirement([](workload::Requirement& each) {
    if (each.key != workload::host_label) return;
    for (std::string& name : each.values) name = portable_node_name(name);
  });
}

// Objects that were read from a running cluster include its system pods. Their figures are exact, so they replace ours.
std::vector<workload::Workload> with_system(const config::Cluster& cluster, std::vector<workload::Workload> users) {
  std::vector<workload::Workload> all = system_workloads(cluster);
  for (workload::Workload& each : users) {
    make_names_portable(each.pod);
    if (each.pod.namespace_name != "kube-system" && each.pod.namespace_name != "calico-system") continue;
    const std::string name = each.kind == "ReplicaSet" ? each.name.substr(0, each.name.rfind('-')) : each.name;
    std::erase_if(all, [&](const workload::Workload& own) { return own.name == name; });
  }
  all.append_range(std::views::as_rvalue(users));
  return all;
}

void describe_nodes(const Outcome& outcome, Fit& fit) {
  fit.groups = outcome.board.groups();
  fit.sites = outcome.layout.sites;
  for (const Pool& pool : outcome.layout.pools) fit.pools.push_back({.pool = pool});
  for (int number = 0; const scheduler::Node& node : outcome.board.nodes()) {
    fit.nodes.push_back({outcome.board.name_of(number), node.group, number >= outcome.initial_nodes, node.used});
    ++number;
    if (fit.groups[node.group].unreachable) continue;
    PoolFit& pool = fit.pools[fit.sites[node.group].pool];
    ++pool.nodes;
    for (const scheduler::Resource each : scheduler::all_resources) {
      pool.allocatable[each] += fit.groups[node.group].allocatable[each];
      pool.used[each] += node.used[each];
    }
  }
}

void describe_workloads(const Outcome& outcome, Remedies& remedies, Fit& fit) {
  const std::vector<std::int64_t> pending = outcome.pending();
  for (int number = 0; number < std::ssize(pending); ++number) {
    WorkloadFit& row = fit.workloads.emplace_back();
    row.placed = std::ssize(outcome.board.pod_nodes(number));
    row.pending = pending[number];
    row.eligible_pools = eligible_pools(outcome, scheduler::Filter(outcome.board, number));
    if (!outcome.survivors.empty()) row.survivors = outcome.survivors[number];
    if (row.pending > 0) row.reasons = reasons_for(outcome, number, remedies);
    for (const int node : outcome.board.pod_nodes(number)) {
      ++row.pools[outcome.site_of(node).pool];
      auto& pods = fit.nodes[node].pods;
      if (pods.empty() || pods.back().first != number) pods.emplace_back(number, 0);
      ++pods.back().second;
    }
  }
}

void warn_of_system(const config::Cluster& cluster, const Outcome& outcome, Fit& fit) {
  std::vector<std::string> names;
  std::string reasons;
  for (int number = 0; const WorkloadFit& row : fit.workloads) {
    const workload::Workload& workload = outcome.workload(number++);
    if (!workload.system || row.pending == 0) continue;
    if (names.empty()) reasons = core::join(row.reasons, ". ");
    names.push_back(workload.name);
  }
  if (names.empty()) return;
  core::Diagnostic& warning = fit.diagnostics.emplace_back(warning_at(
      cluster, "system-pending", "spec.nodePools", "the cluster's own pods stay pending: " + core::join(names, ", ")));
  warning.note = std::move(reasons);
}

void try_peak(Trial trial, Fit& fit) {
  const auto can_rise = [](const workload::Workload& each) { return each.range && each.range->max > each.replicas; };
  if (trial.peak || std::ranges::none_of(trial.roster->workloads, can_rise)) return;
  trial.peak = true;
  const Outcome outcome = play(trial);
  Peak& peak = fit.peak.emplace(Peak{.pending = outcome.pending()});
  for (const Pool& pool : outcome.layout.pools) {
    int& nodes = peak.nodes.emplace_back();
    for (const int group : pool.groups()) nodes += fit.groups[group].unreachable ? 0 : outcome.size_of(group);
  }
  for (int number = 0; number < std::ssize(peak.pending); ++number) {
    const workload::Workload& workload = outcome.workload(number);
    if (workload.system || fit.workloads[number].pending > 0 || peak.pending[number] == 0) continue;
    const std::string when = workload.range ? fmt::format("at its maxReplicas of {}", workload.range->max)
                                            : "when the other workloads are at their maxReplicas";
    fit.diagnostics.push_back(warning_on(
        workload, "pending-at-peak", fmt::format("has {} pending {}", core::counted(peak.pending[number], "pod"), when),
        "`--peak` gives the reasons"));
  }
}

void add_warnings(const Trial& trial, const Outcome& outcome, std::span<const workload::Budget> budgets, Fit& fit) {
  fit.diagnostics.append_range(doubts_about(trial, outcome));
  warn_of_system(*trial.cluster, outcome, fit);
  try_peak(trial, fit);

  // The remaining warnings are about the cluster as it is built, not as a loss leaves it.
  std::optional<Outcome> whole;
  if (!trial.losses.empty()) whole = play_without_losses(trial);
  const Outcome& built = whole ? *whole : outcome;
  std::vector<std::vector<int>> eligible;
  eligible.reserve(fit.workloads.size());
  for (const WorkloadFit& row : fit.workloads) eligible.push_back(row.eligible_pools);
  fit.diagnostics.append_range(label_warnings(built));
  fit.diagnostics.append_range(placement_warnings(built, eligible));
  fit.diagnostics.append_range(budget_warnings(built, budgets));
}

void add_refusals(const Provisioning& provisioning, Fit& fit) {
  for (std::size_t each = 0; each < provisioning.refusals.size(); ++each) {
    if (fit.workloads[each].pending > 0) fit.workloads[each].reasons.append_range(provisioning.refusals[each]);
  }
}

void add_suggestion(const Question& question, const Trial& trial, const OtherSizes& sizes, Fit& fit) {
  if (!config::provisions_nodes(question.cluster)) {
    fit.suggestion = suggest(trial, sizes, question.headroom, question.critic);
    return;
  }
  fit.diagnostics.push_back(warning_at(
      question.cluster, "not-modelled", "spec.controlPlane.aks",
      "there is nothing to suggest: with node auto-provisioning, AKS chooses the sizes and numbers of nodes"));
}

std::int64_t users_total(const Fit& fit, std::int64_t WorkloadFit::* count) {
  std::int64_t total = 0;
  for (const WorkloadFit& row : fit.workloads) total += row.workload.system ? 0 : row.*count;
  return total;
}

}  // namespace

std::int64_t Fit::placed() const { return users_total(*this, &WorkloadFit::placed); }
std::int64_t Fit::pending() const { return users_total(*this, &WorkloadFit::pending); }

std::expected<Fit, std::vector<core::Diagnostic>> fit(const Question& question) {
  const config::Cluster& cluster = question.cluster;
  workload::Platform platform = platform_of(cluster);
  platform.default_namespace = question.default_namespace;
  platform.provisions_nodes = config::provisions_nodes(cluster);
  workload::Inventory inventory = workload::take_inventory(question.documents, platform);
  inventory.diagnostics.append_range(check_layout(cluster, question.catalog));
  if (core::has_errors(inventory.diagnostics)) return std::unexpected(std::move(inventory.diagnostics));

  std::vector<workload::Workload> workloads = with_system(cluster, std::move(inventory.workloads));
  const scheduler::Roster roster = scheduler::make_roster(workloads);
  Trial trial{&cluster, &question.catalog, &roster, question.losses, question.peak};
  Provisioning provisioning;
  if (platform.provisions_nodes) {
    provisioning = plan_provisioning(cluster, question.catalog, roster, inventory.node_pools);
    trial.provisions = provisioning.provisions;
    trial.least_priority = std::numeric_limits<int>::min();
  }
  Trial first = trial;
  first.traced = question.trace;
  Outcome outcome = play(first);

  OtherSizes sizes = question.other_sizes;
  sizes.resize(cluster.node_pools.size());
  Remedies remedies(trial, outcome, sizes);
  Fit answer{.cluster = cluster.name,
             .losses = question.losses,
             .diagnostics = std::move(inventory.diagnostics),
             .other_monthly = question.other_monthly,
             .uncounted = std::move(inventory.uncounted)};
  describe_nodes(outcome, answer);
  describe_workloads(outcome, remedies, answer);
  add_refusals(provisioning, answer);
  add_warnings(trial, outcome, inventory.budgets, answer);
  if (question.suggest) add_suggestion(question, trial, sizes, answer);
  answer.budgets = std::move(inventory.budgets);
  answer.trace = std::move(outcome.trace);
  for (std::size_t each = 0; each < workloads.size(); ++each)
    answer.workloads[each].workload = std::move(workloads[each]);
  return answer;
}

}  // namespace azkctl::placement
