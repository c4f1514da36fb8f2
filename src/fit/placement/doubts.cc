// Where an outcome rests on an estimate, on chance, or on what the files do not say.

#include <algorithm>

#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/node.h"
#include "config/defaults.h"
#include "fit/placement/explanations.h"

namespace azkctl::placement {
namespace {

using Doubts = std::vector<core::Diagnostic>;

core::Diagnostic as_note(core::Diagnostic diagnostic) {
  diagnostic.severity = core::Severity::Note;
  return diagnostic;
}

// If none is, the low estimate gives the same outcome, and need not be played.
bool is_any_node_nearly_full(Trial trial, const Outcome& outcome) {
  trial.estimate = Estimate::Low;
  const Layout low = layout_for(trial);
  return std::ranges::any_of(outcome.board.nodes(), [&](const scheduler::Node& node) {
    return std::ranges::any_of(scheduler::all_resources,
                               [&](auto each) { return node.used[each] > low.groups[node.group].allocatable[each]; });
  });
}

void try_estimate(Trial trial, Estimate estimate, const Outcome& likely, Doubts& doubts) {
  trial.estimate = estimate;
  const Outcome other = play(trial);
  const bool has_windows = std::ranges::any_of(likely.layout.pools, &Pool::windows);
  const std::string premise =
      fmt::format("with {:g}% {} memory and disk on each node{}", catalog::estimate_error * 100,
                  estimate == Estimate::Low ? "less" : "more",
                  estimate == Estimate::Low && has_windows ? ", and system pods on Windows as on Linux" : "");
  const std::vector<std::int64_t> before = likely.pending();
  const std::vector<std::int64_t> after = other.pending();
  for (int each = 0; each < std::ssize(before); ++each) {
    if (before[each] == after[each] || likely.workload(each).system) continue;
    doubts.push_back(warning_on(likely.workload(each), "near-limit",
                                fmt::format("is near a limit that is an estimate: {}, {} would be pending, not {}",
                                            premise, core::counted(after[each], "pod"), before[each])));
  }
  for (const Pool& pool : likely.layout.pools) {
    if (pool.provisioner || likely.size_of(pool) == other.size_of(pool)) continue;
    doubts.push_back(
        warning_at(*trial.cluster, "near-limit", pool.path + ".name",
                   fmt::format("the pool {} is near a limit that is an estimate: {}, it would have {}, not {}",
                               pool.name, premise, core::counted(other.size_of(pool), "node"), likely.size_of(pool))));
  }
}

void add_chances(const Trial& trial, const Outcome& outcome, Doubts& doubts) {
  const auto names = [&](const std::set<int>& pools) {
    std::vector<std::string> all;
    all.reserve(pools.size());
    for (const int each : pools) all.push_back(outcome.layout.pools[each].name);
    return core::join(all, " or ");
  };
  const bool is_random = trial.cluster->plane == config::Plane::Aks;
  for (const auto& [number, chance] : outcome.chances) {
    const workload::Workload& workload = outcome.workload(number);
    if (workload.system) continue;
    if (chance.pools.size() > 1) {
      doubts.push_back(as_note(warning_on(
          workload, "autoscaler-choice",
          fmt::format("can make the pool {} grow: {}, and the pool that wastes least is shown", names(chance.pools),
                      is_random ? "AKS's autoscaler picks at random"
                                : "the autoscaler weighs all that is pending at that moment"),
          "if the pool matters, choose one with a nodeSelector")));
    }
    if (!chance.zonal_pools.empty()) {
      doubts.push_back(
          as_note(warning_on(workload, "autoscaler-choice",
                             fmt::format("needs new nodes of {} in certain zones: the autoscaler assumes a "
                                         "zone at random, and Azure picks the real one",
                                         names(chance.zonal_pools)),
                             "use one pool for each zone, so that a new node's zone is certain")));
    }
  }
}

void add_unmodelled(const Trial& trial, const Outcome& outcome, Doubts& doubts) {
  const config::Cluster& cluster = *trial.cluster;
  const auto note = [&](const std::string& path, std::string message) {
    doubts.push_back(warning_at(cluster, "not-modelled", path, std::move(message)));
  };
  const auto is_set = [&](const std::string& path) {
    return cluster.source.is_written(path) || cluster.source.is_patched(path);
  };
  for (const Pool& pool : outcome.layout.pools) {
    if (cluster.plane != config::Plane::Aks && is_set(pool.path + ".arm"))
      note(pool.path + ".arm", "an arm patch is not modelled: the nodes are taken to be as without it");
    for (const char* key : {"gpu.driver", "kubeletDisk", "arm.properties.workloadRuntime"}) {
      if (const std::string path = fmt::format("{}.{}", pool.path, key); is_set(path))
        note(path, "this setting is not modelled: the nodes are taken to be as without it");
    }
  }
  const std::string aks = "spec.controlPlane.aks.";
  if (config::provisions_nodes(cluster))
    note(aks + (is_set(aks + "automatic") ? "automatic" : "nodeAutoProvisioning"),
         "the nodes that AKS provisions are an estimate: each has the cheapest size that holds a pod, and Karpenter "
         "may choose fewer and larger ones");
  for (const char* key :
       {"monitoring", "keyVaultSecrets", "azurePolicy", "appRouting", "keda", "prometheus", "defender", "imageCleaner",
        "costAnalysis", "verticalPodAutoscaler", "istio", "flux", "storage.blob", "arm.properties.addonProfiles"}) {
    if (!is_set(aks + key)) continue;
    note(aks + key, "the pods of AKS's own add-ons are not counted");
    break;
  }
  const bool loses_zone = std::ranges::contains(trial.losses, Loss::Kind::Zone, &Loss::kind);
  for (const Pool& pool : outcome.layout.pools) {
    if (loses_zone && !pool.provisioner && outcome.layout.sites[pool.first_group].zone == 0)
      note(pool.path,
           fmt::format(
               "the pool {} has no zones and is taken to survive, though Azure may have put its nodes in the lost zone",
               pool.name));
  }
}

}  // namespace

Doubts doubts_about(const Trial& trial, const Outcome& outcome) {
  Doubts doubts;
  if (is_any_node_nearly_full(trial, outcome)) try_estimate(trial, Estimate::Low, outcome, doubts);
  if (!outcome.waiting.empty() || !outcome.stranded.empty() || !outcome.chances.empty())
    try_estimate(trial, Estimate::High, outcome, doubts);
  if (!config::provisions_nodes(*trial.cluster)) add_chances(trial, outcome, doubts);
  add_unmodelled(trial, outcome, doubts);
  return doubts;
}

}  // namespace azkctl::placement
