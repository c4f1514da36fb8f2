// Rules for how AKS sets up a pool's nodes. They are from learn.microsoft.com/azure/aks/: custom-node-configuration,
// enable-fips-nodes, use-trusted-launch, gpu-multi-instance, use-ultra-disks and upgrade-aks-node-pools-rolling.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/arm_keys.h"
#include "rules/aks/conflict.h"

namespace azkctl::rules {
namespace {

void check_unavailable(Review& review, const Machines& pool) {
  const std::optional<config::Surge>& unavailable = pool.pool->max_unavailable;
  const std::string path = pool.at("maxUnavailable");
  if (!unavailable || (unavailable->amount == 0 && !pool.spot)) return;
  if (pool.spot || pool.system) {
    report_conflict(review, path,
                    fmt::format("maxUnavailable cannot be set on a {} pool", pool.spot ? "Spot" : "System"));
  } else if (pool.max_surge.amount > 0) {
    report_conflict(review, path, "AKS takes maxSurge or maxUnavailable, and the other must be 0",
                    {use(pool.at("maxSurge"), 0)});
  }
}

void check_windows_settings(Review& review, const Machines& pool) {
  const Json written = config::as_written(*pool.pool);
  for (const config::ArmKey& key : config::arm_keys(config::ArmBody::Pool)) {
    const bool is_of_kubelet =
        key.place.starts_with("/kubelet/") && !key.place.contains("imageGc") && !key.place.contains("containerLog");
    const Json& value = core::at(written, key.place);
    const bool is_of_linux =
        key.pointer.contains("/linuxOSConfig/") || (key.place.starts_with("/trustedLaunch/") && value == true);
    if ((is_of_kubelet || is_of_linux) && !value.empty())
      report_conflict(review, key.path_from(pool.path),
                      fmt::format("{} cannot be set on a Windows pool", key.key->key));
  }
}

void check_fips(Review& review, const Machines& pool) {
  const std::string sku = core::lower(pool.pool->os_sku.value_or(""));
  if (core::lower(core::text_at(*pool.arm, "/properties/workloadRuntime")).starts_with("kata")) {
    report_conflict(review, pool.at("fips"), "FIPS cannot be used with the Kata runtime");
  } else if (pool.size && pool.size->arm64 && !pool.windows && !sku.starts_with("azurelinux")) {
    report_conflict(review, pool.at("fips"), "FIPS on an Arm64 size needs osSku: AzureLinux",
                    {use(pool.at("osSku"), "AzureLinux")});
  } else if (pool.pool->trusted_launch.is_on() && (sku.starts_with("azurelinux") || sku == "ubuntu2404")) {
    report_conflict(review, pool.at("fips"), "FIPS works with trusted launch only on Ubuntu 22.04");
  }
}

bool has_gpus(const catalog::Size& size) {
  return size.name.starts_with("Standard_N") && !size.name.starts_with("Standard_NP");
}

void check_trusted_launch(Review& review, const Machines& pool, const catalog::Size& size) {
  const config::NodePool& spec = *pool.pool;
  const std::string sku = core::lower(spec.os_sku.value_or("ubuntu"));
  for (const auto& [key, is_on] :
       {std::pair{"secureBoot", spec.trusted_launch.secure_boot}, {"vtpm", spec.trusted_launch.vtpm}}) {
    // Azure Container Linux always has it.
    if (is_on == true && (!size.generation2 || (size.arm64 && sku != "azurecontainerlinux")))
      report_conflict(review, pool.at(fmt::format("trustedLaunch.{}", key)),
                      fmt::format("trusted launch needs an x64 size of generation 2, which {} is not", size.name));
  }
  if (spec.trusted_launch.secure_boot == true && has_gpus(size) && sku.starts_with("ubuntu") &&
      spec.gpu.driver != config::GpuDriver::None)
    report_conflict(review, pool.at("trustedLaunch.secureBoot"), "Ubuntu's GPU driver is not signed for secure boot",
                    {use(pool.at("gpu.driver"), config::GpuDriver::None, "under gpu")});
}

void check_hardware(Review& review, const Machines& pool, const catalog::Size& size) {
  const config::NodePool& spec = *pool.pool;
  const bool can_split = std::ranges::any_of(config::words("_A100_", "_H100_", "_H200_", "ND96asr_v4"),
                                             [&](std::string_view mark) { return size.name.contains(mark); });
  if (spec.gpu.partition && !can_split) {
    report_conflict(review, pool.at("gpu.partition"),
                    fmt::format("only an A100, H100 or H200 can be partitioned, and {} has none", size.name),
                    {advise("use a size with such a GPU, for example Standard_NC24ads_A100_v4")});
  }
  if (spec.gpu.driver == config::GpuDriver::Install && !has_gpus(size))
    report_conflict(review, pool.at("gpu.driver"), fmt::format("{} has no GPU", size.name));
  if (spec.kubelet_disk == config::KubeletDisk::Temporary && size.temp_mib == 0 && size.nvme_mib == 0)
    report_conflict(review, pool.at("kubeletDisk"), fmt::format("{} has no temp disk", size.name));
  if (const int swap = spec.linux_settings.swap_file_mb.value_or(0);
      size.temp_mib && swap > *size.temp_mib && size.nvme_mib == 0)
    report_conflict(
        review, pool.at("swapFileMB"),
        fmt::format("the swap file lies on the temp disk, and {} has {} MiB there", size.name, *size.temp_mib));
  if (spec.ultra_disks == true && !size.premium_io) {
    report_conflict(review, pool.at("ultraDisks"),
                    fmt::format("{} has no Premium Storage, which Ultra disks need", size.name));
  } else if (spec.ultra_disks == true && pool.zones.empty() && review.is_sound(pool.at("zones"))) {
    report_conflict(review, pool.at("ultraDisks"), "AKS supports Ultra disks only for a pool in zones",
                    {advise("give the pool zones")});
  }
}

void check_kubelet(Review& review, const Machines& pool) {
  const config::Kubelet& kubelet = pool.pool->kubelet;
  const int low = kubelet.image_gc_low_threshold.value_or(80);
  const int high = kubelet.image_gc_high_threshold.value_or(85);
  if (low > high && review.is_sound(pool.at("kubelet"))) {
    report_conflict(
        review,
        pool.at(kubelet.image_gc_low_threshold > 85 ? "kubelet.imageGcLowThreshold" : "kubelet.imageGcHighThreshold"),
        fmt::format("imageGcLowThreshold, {}, is above imageGcHighThreshold, {}", low, high),
        {use(pool.at("kubelet.imageGcLowThreshold"), std::max(0, high - 5))});
  }
  const auto is_namespaced = [](const std::string& name) {
    return std::ranges::any_of(config::words("kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.", "net."),
                               [&](std::string_view start) { return name.starts_with(start); });
  };
  if (!std::ranges::all_of(kubelet.allowed_unsafe_sysctls, is_namespaced))
    report_conflict(review, pool.at("kubelet.allowedUnsafeSysctls"),
                    "pods can set only kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* and net.*");
  const std::string period = kubelet.cpu_cfs_quota_period.value_or("100ms");
  if (!period.ends_with('s') || period.find_first_of("0123456789") != 0)
    report_conflict(review, pool.at("kubelet.cpuCfsQuotaPeriod"),
                    "cpuCfsQuotaPeriod must be a length of time, such as 100ms");
  if (pool.pool->linux_settings.swap_file_mb && kubelet.fail_swap_on != false && review.is_sound(pool.at("kubelet"))) {
    report_conflict(review, pool.at("swapFileMB"), "with a swap file, the kubelet starts only with failSwapOn: false",
                    {use(pool.at("kubelet.failSwapOn"), "false", "under kubelet")});
  }
}

}  // namespace

void check_node_settings(Review& review) {
  for (const Machines& pool : review.machines) {
    if (pool.pool != nullptr) check_kubelet(review, pool);
    if (!review.on_aks) continue;
    const config::NodePool& spec = *pool.pool;
    check_unavailable(review, pool);
    if (pool.windows) check_windows_settings(review, pool);
    if (spec.fips == true) check_fips(review, pool);
    if (pool.size) check_trusted_launch(review, pool, *pool.size);
    if (pool.size) check_hardware(review, pool, *pool.size);
    if (spec.public_ip_prefix && spec.public_ips != true && review.is_sound(pool.at("publicIPs")))
      report_conflict(review, pool.at("publicIPPrefix"), "a public IP prefix needs nodes with public addresses",
                      {use(pool.at("publicIPs"), "true")});
  }
}

}  // namespace azkctl::rules
