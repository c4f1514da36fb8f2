// The labels are those of https://learn.microsoft.com/azure/aks/use-labels, in the letter case of real nodes.
#include "fit/placement/layout.h"

#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/core/text.h"
#include "catalog/node.h"
#include "config/defaults.h"
#include "fit/placement/node_cost.h"

namespace azkctl::placement {
namespace {

using config::Cluster;
using config::NodePool;
using workload::Labels;

constexpr std::string_view unknown_digits = "00000000";
constexpr auto spot_key = "kubernetes.azure.com/scalesetpriority";

bool on_aks(const Cluster& cluster) { return cluster.plane == config::Plane::Aks; }
bool runs_windows(const NodePool& pool) { return config::os(pool) == config::Os::Windows; }

std::optional<catalog::Partitions> partitions_in(const NodePool& pool, const catalog::Size& size) {
  return pool.gpu.partition ? catalog::partitions_of(size, format_as(*pool.gpu.partition)) : std::nullopt;
}

// https://learn.microsoft.com/azure/aks/aks-managed-gpu-nodes
void add_partitions(const NodePool& written, Pool& pool, scheduler::Group& group) {
  const std::optional<catalog::Partitions> partitions = partitions_in(written, pool.size);
  if (!partitions) return;
  const std::string strategy = core::lower(core::text_at(*written.arm, "/properties/gpuProfile/nvidia/migStrategy"));
  pool.partition_resource = partitions->resource;
  pool.has_strategy = strategy == "single" || strategy == "mixed";
  if (strategy == "mixed") group.gpu_resource = partitions->resource;
}

void set_all(Labels& labels, std::initializer_list<std::string_view> keys, const std::string& value) {
  for (const std::string_view key : keys) labels[std::string(key)] = value;
}

void add_aks_labels(const Cluster& cluster, const NodePool& pool, const catalog::Size& size, Labels& labels) {
  constexpr std::size_t longest_value = 63;
  std::string group = config::node_resource_group(cluster).substr(0, longest_value);
  group.erase(group.find_last_not_of("-_.") + 1);
  const std::string os_sku = pool.os_sku.value_or(runs_windows(pool) ? "Windows2022" : "Ubuntu");
  const bool ephemeral = os_disk_of(cluster, pool, size).ephemeral;

  set_all(labels, {"agentpool", "kubernetes.azure.com/agentpool"}, pool.name);
  set_all(labels, {"storageprofile", "kubernetes.azure.com/storageprofile"}, ephemeral ? "ephemeral" : "managed");
  labels["kubernetes.azure.com/cluster"] = group;
  labels["kubernetes.azure.com/mode"] = core::lower(format_as(config::mode(cluster, pool)));
  labels["kubernetes.azure.com/role"] = "agent";
  labels["kubernetes.azure.com/os-sku"] = os_sku;
  labels["kubernetes.azure.com/nodepool-type"] = "VirtualMachineScaleSets";
  labels["kubernetes.azure.com/priority"] = pool.spot ? "spot" : "regular";
  labels["kubernetes.azure.com/sku-cpu"] = fmt::to_string(size.vcpus);
  labels["kubernetes.azure.com/sku-memory"] = fmt::to_string(std::lround(size.memory_gib * 1024));
  if (!ephemeral)
    set_all(labels, {"storagetier", "kubernetes.azure.com/storagetier"},
            size.premium_io ? "Premium_LRS" : "Standard_LRS");
  if (catalog::gpus_of(size).vendor == "nvidia")
    set_all(labels, {"accelerator", "kubernetes.azure.com/accelerator"}, "nvidia");
  if (runs_windows(pool)) {
    labels["node.kubernetes.io/windows-build"] = os_sku.ends_with("2019")   ? "10.0.17763"
                                                 : os_sku.ends_with("2025") ? "10.0.26100"
                                                                            : "10.0.20348";
  }
}

void apply_estimate(Estimate estimate, bool windows, scheduler::Room& room) {
  if (estimate == Estimate::Likely) return;
  const double factor = 1 + (estimate == Estimate::Low ? -catalog::estimate_error : catalog::estimate_error);
  for (const auto each : {scheduler::Memory, scheduler::Storage})
    room[each] = std::llround(static_cast<double>(room[each]) * factor);
  // No source gives the system pods of a Windows node. At worst they are taken to be those of a Linux node.
  if (estimate == Estimate::Low && windows) {
    room[scheduler::Cpu] -= 350;
    room[scheduler::Memory] -= std::int64_t{470} << 20U;
    room[scheduler::Pods] -= 6;
  }
}

// Without the labels of its zone.
scheduler::Group group_of(const Cluster& cluster, const NodePool& pool, const catalog::Size& size) {
  scheduler::Group group{.labels = {pool.labels.begin(), pool.labels.end()},
                         .allocatable = room_of(cluster, pool, size)};
  Labels& labels = group.labels;
  set_all(labels, {workload::os_label, "beta.kubernetes.io/os"}, runs_windows(pool) ? "windows" : "linux");
  set_all(labels, {"kubernetes.io/arch", "beta.kubernetes.io/arch"}, size.arm64 ? "arm64" : "amd64");
  set_all(labels, {workload::size_label, "beta.kubernetes.io/instance-type"}, size.name);
  set_all(labels, {"topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"}, cluster.location);
  if (pool.spot) labels[spot_key] = "spot";
  if (on_aks(cluster)) {
    add_aks_labels(cluster, pool, size, labels);
  } else {
    labels[marks::pool_label] = pool.name;
  }
  for (const config::Taint& taint : pool.taints) group.taints.push_back(taint_of(taint));
  if (on_aks(cluster) && pool.spot && !std::ranges::contains(group.taints, spot_key, &workload::Taint::key))
    group.taints.push_back({spot_key, "spot", "NoSchedule"});
  if (const catalog::Gpus gpus = catalog::gpus_of(size); gpus.count > 0) group.gpu_resource = gpus.vendor + ".com/gpu";
  return group;
}

int fault_domains_of(const Cluster& cluster, const NodePool& pool, const catalog::Catalog& catalog) {
  constexpr int most = 5;
  const int in_region = catalog.region(cluster.location).value_or(catalog::Region()).fault_domains.value_or(2);
  return std::clamp(pool.fault_domains.value_or(pool.compute == config::Compute::AvailabilitySet ? in_region : 1), 1,
                    most);
}

void add_pool(const Cluster& cluster, const NodePool& pool, const catalog::Catalog& catalog, Estimate estimate,
              Layout& layout) {
  const catalog::Size size = catalog.size(pool.vm_size).value();
  const catalog::Offer offer = catalog.offer(cluster.location, size.name).value_or(catalog::Offer());
  const std::optional<NodeCost> cost = node_cost(cluster, pool, {size, offer});
  const std::vector<int> zones = pool.zones.value_or(std::vector<int>());
  const int initial = config::initial_count(pool);
  Pool& made = layout.pools.emplace_back(
      Pool{.name = pool.name,
           .path = config::item_path("spec.nodePools", layout.pools.size()),
           .size = size,
           .hourly = cost.transform(&NodeCost::hourly),
           .has_unpriced_disk = cost && cost->has_unpriced_disk,
           .windows = runs_windows(pool),
           .spot = pool.spot.has_value(),
           .autoscales = pool.autoscale.has_value(),
           .initial = initial,
           .most = pool.autoscale ? std::min(pool.autoscale->max, most_nodes) : initial,
           .node_prefix = !on_aks(cluster)     ? core::lower(fmt::format("{}-{}-", cluster.name, pool.name))
                          : runs_windows(pool) ? "aks" + pool.name
                                               : fmt::format("aks-{}-{}-vmss", pool.name, unknown_digits),
           .first_group = static_cast<int>(layout.groups.size()),
           .group_count = zones.empty() ? fault_domains_of(cluster, pool, catalog) : static_cast<int>(zones.size())});

  scheduler::Group group = group_of(cluster, pool, size);
  apply_estimate(estimate, made.windows, group.allocatable);
  add_partitions(pool, made, group);
  for (int each = 0; each < made.group_count; ++each) {
    const std::string zone = zones.empty() ? "" : fmt::format("{}-{}", cluster.location, zones[each]);
    set_all(group.labels, {workload::zone_label, "failure-domain.beta.kubernetes.io/zone"},
            zones.empty() ? fmt::to_string(each) : zone);
    set_all(group.labels, {workload::disk_zone_label}, zone);
    layout.groups.push_back(group);
    layout.sites.push_back({static_cast<int>(layout.pools.size()) - 1, zones.empty() ? 0 : zones[each]});
  }
}

// Its machines are nodes too: DaemonSets run there, and a spread constraint counts their zones.
void add_control_plane(const Cluster& cluster, const catalog::Catalog& catalog, Estimate estimate, Layout& layout) {
  constexpr auto role = "node-role.kubernetes.io/control-plane";
  const config::Kubeadm& kubeadm = *cluster.control_plane.kubeadm;
  add_pool(cluster,
           {.name = std::string(config::control_plane_pool),
            .vm_size = kubeadm.vm_size,
            .count = kubeadm.count,
            .zones = kubeadm.zones,
            .os_disk = kubeadm.os_disk,
            .labels = {{role, ""}, {"node.kubernetes.io/exclude-from-external-load-balancers", ""}},
            .taints = {{.key = role}},
            .compute = kubeadm.compute,
            .fault_domains = kubeadm.fault_domains,
            .image = kubeadm.image,
            .image_disk = kubeadm.image_disk},
           catalog, estimate, layout);
  Pool& pool = layout.pools.back();
  pool.path = "spec.controlPlane.kubeadm";
  pool.is_control_plane = true;
  for (const int group : pool.groups()) layout.groups[group].labels.erase(marks::pool_label);
}

}  // namespace

Layout lay_out(const Cluster& cluster, const catalog::Catalog& catalog, Estimate estimate) {
  Layout layout;
  for (const NodePool& pool : cluster.node_pools) add_pool(cluster, pool, catalog, estimate, layout);
  if (cluster.control_plane.kubeadm) add_control_plane(cluster, catalog, estimate, layout);
  return layout;
}

void add_provision(const Cluster& cluster, const Provision& provision, const catalog::Catalog& catalog,
                   Estimate estimate, Layout& layout) {
  add_pool(cluster, provision.machines, catalog, estimate, layout);
  Pool& pool = layout.pools.back();
  pool.name = fmt::format("{}/{}{}", provision.provisioner.name, pool.size.name, pool.spot ? "/spot" : "");
  if (std::ranges::count(layout.pools, pool.name, &Pool::name) > 1)
    pool.name += fmt::format("/{}", layout.pools.size());
  pool.path = "spec.controlPlane.aks";
  pool.node_prefix = fmt::format("aks-{}-{}", provision.provisioner.name, layout.pools.size());
  pool.provisioner = provision.provisioner;
  pool.autoscales = true;
  pool.initial = 0;
  pool.most = most_nodes;
  for (const int each : pool.groups()) {
    scheduler::Group& group = layout.groups[each];
    for (const char* key : {"agentpool", "kubernetes.azure.com/agentpool", "kubernetes.azure.com/nodepool-type"})
      group.labels.erase(key);
    for (const auto& [key, value] : provision.labels) group.labels[key] = value;
    group.taints = provision.taints;
  }
}

std::vector<core::Diagnostic> check_layout(const Cluster& cluster, const catalog::Catalog& catalog) {
  std::vector<core::Diagnostic> found;
  std::int64_t nodes = 0;
  const auto check = [&](const std::string& path, const std::string& size, int count) {
    nodes += count;
    if (catalog.size(size)) return;
    found.push_back(cluster.source.diagnose(
        "unknown-node", path + ".vmSize", fmt::format("the catalog has no size {}, so its nodes are unknown", size),
        "`azkctl check` looks for a misspelling, and `azkctl catalog update` for new sizes"));
  };
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i)
    check(config::item_path("spec.nodePools", i), cluster.node_pools[i].vm_size,
          config::initial_count(cluster.node_pools[i]));
  if (const auto& kubeadm = cluster.control_plane.kubeadm)
    check("spec.controlPlane.kubeadm", kubeadm->vm_size, kubeadm->count);
  if (nodes > most_nodes) {
    found.push_back(
        cluster.source.diagnose("file-limit", "spec.nodePools",
                                fmt::format("the pools have {} nodes, and fit stops at {}", nodes, most_nodes)));
  }
  return found;
}

scheduler::Room room_of(const Cluster& cluster, const NodePool& pool, const catalog::Size& size) {
  const catalog::NodeSetup setup{
      .aks = on_aks(cluster),
      .version = pool.kubernetes_version ? pool.kubernetes_version : cluster.kubernetes_version,
      .windows = runs_windows(pool),
      .max_pods = config::max_pods(cluster, pool),
      .os_disk_gib = os_disk_of(cluster, pool, size).gib};
  const auto [millicores, memory, storage] = catalog::allocatable(size, setup);
  // The disk driver has one setting for all nodes.
  const bool reserves_slot =
      std::ranges::any_of(cluster.node_pools, [](const NodePool& each) { return each.image_disk.has_value(); });
  const std::optional<catalog::Partitions> partitions = partitions_in(pool, size);
  return {millicores,
          memory,
          storage,
          partitions ? partitions->count : catalog::gpus_of(size).count,
          std::min(setup.max_pods, most_pods_on_node),
          size.data_disks - (reserves_slot ? 1 : 0)};
}

workload::Taint taint_of(const config::Taint& taint) {
  return {taint.key, taint.value.value_or(""), std::string(format_as(taint.effect))};
}

std::string node_name(const Pool& pool, int index) {
  std::array<char, 8> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), index, 36).ptr;
  return fmt::format("{}{:0>6}", pool.node_prefix, std::string_view(digits.data(), end));
}

std::string portable_node_name(const std::string& name) {
  const std::vector<std::string_view> parts = core::split(name, '-');
  const bool is_of_aks =
      parts.size() == 4 && parts[0] == "aks" && parts[3].starts_with("vmss") && core::parse_integer(parts[2]);
  return is_of_aks ? fmt::format("aks-{}-{}-{}", parts[1], unknown_digits, parts[3]) : name;
}

}  // namespace azkctl::placement
