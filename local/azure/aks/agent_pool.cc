#include "local/azure/aks/agent_pool.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/cluster_network.h"
#include "local/azure/aks/node_image.h"
#include "local/azure/aks/pool_settings.h"
#include "local/azure/aks/versions.h"
#include "local/azure/catalog.h"
#include "local/azure/compute/quota.h"
#include "local/azure/draft.h"

namespace azkctl::local::azure {
namespace {

constexpr auto spot_label = "kubernetes.azure.com/scalesetpriority";
constexpr auto spot_taint = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule";

// https://learn.microsoft.com/azure/aks/create-node-pools#limitations
Answer<> check_name(const Pool& pool) {
  const std::size_t longest = pool.is_windows() ? 6 : 12;
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  if (pool.name.size() <= longest && is_letter(pool.name[0]) &&
      std::ranges::all_of(pool.name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); })) {
    return {};
  }
  return pool.refuse(
      "InvalidParameter",
      fmt::format("a name is a letter and then letters or digits, in lower case, {} in all at most", longest));
}

Answer<> check_placement(const Pool& pool) {
  const Region& region = *find_region(core::text_at(pool.cluster, "/location"));
  const auto zones = zones_of(pool.size, region);
  if (!zones) return pool.refuse("VMSizeNotSupported", fmt::format("{} has no {}", region.name, pool.size.name));
  for (const Json& zone : core::at(pool.now, "/availabilityZones")) {
    const std::string digit = core::text_at(zone, "");
    if (digit.size() == 1 && (*zones == "?" || zones->contains(digit))) continue;
    return pool.refuse("AvailabilityZoneNotSupported",
                       fmt::format("{} has no {} in zone {}", region.name, pool.size.name, core::dump(zone)));
  }
  return {};
}

// https://learn.microsoft.com/azure/aks/use-system-pools
Answer<> check_role(const Pool& pool) {
  if (!pool.is_system()) return {};
  if (pool.is_windows()) return pool.refuse("SystemPoolMustBeLinux", "a System pool runs Linux");
  if (pool.is_spot()) return pool.refuse("SystemPoolMustBeRegular", "a System pool cannot be Spot");
  if (pool.size.vcpus < 2 || pool.size.memory_gib < 3.75) {
    return pool.refuse("SystemPoolSkuTooLow", "a System pool needs 2 vCPUs and 4 GB");
  }
  const auto is_allowed = [](const Json& item) {
    const std::string taint = core::text_at(item, "");
    return taint.starts_with("CriticalAddonsOnly=") || taint.ends_with(":PreferNoSchedule");
  };
  for (const auto* taints : {"/nodeTaints", "/nodeInitializationTaints"}) {
    if (std::ranges::all_of(core::list_at(pool.now, taints), is_allowed)) continue;
    return pool.refuse("SystemPoolHasRestrictedTaint",
                       "a System pool's taint has the key CriticalAddonsOnly or the effect PreferNoSchedule");
  }
  return {};
}

// https://learn.microsoft.com/azure/aks/learn/quick-windows-container-deploy-cli
Answer<> shape_os(const Pool& pool) {
  // From 1.36 by the docs, and from 1.37 by the release notes: https://learn.microsoft.com/azure/aks/upgrade-windows-os
  const bool is_late = version_at(pool.now, "/currentOrchestratorVersion").minor >= 36;
  put_default(pool.now, "/osSKU", !pool.is_windows() ? "Ubuntu" : is_late ? "Windows2025" : "Windows2022");
  if (pool.has("/osSKU", "Windows2025") && !core::flag_at(pool.now, "/enableFIPS"))
    return pool.refuse("InvalidParameter", "Windows2025 needs enableFIPS");
  if (core::text_at(pool.now, "/osSKU").starts_with("Windows") != pool.is_windows()) {
    return pool.refuse("InvalidOSSKU", "osSKU does not go with osType");
  }
  if (!pool.is_windows()) return {};
  const Json& network = core::at(pool.cluster, "/properties/networkProfile");
  if (core::text_at(network, "/networkPlugin") == "kubenet" ||
      core::text_at(network, "/networkDataplane") == "cilium") {
    return pool.refuse("AzureCNIOnlyForWindows", "Windows needs the network plugin azure, without Cilium");
  }
  if (pool.size.architecture == "Arm64") return pool.refuse("InvalidParameter", "Windows does not run on Arm64");
  if (core::at(pool.cluster, "/properties/windowsProfile").is_null()) {
    return pool.refuse("WindowsProfileMissing", "the cluster was made without a windowsProfile");
  }
  return {};
}

// Until the pool exists its count must lie in the autoscaler's range. After that the range may move away from it.
Answer<> shape_counts(const Pool& pool, const Json& request) {
  const std::int64_t count = core::integer_at(pool.now, "/count", -1);
  const std::int64_t least = pool.is_system() ? 1 : 0;
  if (count < least || count > 1000) {
    return pool.refuse("InvalidParameter", fmt::format("count must be from {} to 1000", least));
  }
  if (!core::flag_at(pool.now, "/enableAutoScaling")) {
    if (!core::at(request, "/minCount").is_null() || !core::at(request, "/maxCount").is_null()) {
      return pool.refuse("InvalidParameter", "minCount and maxCount need enableAutoScaling");
    }
    pool.now.erase("minCount");
    pool.now.erase("maxCount");
    return {};
  }
  const std::int64_t min = core::integer_at(pool.now, "/minCount", -1);
  const std::int64_t max = core::integer_at(pool.now, "/maxCount", -1);
  if (min < least || max < min || max > 1000 || (pool.before.is_null() && (count < min || count > max))) {
    return pool.refuse("InvalidParameter", fmt::format("{} <= minCount <= count <= maxCount <= 1000 must hold", least));
  }
  pool.now["count"] = std::clamp(count, min, max);
  return {};
}

// https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning#maximum-pods-per-node
Answer<> shape_max_pods(const Pool& pool) {
  const bool kubenet = core::text_at(pool.cluster, "/properties/networkProfile/networkPlugin") == "kubenet";
  const bool own_subnet = pool.now.contains("podSubnetID");
  put_default(pool.now, "/maxPods", kubenet || own_subnet ? 110 : pods_use_node_subnet(pool.cluster) ? 30 : 250);
  const std::int64_t max_pods = core::integer_at(pool.now, "/maxPods");
  if (max_pods < 10 || max_pods > 250) return pool.refuse("InvalidParameter", "maxPods must be from 10 to 250");
  if (pool.is_system() && max_pods * core::integer_at(pool.now, "/count") < 30) {
    return pool.refuse("InsufficientAgentPoolMaxPodsPerAgentPool", "a System pool needs room for 30 pods");
  }
  return {};
}

// https://learn.microsoft.com/azure/aks/concepts-storage#default-os-disk-sizing
Answer<> shape_os_disk(const Pool& pool) {
  const Size& size = pool.size;
  const std::int64_t temp = size.temp_mib.value_or(0) / 1024;
  const std::int64_t room =
      std::min(std::max({size.cache_mib.value_or(0) / 1024, temp, size.nvme_mib.value_or(0) / 1024}), 2040L);
  const std::int64_t ephemeral = core::integer_at(pool.now, "/osDiskSizeGB", std::clamp(temp, 128L, 2040L));
  const bool fits = size.ephemeral_os_disk != 0 && ephemeral <= room;
  const bool deallocates =
      pool.has("/scaleDownMode", "Deallocate") || pool.has("/scaleSetEvictionPolicy", "Deallocate");
  put_default(pool.now, "/osDiskType", fits && !deallocates ? "Ephemeral" : "Managed");

  const bool managed = pool.has("/osDiskType", "Managed");
  const std::int64_t by_cores = size.vcpus < 8 ? 128 : size.vcpus < 16 ? 256 : size.vcpus < 64 ? 512 : 1024;
  put_default(pool.now, "/osDiskSizeGB", managed ? by_cores : ephemeral);
  if (const auto gib = core::integer_at(pool.now, "/osDiskSizeGB"); gib < 30 || gib > 2048) {
    return pool.refuse("InvalidParameter", "osDiskSizeGB must be from 30 to 2048");
  }
  if (managed) return {};
  if (deallocates) return pool.refuse("InvalidParameter", "a node with an ephemeral OS disk cannot be deallocated");
  const bool all_known = size.cache_mib && size.temp_mib && size.nvme_mib;
  if (fits || (size.ephemeral_os_disk != 0 && !all_known)) return {};
  return pool.refuse("VMCannotFitEphemeralOSDisk",
                     fmt::format("an ephemeral OS disk of {} GiB does not fit {}, which has room for {}", ephemeral,
                                 size.name, size.ephemeral_os_disk == 0 ? 0 : room));
}

// https://learn.microsoft.com/azure/aks/use-labels#reserved-prefixes
bool is_reserved_label(std::string_view key) {
  const std::string domain = key.contains('/') ? fmt::format(".{}", key.substr(0, key.find('/'))) : "";
  if (domain.ends_with(".kubelet.kubernetes.io") || domain.ends_with(".node.kubernetes.io")) return false;
  return domain.ends_with(".kubernetes.azure.com") || domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io");
}

Answer<> check_labels_and_taints(const Pool& pool) {
  const Json& labels = core::at(pool.now, "/nodeLabels");
  const Json& taints = core::at(pool.now, "/nodeTaints");
  if ((!labels.is_null() && !labels.is_object()) || (!taints.is_null() && !taints.is_array())) {
    return pool.refuse("InvalidParameter", "nodeLabels is an object and nodeTaints an array");
  }
  for (const auto& [key, value] : labels.items()) {
    if (value.is_string() && (!is_reserved_label(key) || (pool.is_spot() && key == spot_label))) continue;
    return pool.refuse("InvalidParameter", fmt::format("the label '{}' is reserved, or its value is no text", key));
  }
  for (const Json& item : taints) {
    const std::string taint = core::text_at(item, "");
    if (taint.ends_with(":NoSchedule") || taint.ends_with(":PreferNoSchedule") || taint.ends_with(":NoExecute"))
      continue;
    return pool.refuse("InvalidParameter", fmt::format("the taint {} is not KEY=VALUE:EFFECT", core::dump(item)));
  }
  return check_tags(core::at(pool.now, "/tags"));
}

// A regular pool does not echo the Spot fields. A Spot pool gets a label and a taint, and keeps them.
// https://learn.microsoft.com/azure/aks/spot-node-pool
Answer<> shape_priority(const Pool& pool) {
  if (!pool.is_spot()) {
    for (const auto* key : {"scaleSetPriority", "scaleSetEvictionPolicy", "spotMaxPrice"}) pool.now.erase(key);
    put_default(pool.now, "/upgradeSettings/maxSurge", "10%");
    put_default(pool.now, "/upgradeSettings/maxUnavailable", "0");
    return {};
  }
  if (!core::text_at(pool.now, "/upgradeSettings/maxSurge").empty()) {
    return pool.refuse("InvalidParameter", "a Spot pool has no maxSurge");
  }
  put_default(pool.now, "/scaleSetEvictionPolicy", "Delete");
  put_default(pool.now, "/spotMaxPrice", -1);
  if (const Json& price = pool.now["spotMaxPrice"]; !price.is_number() || (price != -1 && price <= 0)) {
    return pool.refuse("InvalidParameter", "spotMaxPrice is -1 or above 0");
  }
  pool.now["nodeLabels"][spot_label] = "spot";
  Json& taints = pool.now["nodeTaints"];
  if (std::ranges::none_of(taints, [](const Json& taint) { return taint == spot_taint; })) taints.push_back(spot_taint);
  return {};
}

Answer<> shape_version(const Pool& pool) {
  constexpr auto current = "/currentOrchestratorVersion";
  const std::string of_cluster = core::text_at(pool.cluster, "/properties/currentKubernetesVersion");
  put_default(pool.now, "/orchestratorVersion", core::at(pool.cluster, "/properties/kubernetesVersion"));
  const std::string asked = core::text_at(pool.now, "/orchestratorVersion");
  core::Version version = TRY(resolve_version(asked, of_cluster));
  if (core::parse_version(asked)->covers(version_at(pool.before, current))) version = version_at(pool.before, current);
  if (version < version_at(pool.before, current)) return pool.refuse("OperationNotAllowed", "it cannot be downgraded");
  if (core::text_at(pool.cluster, state_pointer) == "Creating" && fmt::to_string(version) != of_cluster) {
    return pool.refuse("InvalidParameter", "the pools of a new cluster have the control plane's version");
  }
  core::put(pool.now, current, fmt::to_string(version));
  return {};
}

std::string phase_of(const Pool& pool) {
  const auto changes = [&](const char* pointer) {
    return core::at(pool.now, pointer) != core::at(pool.before, pointer);
  };
  if (pool.before.is_null()) return "Creating";
  if (changes("/currentOrchestratorVersion")) return "Upgrading";
  return changes("/count") && !core::flag_at(pool.now, "/enableAutoScaling") ? "Scaling" : "Updating";
}

}  // namespace

Answer<> shape_pool(Subscription& subscription, const Draft& draft) {
  const core::Document cluster = subscription.store.find(draft.id.root);
  const std::string size_name = core::text_at(draft.body, "/properties/vmSize");
  const Size* size = find_size(size_name);
  if (size == nullptr) return refuse("VMSizeNotSupported", fmt::format("There is no VM size '{}'.", size_name));
  const Pool pool{.name = draft.id.name,
                  .now = draft.body["properties"],
                  .before = core::at(draft.before, "/properties"),
                  .cluster = *cluster,
                  .size = *size};

  TRY(shape_counts(pool, core::at(draft.request, "/properties")));
  for (const auto step : {check_name, check_placement, check_labels_and_taints, check_role, shape_version, shape_os,
                          shape_max_pods, shape_priority, shape_os_disk}) {
    TRY(step(pool));
  }
  TRY(check_pool_settings(subscription.store, pool));
  shape_node_image(subscription.now, pool);
  TRY(shape_pool_subnet(subscription, draft));
  for (const auto* key : {"availabilityZones", "nodeLabels", "nodeTaints", "tags"}) {
    if (pool.now[key].empty()) pool.now.erase(key);
  }
  pool.now["provisioningState"] = phase_of(pool);
  return check_quota(subscription, core::text_at(*cluster, "/location"), draft.before, draft.body);
}

bool is_windows_pool(const core::Document& pool) { return core::text_at(*pool, "/properties/osType") == "Windows"; }

}  // namespace azkctl::local::azure
