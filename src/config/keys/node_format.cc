// The rows of the field table for how a pool's nodes are set up. The bounds are those of
// learn.microsoft.com/azure/aks/custom-node-configuration-reference.

#include <array>
#include <limits>

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

constexpr int unbounded = std::numeric_limits<int>::max();
constexpr Change replaces_aks_pool = replaces("deleting a line restores its default", only_aks);
constexpr Change rolls_machines = rolls("deleting a line restores its default", outside_aks);

ArmPlace in_kubelet(std::string_view name, std::string_view argument, std::string_view old = {}) {
  const auto whole = [](std::string_view each) { return each.empty() ? "" : fmt::format(" kubelet_config.{}", each); };
  return {.path = fmt::format("kubeletConfig/{}", name),
          .azurerm = std::string(core::trim(whole(argument) + whole(old))),
          .omitted = Omitted::Undone};
}

Codec<Kubelet> kubelet_table() {
  return object<Kubelet>({
      row("cpuManagerPolicy", &Kubelet::cpu_manager_policy, one_of({"none", "static"}),
          {.meaning = "With static, Guaranteed pods get whole CPUs to themselves.",
           .fallback = "none",
           .arm = in_kubelet("cpuManagerPolicy", "cpu_manager_policy")}),
      row("cpuCfsQuota", &Kubelet::cpu_cfs_quota, boolean(),
          {.meaning = "Enforces CPU limits.",
           .usual = "true",
           .arm = in_kubelet("cpuCfsQuota", "cpu_cfs_quota_enabled")}),
      row("cpuCfsQuotaPeriod", &Kubelet::cpu_cfs_quota_period, text(),
          {.meaning = "The period over which CPU limits are enforced.",
           .fallback = "100ms",
           .arm = in_kubelet("cpuCfsQuotaPeriod", "cpu_cfs_quota_period")}),
      row("topologyManagerPolicy", &Kubelet::topology_manager_policy,
          one_of({"none", "best-effort", "restricted", "single-numa-node"}),
          {.meaning = "How strictly a pod stays on one NUMA node.",
           .fallback = "none",
           .arm = in_kubelet("topologyManagerPolicy", "topology_manager_policy")}),
      row("imageGcHighThreshold", &Kubelet::image_gc_high_threshold, integer(0, 100),
          {.meaning = "The disk usage, in percent, at which the kubelet starts to delete unused images.",
           .fallback = "85",
           .arm = in_kubelet("imageGcHighThreshold", "image_gc_high_threshold")}),
      row("imageGcLowThreshold", &Kubelet::image_gc_low_threshold, integer(0, 100),
          {.meaning = "The disk usage, in percent, at which the kubelet stops deleting unused images.",
           .fallback = "80",
           .arm = in_kubelet("imageGcLowThreshold", "image_gc_low_threshold")}),
      row("allowedUnsafeSysctls", &Kubelet::allowed_unsafe_sysctls, list(text()),
          {.meaning = "The unsafe sysctls that pods may set, as net.*.",
           .arm = in_kubelet("allowedUnsafeSysctls", "allowed_unsafe_sysctls")}),
      row("failSwapOn", &Kubelet::fail_swap_on, boolean(),
          {.meaning = "The kubelet does not start on a node with swap.",
           .usual = "true",
           .arm = in_kubelet("failSwapOn", "")}),
      row("containerLogMaxSizeMB", &Kubelet::container_log_max_size_mb, integer(1),
          {.meaning = "The size, in MB, at which a container's log is rotated.",
           .fallback = "50; 10 on Windows",
           .arm = in_kubelet("containerLogMaxSizeMB", "container_log_max_size_mb")}),
      row("containerLogMaxFiles", &Kubelet::container_log_max_files, integer(2),
          {.meaning = "How many log files are kept for each container.",
           .fallback = "5",
           .arm = in_kubelet("containerLogMaxFiles", "container_log_max_files", "container_log_max_line")}),
      row("podMaxPids", &Kubelet::pod_max_pids, integer(-1, unbounded),
          {.meaning = "The maximum number of processes in a pod; -1 is no limit.",
           .fallback = "-1",
           .arm = in_kubelet("podMaxPids", "pod_max_pid")}),
  });
}

struct Sysctl {
  std::string_view key;   // The kernel's name.
  std::string_view name;  // Azure's.
  int least = 0;
  int most = unbounded;
};

constexpr auto numeric_sysctls = std::to_array<Sysctl>({
    {"fs.aio-max-nr", "fsAioMaxNr", 65'536, 6'553'500},
    {"fs.file-max", "fsFileMax", 8192},
    {"fs.inotify.max_user_watches", "fsInotifyMaxUserWatches", 781'250, 2'097'152},
    {"fs.nr_open", "fsNrOpen", 8192, 20'000'500},
    {"kernel.threads-max", "kernelThreadsMax", 20},
    {"net.core.netdev_max_backlog", "netCoreNetdevMaxBacklog", 1000, 3'240'000},
    {"net.core.optmem_max", "netCoreOptmemMax", 20'480, 4'194'304},
    {"net.core.rmem_default", "netCoreRmemDefault", 212'992, 134'217'728},
    {"net.core.rmem_max", "netCoreRmemMax", 212'992, 134'217'728},
    {"net.core.somaxconn", "netCoreSomaxconn", 4096, 3'240'000},
    {"net.core.wmem_default", "netCoreWmemDefault", 212'992, 134'217'728},
    {"net.core.wmem_max", "netCoreWmemMax", 212'992, 134'217'728},
    {"net.ipv4.neigh.default.gc_thresh1", "netIpv4NeighDefaultGcThresh1", 128, 80'000},
    {"net.ipv4.neigh.default.gc_thresh2", "netIpv4NeighDefaultGcThresh2", 512, 90'000},
    {"net.ipv4.neigh.default.gc_thresh3", "netIpv4NeighDefaultGcThresh3", 1024, 100'000},
    {"net.ipv4.tcp_fin_timeout", "netIpv4TcpFinTimeout", 5, 120},
    {"net.ipv4.tcp_keepalive_intvl", "netIpv4TcpkeepaliveIntvl", 10, 90},
    {"net.ipv4.tcp_keepalive_probes", "netIpv4TcpKeepaliveProbes", 1, 15},
    {"net.ipv4.tcp_keepalive_time", "netIpv4TcpKeepaliveTime", 30, 432'000},
    {"net.ipv4.tcp_max_syn_backlog", "netIpv4TcpMaxSynBacklog", 128, 3'240'000},
    {"net.ipv4.tcp_max_tw_buckets", "netIpv4TcpMaxTwBuckets", 8000, 1'440'000},
    {"net.netfilter.nf_conntrack_buckets", "netNetfilterNfConntrackBuckets", 65'536, 524'288},
    {"net.netfilter.nf_conntrack_max", "netNetfilterNfConntrackMax", 131'072, 2'097'152},
    {"vm.max_map_count", "vmMaxMapCount", 65'530},
    {"vm.swappiness", "vmSwappiness", 0, 100},
    {"vm.vfs_cache_pressure", "vmVfsCachePressure", 1, 100},
});

Result<std::string> parse_port_range(std::string_view written) {
  const std::size_t space = std::min(written.find(' '), written.size());
  const std::int64_t first = core::parse_integer(written.substr(0, space)).value_or(0);
  const std::int64_t last = core::parse_integer(core::trim(written.substr(space))).value_or(0);
  if (first >= 1024 && first <= 60'999 && last >= 32'768 && last <= 65'535 && first <= last)
    return fmt::format("{} {}", first, last);
  return fail(fmt::format("'{}' is not a range of ports that AKS takes", written),
              "write a first port of 1024 to 60999, a space, and a last of 32768 to 65535");
}

Codec<TextMap> sysctl_table() {
  const auto about = [](std::string_view key, std::string_view name) {
    std::string argument = fmt::format("linux_os_config.sysctl_config.{}", key);
    std::ranges::replace_if(
        argument.end() - std::ssize(key), argument.end(), [](char c) { return c == '.' || c == '-'; }, '_');
    return About{.arm = {.path = fmt::format("linuxOSConfig/sysctls/{}", name),
                         .azurerm = key.empty() ? "" : argument,
                         .omitted = Omitted::Undone}};
  };
  std::vector<Row<TextMap>> rows;
  rows.reserve(numeric_sysctls.size() + 2);
  for (const auto& [key, name, least, most] : numeric_sysctls)
    rows.push_back(entry_row(std::string(key), integer(least, most), about(key, name)));
  rows.push_back(entry_row("net.ipv4.tcp_tw_reuse", boolean(), about("net.ipv4.tcp_tw_reuse", "netIpv4TcpTwReuse")));
  rows.push_back(entry_row("net.ipv4.ip_local_port_range",
                           scalar<std::string>({.noun = "two ports, as 32768 60999"}, parse_port_range),
                           about("", "netIpv4IpLocalPortRange")));
  return object<TextMap>(std::move(rows));
}

std::vector<Row<LinuxSettings>> linux_rows() {
  const auto about = [](std::string_view meaning, std::string_view fallback, std::string_view name,
                        std::string argument) {
    return About{
        .meaning = meaning,
        .fallback = fallback,
        .change = {replaces_aks_pool},
        .arm = {
            .path = fmt::format("linuxOSConfig/{}", name), .azurerm = std::move(argument), .omitted = Omitted::Undone}};
  };
  return {
      row("sysctls", &LinuxSettings::sysctls, sysctl_table(),
          {.meaning = "Kernel settings, by their Linux names. Only those that AKS supports are accepted.",
           .change = {replaces_aks_pool, rolls_machines}}),
      row("swapFileMB", &LinuxSettings::swap_file_mb, integer(1),
          about("The size, in MB, of a swap file on the temp disk.", "none", "swapFileSizeMB",
                "linux_os_config.swap_file_size_mb")),
      row("transparentHugePages", &LinuxSettings::transparent_huge_pages, one_of({"always", "madvise", "never"}),
          about("When the kernel uses transparent huge pages.", "always", "transparentHugePageEnabled",
                "linux_os_config.transparent_huge_page linux_os_config.transparent_huge_page_enabled")),
      row("transparentHugePagesDefrag", &LinuxSettings::transparent_huge_pages_defrag,
          one_of({"always", "defer", "defer+madvise", "madvise", "never"}),
          about("When the kernel compacts memory to get transparent huge pages.", "madvise",
                "transparentHugePageDefrag", "linux_os_config.transparent_huge_page_defrag")),
  };
}

std::vector<Row<NodePool>> hardware_rows() {
  const auto trusted_launch = object<TrustedLaunch>({
      row("secureBoot", &TrustedLaunch::secure_boot, boolean(),
          {.meaning = "Secure Boot: only signed kernels and drivers start.",
           .usual = "false",
           .arm = {"securityProfile/enableSecureBoot"}}),
      row("vtpm", &TrustedLaunch::vtpm, boolean(),
          {.meaning = "A virtual TPM measures the boot.", .usual = "false", .arm = {"securityProfile/enableVTPM"}}),
  });
  const auto gpu = object<Gpu>({
      row("driver", &Gpu::driver, choice<GpuDriver>(),
          {.meaning = "Whether AKS installs the GPU driver. With None, install it yourself, as with a GPU operator.",
           .fallback = "Install",
           .arm = {"gpuProfile/driver", "gpu_driver"}}),
      row("partition", &Gpu::partition, choice<GpuPartition>(),
          {.meaning = "Splits each A100, H100 or H200 into instances of this size.",
           .fallback = "none",
           .arm = {"gpuInstanceProfile", "gpu_instance"}}),
  });
  return {
      row("encryptionAtHost", &NodePool::encryption_at_host, boolean(),
          {.meaning = "Encrypts temp disks and disk caches too.",
           .usual = "false",
           .arm = {"enableEncryptionAtHost", "host_encryption_enabled enable_host_encryption"}}),
      row("fips", &NodePool::fips, boolean(),
          {.meaning = "Uses a node image with FIPS 140 cryptography.",
           .usual = "false",
           .arm = {"enableFIPS", "fips_enabled"}}),
      row("trustedLaunch", &NodePool::trusted_launch, trusted_launch,
          {"Trusted Launch, which protects the boot of generation 2 VMs."}),
      row("publicIPs", &NodePool::public_ips, boolean(),
          {.meaning = "Gives each node a public IP address.",
           .usual = "false",
           .arm = {"enableNodePublicIP", "node_public_ip_enabled enable_node_public_ip"}}),
      row("publicIPPrefix", &NodePool::public_ip_prefix, link(types::public_ip_prefix),
          {.meaning = "The public IP prefix from which the nodes get their public addresses.",
           .arm = {"nodePublicIPPrefixID", "node_public_ip_prefix_id"}}),
      row("ultraDisks", &NodePool::ultra_disks, boolean(),
          {.meaning = "Lets pods mount Ultra disks.",
           .usual = "false",
           .arm = {"enableUltraSSD", "ultra_ssd_enabled"}}),
      row("gpu", &NodePool::gpu, gpu, {"Settings for a VM size with GPUs."}),
      row("kubeletDisk", &NodePool::kubelet_disk, choice<KubeletDisk>(),
          {.meaning = "The disk for images and emptyDir volumes.",
           .usual = "OS",
           .arm = {"kubeletDiskType", "kubelet_disk_type"}}),
      row("kubelet", &NodePool::kubelet, kubelet_table(),
          {.meaning = "Kubelet settings. Only those that AKS supports are accepted.",
           .change = {replaces_aks_pool, rolls_machines}}),
  };
}

}  // namespace

std::vector<Row<NodePool>> node_rows() {
  std::vector<Row<NodePool>> rows = joined(hardware_rows(), rows_within(&NodePool::linux_settings, linux_rows()));
  for (Row<NodePool>& each : rows) {
    if (each.field.key != "kubelet" && each.field.key != "sysctls") each.field.about.planes = only_aks;
  }
  rows.push_back(
      row("beforeJoin", &NodePool::before_join, list(command()),
          changing(rolls_machines, "Bash commands that each machine runs as root before it joins.", {}, outside_aks)));
  return rows;
}

}  // namespace azkctl::config
