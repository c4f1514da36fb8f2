#include "local/azure/aks/pool_settings.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::local::azure {
namespace {

// Of "3" or "33%". Negative for any other text.
std::int64_t surge_amount(std::string_view text) {
  const bool is_share = text.ends_with('%');
  const std::int64_t amount = core::parse_integer(text.substr(0, text.size() - (is_share ? 1 : 0))).value_or(-1);
  return is_share && amount > 100 ? -1 : amount;
}

// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling. Both at once is a preview, and without it
// maxSurge must be 0: https://github.com/Azure/AKS/issues/4277.
Answer<> check_surge(const Pool& pool) {
  if (pool.is_spot()) return {};
  const std::int64_t surge = surge_amount(core::text_at(pool.now, "/upgradeSettings/maxSurge"));
  const std::int64_t unavailable = surge_amount(core::text_at(pool.now, "/upgradeSettings/maxUnavailable"));
  if (surge < 0 || unavailable < 0)
    return pool.refuse("InvalidParameter", "maxSurge and maxUnavailable are text: a count or a percentage");
  if (unavailable > 0 && pool.is_system())
    return pool.refuse("InvalidParameter", "a System pool has no maxUnavailable");
  if ((surge > 0) == (unavailable > 0))
    return pool.refuse("InvalidParameter", "exactly one of maxSurge and maxUnavailable must be above 0");
  return {};
}

// https://learn.microsoft.com/azure/aks/enable-fips-nodes and https://learn.microsoft.com/azure/aks/use-trusted-launch.
// Azure Container Linux has rules of its own.
Answer<> check_image_features(const Pool& pool) {
  if (pool.has("/osSKU", "AzureContainerLinux")) return {};
  const bool fips = core::flag_at(pool.now, "/enableFIPS");
  const bool is_arm = pool.size.architecture == "Arm64";
  const bool is_ubuntu = core::text_at(pool.now, "/osSKU").starts_with("Ubuntu");
  if (fips && (pool.has("/osSKU", "Ubuntu2404") || (is_ubuntu && is_arm)))
    return pool.refuse("InvalidParameter", "Ubuntu has no FIPS image for 24.04 or for Arm64");
  if (!has_trusted_launch(pool.now)) return {};
  if (pool.is_windows() || is_arm || pool.size.generations == "1")
    return pool.refuse("InvalidParameter", "trusted launch needs Linux on an x64 size of generation 2");
  if (fips && !is_ubuntu) return pool.refuse("InvalidParameter", "trusted launch goes with FIPS only on Ubuntu 22.04");
  return {};
}

// https://learn.microsoft.com/azure/aks/use-ultra-disks and https://learn.microsoft.com/azure/aks/gpu-multi-instance
Answer<> check_hardware(const Pool& pool) {
  if (core::flag_at(pool.now, "/enableUltraSSD") && core::list_at(pool.now, "/availabilityZones").empty() &&
      !find_region(core::text_at(pool.cluster, "/location"))->zones.empty())
    return pool.refuse("InvalidParameter", "Ultra disks need availability zones");
  const auto has_gpu = [&](const char* model) {
    return pool.size.name.contains(model) || pool.size.family.contains(model);
  };
  if (pool.now.contains("gpuInstanceProfile") && std::ranges::none_of(std::array{"A100", "H100", "H200"}, has_gpu))
    return pool.refuse("InvalidParameter", "gpuInstanceProfile needs a size with an A100, H100 or H200");
  return {};
}

// https://learn.microsoft.com/azure/aks/custom-node-configuration-reference
Answer<> check_kubelet_config(const Pool& pool) {
  const Json& config = core::at(pool.now, "/kubeletConfig");
  if (core::integer_at(config, "/imageGcLowThreshold", 80) > core::integer_at(config, "/imageGcHighThreshold", 85) &&
      config.contains("imageGcLowThreshold"))
    return pool.refuse("InvalidParameter", "imageGcLowThreshold is above imageGcHighThreshold");
  for (const Json& item : core::list_at(config, "/allowedUnsafeSysctls")) {
    const std::string name = core::text_at(item, "");
    const auto covers = [&](const char* start) { return name.starts_with(start); };
    if (std::ranges::none_of(std::array{"kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.", "net."}, covers))
      return pool.refuse("InvalidParameter", fmt::format("'{}' cannot be among allowedUnsafeSysctls", name));
  }
  if (!pool.is_windows()) return {};
  for (const auto& setting : config.items()) {
    if (!setting.key().starts_with("imageGc") && !setting.key().starts_with("containerLogMax"))
      return pool.refuse("InvalidParameter", fmt::format("Windows has no kubelet setting {}", setting.key()));
  }
  return {};
}

// The same page.
Answer<> check_linux_config(const Pool& pool) {
  const Json& config = core::at(pool.now, "/linuxOSConfig");
  if (pool.is_windows() && !config.empty()) return pool.refuse("InvalidParameter", "Windows has no linuxOSConfig");
  if (const std::int64_t swap = core::integer_at(config, "/swapFileSizeMB"); swap > pool.size.temp_mib.value_or(swap))
    return pool.refuse("InvalidParameter", "the swap file does not fit the temporary disk");
  const std::string ports = core::text_at(config, "/sysctls/netIpv4IpLocalPortRange");
  if (ports.empty()) return {};
  const auto ends = core::split(ports, ' ');
  const std::int64_t first = core::parse_integer(ends.front()).value_or(0);
  const std::int64_t last = core::parse_integer(ends.back()).value_or(0);
  if (ends.size() == 2 && first >= 1024 && first <= 60999 && last >= 32768 && last <= 65535) return {};
  return pool.refuse("InvalidParameter", "netIpv4IpLocalPortRange is a port from 1024 to 60999, and one from 32768 on");
}

// The type's `fixed` list cannot express these: AKS does not echo their defaults, and Linux may change its osSKU.
// https://learn.microsoft.com/azure/aks/aks-managed-gpu-nodes and
// https://learn.microsoft.com/azure/aks/upgrade-windows-os
Answer<> check_fixed_choices(const Pool& pool) {
  for (const auto& [pointer, usual] : {std::pair{"/gpuProfile/driver", "Install"},
                                       {"/podIPAllocationMode", "DynamicIndividual"},
                                       {"/workloadRuntime", "OCIContainer"}}) {
    const auto choice = [&](const Json& profile) {
      const std::string given = core::text_at(profile, pointer);
      return core::lower(given.empty() ? usual : given);
    };
    if (choice(pool.now) != choice(pool.before))
      return pool.refuse("PropertyChangeNotAllowed", fmt::format("{} cannot change after creation", pointer + 1));
  }
  if (pool.is_windows() && !pool.has("/osSKU", core::text_at(pool.before, "/osSKU")))
    return pool.refuse("PropertyChangeNotAllowed", "a Windows pool keeps its osSKU");
  return {};
}

}  // namespace

std::unexpected<Refusal> Pool::refuse(const std::string& code, std::string_view reason) const {
  return azure::refuse(code, fmt::format("The agent pool '{}' is refused: {}.", name, reason));
}

Answer<> check_pool_settings(const Store& store, const Pool& pool) {
  TRY(check_surge(pool));
  TRY(check_image_features(pool));
  if (!pool.before.is_null()) return check_fixed_choices(pool);

  // None of the rest can change later.
  for (const auto check : {check_hardware, check_kubelet_config, check_linux_config}) TRY(check(pool));
  const std::string prefix = core::text_at(pool.now, "/nodePublicIPPrefixID");
  if (prefix.empty() || store.contains(prefix)) return {};
  return pool.refuse("InvalidParameter", fmt::format("there is no public IP prefix {}", prefix));
}

bool has_trusted_launch(const Json& profile) {
  return core::flag_at(profile, "/securityProfile/enableVTPM") ||
         core::flag_at(profile, "/securityProfile/enableSecureBoot");
}

}  // namespace azkctl::local::azure
