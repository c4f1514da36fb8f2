// The rows of the field table for a pool. node_format.cc has those for its nodes' hardware and system.

#include "base/core/azure_types.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

constexpr Change default_comes_back =
    in_place("deleting the line restores the default once; later changes made in Azure stay");
constexpr Change removed_from_nodes = in_place("an entry that you remove from the file is removed from the nodes");

std::vector<Row<NodePool>> size_rows() {
  const auto autoscale = object<Autoscale>({
      row("min", &Autoscale::min, integer(0),
          {.meaning = "The minimum number of nodes.",
           .required = true,
           .arm = {.path = "minCount", .azurerm = "min_count", .takes_zero = true, .by_hand = true}}),
      row("max", &Autoscale::max, integer(0),
          {.meaning = "The maximum number of nodes.",
           .required = true,
           .arm = {.path = "maxCount", .azurerm = "max_count", .by_hand = true}}),
  });
  return {
      row("name", &NodePool::name, name(),
          {.meaning = "The pool's name.",
           .required = true,
           .change = {in_place("a new name creates a new pool; a pool that you remove from the file stays until "
                               "`--prune`, which drains it first")}}),
      row("vmSize", &NodePool::vm_size, name(),
          {.meaning = "The VM size, as Standard_D4ds_v5.",
           .required = true,
           .change = {replaces("", only_aks),
                      rolls("a size that needs another image, disk controller or ephemeral disk replaces the pool",
                            outside_aks)},
           .arm = {"vmSize", "vm_size"}}),
      row("count", &NodePool::count, integer(0),
          {.meaning = "The number of nodes. With autoscale, it is used only when the pool is created.",
           .fallback = "3, or autoscale.min",
           .change = {in_place(
               "nodes are drained before they are removed; deleting the line restores the default once")},
           .arm = {.path = "count", .azurerm = "node_count count", .takes_zero = true, .by_hand = true}}),
      row("autoscale", &NodePool::autoscale, autoscale,
          {.meaning = "Lets the cluster autoscaler set the count.",
           .change = {in_place("the autoscaler then sets the count; deleting the line keeps the current count")},
           .arm = {.path = "enableAutoScaling",
                   .azurerm = "auto_scaling_enabled enable_auto_scaling",
                   .by_hand = true}}),
      row("mode", &NodePool::mode, choice<Mode>(),
          {.meaning = "System pools run the cluster's system pods, such as CoreDNS.",
           .fallback = "System for the first pool, otherwise User",
           .planes = only_aks,
           .change = {default_comes_back},
           .arm = {.path = "mode", .azurerm = "mode", .by_hand = true}}),
  };
}

std::vector<Row<NodePool>> machine_rows() {
  const auto spot = object<Spot>({
      row("maxPrice", &Spot::max_price, number(),
          {.meaning = "The highest price to pay for a VM, in US dollars an hour; -1 is the pay-as-you-go price.",
           .usual = "-1",
           .arm = {"spotMaxPrice", "spot_max_price"}}),
      row("evictionPolicy", &Spot::eviction_policy, choice<EvictionPolicy>(),
          {.meaning = "What Azure does with an evicted VM.",
           .usual = "Delete",
           .arm = {"scaleSetEvictionPolicy", "eviction_policy"}}),
  });
  return {
      row("zones", &NodePool::zones, list(integer(1, 9)),
          {.meaning = "Availability zones to spread over.",
           .fallback = "none",
           .arm = {.path = "availabilityZones", .azurerm = "zones availability_zones", .as_text = true}}),
      row("os", &NodePool::os, choice<Os>(),
          {.meaning = "The operating system. Windows needs AKS.", .usual = "Linux", .arm = {"osType", "os_type"}}),
      row("osSku", &NodePool::os_sku, name(),
          {.meaning = "The distribution, as Ubuntu, AzureLinux or Windows2022.",
           .fallback = "chosen by AKS",
           .planes = only_aks,
           .arm = {"osSKU", "os_sku"}}),
      row("spot", &NodePool::spot, spot,
          {.meaning = "Spot VMs, which Azure may evict. `spot: {}` gives the defaults.",
           .arm = {"scaleSetPriority", "priority", {"Regular", "Spot"}}}),
      row("osDisk", &NodePool::os_disk,
          disk_table({.arm = {"osDiskType", "os_disk_type"}}, {.arm = {"osDiskSizeGB", "os_disk_size_gb"}}),
          {"The OS disk."}),
      row("maxPods", &NodePool::max_pods, integer(0),
          {.meaning = "The maximum number of pods on a node.",
           .fallback = "250 with AzureOverlay or None, 30 with Azure on the nodes' subnet, otherwise 110",
           .change = {replaces("", only_aks), rolls("", outside_aks)},
           .arm = {"maxPods", "max_pods"}}),
      row("subnet", &NodePool::subnet, name(), {"The nodes' subnet, one of network.subnets.", "the first subnet"}),
      row("podSubnet", &NodePool::pod_subnet, name(),
          {.meaning = "A separate subnet for the pods, one of network.subnets. It needs plugin: Azure.",
           .fallback = "the nodes' subnet",
           .planes = only_aks,
           .change = {replaces("a cluster that was created without pod subnets cannot get them")}}),
      row("labels", &NodePool::labels, map(text()),
          {.meaning = "Node labels.", .change = {removed_from_nodes}, .arm = {"nodeLabels", "node_labels"}}),
      row("taints", &NodePool::taints, list(taint()),
          {.meaning = "Node taints, as sku=gpu:NoSchedule.",
           .change = {removed_from_nodes},
           .arm = {"nodeTaints", "node_taints"}}),
      row("tags", &NodePool::tags, map(text()),
          {.meaning = "Tags for the pool's machines, in addition to the cluster's tags.",
           .planes = only_aks,
           .change = {removes_own_tags},
           .arm = {.path = "tags", .azurerm = "tags", .by_hand = true}}),
  };
}

std::vector<Row<NodePool>> upgrade_rows() {
  return {
      row("kubernetesVersion", &NodePool::kubernetes_version, version(),
          {.meaning = "The Kubernetes version of the nodes.",
           .fallback = "the control plane's version",
           .change = {rolls(
               "an upgrade, to at most three minor versions behind the control plane; a downgrade is refused")},
           .arm = {.path = "orchestratorVersion", .azurerm = "orchestrator_version", .by_hand = true}}),
      row("maxSurge", &NodePool::max_surge, surge(),
          {.meaning = "How many extra nodes are added during an upgrade.",
           .fallback = "10%; none on Spot or with maxUnavailable",
           .change = {default_comes_back},
           .arm = {"upgradeSettings/maxSurge", "upgrade_settings.max_surge"}}),
      row("maxUnavailable", &NodePool::max_unavailable, surge(),
          {.meaning = "How many nodes may be unavailable at once during an upgrade. Use it instead of maxSurge.",
           .usual = "0",
           .planes = only_aks,
           .change = {default_comes_back},
           .arm = {"upgradeSettings/maxUnavailable", "upgrade_settings.max_unavailable"}}),
      row("drainTimeoutMinutes", &NodePool::drain_timeout_minutes, integer(5, 1440),
          {.meaning = "How long AKS waits for a node to drain.",
           .usual = "30",
           .planes = only_aks,
           .change = {default_comes_back},
           .arm = {"upgradeSettings/drainTimeoutInMinutes", "upgrade_settings.drain_timeout_in_minutes"}}),
      row("soakMinutes", &NodePool::soak_minutes, integer(0, 30),
          {.meaning = "How long AKS waits after it has drained a node, before it continues the upgrade.",
           .usual = "0",
           .planes = only_aks,
           .change = {default_comes_back},
           .arm = {"upgradeSettings/nodeSoakDurationInMinutes", "upgrade_settings.node_soak_duration_in_minutes"}}),
  };
}

std::vector<Row<NodePool>> own_machine_rows() {
  const auto about = [](std::string_view meaning, std::string_view fallback = {}, std::vector<Change> change = {}) {
    return About{.meaning = meaning, .fallback = fallback, .planes = outside_aks, .change = std::move(change)};
  };
  return {
      row("compute", &NodePool::compute, choice<Compute>(),
          about("How the VMs are grouped: a Flexible or Uniform scale set, or an availability set.")),
      row("faultDomains", &NodePool::fault_domains, integer(1), about("The number of fault domains to spread over.")),
      row("updateDomains", &NodePool::update_domains, integer(1),
          about("The number of update domains of an availability set.")),
      row("image", &NodePool::image, text(),
          about("An image URN, or a gallery or managed image's id.", "Ubuntu 24.04",
                {replaces("Azure does not allow every change of image on an existing scale set")})),
      row("imageDisk", &NodePool::image_disk, disk_table(), about("A separate disk for container images.", "none")),
      row("acceleratedNetworking", &NodePool::accelerated_networking, boolean(),
          about("Accelerated Networking (SR-IOV).", "on if the VM size supports it")),
      row("podsUseIdentity", &NodePool::pods_use_identity, boolean(),
          about("Lets every pod on these nodes use the nodes' managed identity.", {},
                {in_place("no pod restarts; deleting the line blocks the pods' access to the identity again")})),
  };
}

}  // namespace

Codec<Disk> disk_table(About type, About size) {
  type.meaning = "Managed or Ephemeral. Outside AKS, it can also be a disk SKU.";
  type.fallback = "on AKS, Ephemeral if it fits";
  size.meaning = "The disk's size.";
  size.fallback =
      "on AKS, Azure's default for the VM size; elsewhere 64, unless the disk is ephemeral or the image is your own";
  return object<Disk>({row("type", &Disk::type, choice<DiskType>(), std::move(type)),
                       row("sizeGiB", &Disk::size_gib, integer(1), std::move(size))});
}

const Codec<NodePool>& pool_codec() {
  static const auto& codec = *new Codec<NodePool>(object<NodePool>(joined(
      size_rows(), machine_rows(), upgrade_rows(), node_rows(), own_machine_rows(),
      std::vector{row(
          "arm", &NodePool::arm, free_form(types::agent_pool),
          {.meaning = "A JSON merge patch on the pool's ARM body.",
           .change = {
               in_place(patch_remark, only_aks),
               in_place("the change is written if Azure allows it; otherwise `azkctl roll` creates nodes that have it",
                        outside_aks)}})})));
  return codec;
}

}  // namespace azkctl::config
