// Warnings about pods that get a node, and may still fail to start or be lost together; and about disruption budgets.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"
#include "fit/placement/explanations.h"

namespace azkctl::placement {
namespace {

using Findings = std::vector<core::Diagnostic>;

// Whether the pod's author has thought of this label.
bool mentions(const workload::Pod& pod, std::string_view key_end) {
  return std::ranges::any_of(pod.selected_labels(),
                             [&](const workload::Requirement& each) { return each.key.ends_with(key_end); });
}

std::vector<std::string> pools_where(const Outcome& outcome, std::span<const int> pools, bool (*test)(const Pool&)) {
  std::vector<std::string> names;
  for (const int each : pools) {
    if (test(outcome.layout.pools[each])) names.push_back(outcome.layout.pools[each].name);
  }
  return names;
}

void warn_of_platform(const Outcome& outcome, const workload::Workload& workload, std::span<const int> eligible,
                      Findings& found) {
  const workload::Pod& pod = workload.pod;
  const auto on_windows = pools_where(outcome, eligible, [](const Pool& pool) { return pool.windows; });
  const auto on_linux = pools_where(outcome, eligible, [](const Pool& pool) { return !pool.windows; });
  const bool has_chosen =
      mentions(pod, "kubernetes.io/os") || mentions(pod, "windows-build") || mentions(pod, "os-sku");
  if (pod.os == workload::Os::Windows && !on_linux.empty() && !has_chosen) {
    found.push_back(
        warning_on(workload, "other-os",
                   fmt::format("is for Windows, and can land on Linux nodes of {}", fmt::join(on_linux, ", ")),
                   "add nodeSelector: {kubernetes.io/os: windows}"));
  } else if (!on_windows.empty() &&
             (pod.os == workload::Os::Linux || (pod.os == workload::Os::Unknown && !has_chosen))) {
    found.push_back(warning_on(
        workload, "other-os",
        fmt::format("can land on Windows nodes of {}, where a Linux image cannot start", fmt::join(on_windows, ", ")),
        "add nodeSelector: {kubernetes.io/os: linux}, or taint the Windows pool"));
  }
  const auto on_arm = pools_where(outcome, eligible, [](const Pool& pool) { return pool.size.arm64; });
  if (!on_arm.empty() && on_arm.size() < eligible.size() && !mentions(pod, "kubernetes.io/arch")) {
    found.push_back(
        warning_on(workload, "other-architecture",
                   fmt::format("can land on both amd64 nodes and the arm64 nodes of {}", fmt::join(on_arm, ", ")),
                   "build its images for both, or select kubernetes.io/arch"));
  }
}

void warn_of_single_failure(const Outcome& outcome, int number, Findings& found) {
  const workload::Workload& workload = outcome.workload(number);
  const std::vector<int>& pod_nodes = outcome.board.pod_nodes(number);
  if (pod_nodes.size() < 2 || workload.is_daemon() || workload.is_batch()) return;
  if (std::ranges::all_of(pod_nodes, [&](int node) { return outcome.layout.pools[outcome.site_of(node).pool].spot; })) {
    found.push_back(warning_on(
        workload, "all-on-spot",
        fmt::format("has all {} replicas on Spot nodes, which Azure may evict all at once", pod_nodes.size()),
        fmt::format("keep some replicas on {}; `--lose spot` shows what would happen",
                    outcome.has_provisions() ? "on-demand nodes" : "a regular pool")));
  }
  // Karpenter picks each node's zone as it goes.
  const int zone = outcome.has_provisions() ? 0 : outcome.site_of(pod_nodes.front()).zone;
  if (zone != 0 && std::ranges::all_of(pod_nodes, [&](int node) { return outcome.site_of(node).zone == zone; })) {
    found.push_back(warning_on(workload, "one-zone",
                               fmt::format("has all {} replicas in zone {}", pod_nodes.size(), zone),
                               fmt::format("spread the replicas over {}; `--lose zone={}` shows what would happen",
                                           workload::zone_label, zone)));
  }
}

void warn_of_disks(const Outcome& outcome, int number, std::map<std::string, int>& attached, Findings& found) {
  const workload::Workload& workload = outcome.workload(number);
  const std::vector<int>& pod_nodes = outcome.board.pod_nodes(number);
  if (pod_nodes.empty()) return;
  for (const workload::Volume& volume : workload.pod.volumes) {
    if (!volume.disk || volume.claim.empty()) continue;
    const int first = attached.try_emplace(volume.claim, pod_nodes.front()).first->second;
    if (std::ranges::all_of(pod_nodes, [&](int node) { return node == first; })) continue;
    found.push_back(warning_on(
        workload, "shared-disk",
        fmt::format(
            "needs the disk {} on several nodes, but a disk attaches to only one node: the other pods will not start",
            volume.claim),
        "use a StatefulSet with volumeClaimTemplates, or a class of Azure Files"));
  }
  if (std::ranges::none_of(workload.pod.volumes, &workload::Volume::premium)) return;
  for (const int node : pod_nodes) {
    const Pool& pool = outcome.layout.pools[outcome.site_of(node).pool];
    if (pool.size.premium_io) continue;
    found.push_back(
        warning_on(workload, "premium-volume",
                   fmt::format("lands on {}, whose {} cannot attach its Premium disk", pool.name, pool.size.name),
                   pool.provisioner ? "select karpenter.azure.com/sku-storage-premium-capable: \"true\""
                                    : "use a size with an s in its name, or a Standard storage class"));
    return;
  }
}

bool has_device_plugin(const Outcome& outcome) {
  return std::ranges::any_of(outcome.daemons,
                             [&](int each) { return outcome.workload(each).name.contains("device-plugin"); });
}

}  // namespace

core::Diagnostic warning_on(const workload::Workload& workload, std::string rule, const std::string& message,
                            std::string help, core::Position position) {
  return {.severity = core::Severity::Warning,
          .rule = std::move(rule),
          .file = workload.origin.file,
          .position = position.line > 0 ? position : workload.origin.position,
          .message = fmt::format("{} {}", workload, message),
          .help = std::move(help)};
}

core::Diagnostic warning_at(const config::Cluster& cluster, std::string rule, std::string path, std::string message) {
  core::Diagnostic warning = cluster.source.diagnose(std::move(rule), std::move(path), std::move(message));
  warning.severity = core::Severity::Warning;
  return warning;
}

Findings placement_warnings(const Outcome& outcome, const std::vector<std::vector<int>>& eligible) {
  Findings found;
  std::map<std::string, int> attached;  // The first node of each shared disk.
  bool lacks_plugin = !has_device_plugin(outcome);
  for (int number = 0; number < std::ssize(eligible); ++number) {
    const workload::Workload& workload = outcome.workload(number);
    if (workload.system) continue;
    warn_of_platform(outcome, workload, eligible[number], found);
    warn_of_single_failure(outcome, number, found);
    warn_of_disks(outcome, number, attached, found);
    const bool uses_gpus =
        outcome.board.roster().demands[number].need[scheduler::Gpus] > 0 && !outcome.board.pod_nodes(number).empty();
    if (uses_gpus && std::exchange(lacks_plugin, false)) {
      found.push_back(warning_on(workload, "device-plugin",
                                 "is placed as if a device plugin offered the GPUs, and the files have none",
                                 "install the GPU maker's device plugin, or the pods stay Pending"));
    }
  }
  return found;
}

Findings budget_warnings(const Outcome& outcome, std::span<const workload::Budget> budgets) {
  Findings found;
  const std::vector<std::int64_t> pending = outcome.pending();
  std::map<int, const workload::Budget*> budget_of;  // By workload.
  for (const workload::Budget& budget : budgets) {
    const auto warn = [&](const std::string& words, std::string help) {
      found.push_back({core::Severity::Warning, "blocking-budget", budget.origin.file, budget.origin.position, "",
                       fmt::format("PodDisruptionBudget {} would block an upgrade: {}", budget.name, words), "",
                       std::move(help)});
    };
    std::int64_t running = 0;
    std::int64_t expected = 0;
    for (int number = 0; number < std::ssize(pending); ++number) {
      const workload::Workload& workload = outcome.workload(number);
      if (workload.is_daemon() || !selects(budget.pods, workload.pod)) continue;
      running += std::ssize(outcome.board.pod_nodes(number));
      expected += std::ssize(outcome.board.pod_nodes(number)) + pending[number];
      if (const auto [other, is_first] = budget_of.try_emplace(number, &budget); !is_first)
        warn(fmt::format("{} also has the budget {}, and a pod with two budgets cannot be evicted", workload,
                         other->second->name),
             "keep only one of the two budgets");
    }
    const std::int64_t kept = budget.kept_of(expected);
    if (running == 0 || running > kept) continue;
    warn(fmt::format("it keeps {} available and {} will run, so none can be evicted", core::counted(kept, "pod"),
                     running),
         running < expected ? "make room for the pending pods"
                            : "use maxUnavailable: 1, or more replicas than minAvailable");
  }
  return found;
}

}  // namespace azkctl::placement
