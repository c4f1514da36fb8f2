#include "fit/placement/remedies.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/node.h"
#include "catalog/search.h"
#include "catalog/size_name.h"
#include "config/defaults.h"

namespace azkctl::placement {
namespace {

bool has_room(const scheduler::Room& room, const scheduler::Room& taken, const scheduler::Room& need) {
  return std::ranges::all_of(scheduler::all_resources,
                             [&](auto each) { return need[each] == 0 || need[each] + taken[each] <= room[each]; });
}

// The setting with which the size offers its GPUs as `device`: "" if it needs none, and none if it cannot.
std::optional<std::string> setting_for(std::string_view device, const catalog::Size& size) {
  if (catalog::gpus_of(size).vendor + ".com/gpu" == device) return "";
  for (const std::string_view profile : spellings(config::GpuPartition())) {
    if (const auto partitions = catalog::partitions_of(size, profile); partitions && partitions->resource == device)
      return fmt::format(", with gpu.partition: {}", profile);
  }
  return std::nullopt;
}

}  // namespace

bool Remedies::has_fixed_pools() const { return !config::provisions_nodes(*trial_.cluster); }

std::string Remedies::larger_node(int pool, int workload) const {
  if (pool >= std::ssize(sizes_) || !has_fixed_pools()) return {};
  const Pool& laid = outcome_.layout.pools[pool];
  const scheduler::Room& need = trial_.roster->demands[workload].need;
  const scheduler::Room& taken = outcome_.sample_of(laid).node.used;
  const auto holds = [&](const config::NodePool& written, const catalog::Size& size) {
    return has_room(room_of(*trial_.cluster, written, size), taken, need);
  };
  std::vector<std::string> remedies;

  // The fewest vCPUs, then the most alike, then the cheapest.
  config::NodePool written = trial_.cluster->node_pools[pool];
  const catalog::SizeName name = catalog::parse_size_name(laid.size.name);
  const catalog::Size* best = nullptr;
  const auto rank = [&](const catalog::Size& size) {
    return std::pair(size.vcpus, catalog::distance(name, catalog::parse_size_name(size.name)));
  };
  for (const auto& [size, offer] : sizes_[pool]) {
    if (size.vcpus < laid.size.vcpus || size.memory_gib < laid.size.memory_gib ||
        (best != nullptr && size.vcpus > best->vcpus))
      continue;
    if (holds(written, size) && (best == nullptr || rank(size) < rank(*best))) best = &size;
  }
  if (best != nullptr) remedies.push_back(best->name + " fits");

  // AKS reserves memory for each pod slot.
  for (const int slots : {110, 50, 30}) {
    written.max_pods = slots;
    if (!holds(written, laid.size)) continue;
    remedies.push_back(fmt::format("maxPods: {} leaves enough room", slots));
    break;
  }
  written = trial_.cluster->node_pools[pool];
  for (int gib = 64; gib <= 2048 && need[scheduler::Storage] > 0; gib *= 2) {
    written.os_disk.size_gib = gib;
    if (!holds(written, laid.size)) continue;
    remedies.insert(remedies.begin(), fmt::format("osDisk.sizeGiB: {} is enough", gib));
    break;
  }
  return core::join(remedies, ", or ");
}

std::string Remedies::gpu_pool(int workload) const {
  const scheduler::Room& need = trial_.roster->demands[workload].need;
  const std::string_view device = scheduler::missing_device(outcome_.workload(workload).pod, {});
  if (!has_fixed_pools() || !(device.ends_with(".com/gpu") || device.starts_with("nvidia.com/mig-")) ||
      std::ranges::contains(outcome_.board.groups(), device, &scheduler::Group::gpu_resource))
    return {};
  const scheduler::Room& taken = outcome_.sample_of(outcome_.layout.pools.front()).node.used;
  for (const auto& [size, offer] :
       catalog::search(*trial_.catalog, {.region = trial_.cluster->location, .name = "Standard_N"})) {
    const std::optional<std::string> setting = setting_for(device, size);
    if (setting && has_room(room_of(*trial_.cluster, {}, size), taken, need))
      return fmt::format("no pool has such GPUs; the cheapest size that fits is {}{}", size.name, *setting);
  }
  return {};
}

std::string Remedies::more_nodes(int pool, int workload) {
  const Pool& laid = outcome_.layout.pools[pool];
  if (laid.is_control_plane || !has_fixed_pools()) return {};
  const auto is_enough = [&](int nodes) {
    const std::vector<std::int64_t>* pending = pending_with(pool, nodes);
    return pending != nullptr && (*pending)[workload] == 0;
  };
  int too_few = laid.most;
  int enough = too_few + 1;
  for (int stride = 2; enough <= most_nodes_in_pool && !is_enough(enough); stride *= 2) {
    too_few = enough;
    enough = enough < most_nodes_in_pool ? std::min(enough + stride, most_nodes_in_pool) : enough + 1;
  }
  if (enough > most_nodes_in_pool) return {};
  while (enough - too_few > 1) {
    const int middle = std::midpoint(too_few, enough);
    (is_enough(middle) ? enough : too_few) = middle;
  }
  return fmt::format("{}: {} places all pods", laid.autoscales ? "autoscale.max" : "count", enough);
}

const std::vector<std::int64_t>* Remedies::pending_with(int pool, int nodes) {
  if (const auto found = tried_.find({pool, nodes}); found != tried_.end()) return &found->second;
  if (effort_left_ <= 0) return nullptr;
  config::Cluster cluster = *trial_.cluster;
  config::NodePool& written = cluster.node_pools[pool];
  if (written.autoscale) {
    written.autoscale->max = nodes;
  } else {
    written.count = nodes;
  }
  Trial trial = trial_;
  trial.cluster = &cluster;
  const Outcome outcome = play(trial);
  effort_left_ -= effort_of(outcome);
  return &(tried_[{pool, nodes}] = outcome.pending());
}

}  // namespace azkctl::placement
