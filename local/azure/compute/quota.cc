#include "local/azure/compute/quota.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/rollout.h"
#include "local/azure/catalog.h"
#include "local/azure/types.h"

namespace azkctl::local::azure {
namespace {

using Cores = std::map<std::string, std::int64_t>;  // By the quota's name.

// Spot has a quota of its own; other machines count for their family and for the region.
// https://learn.microsoft.com/azure/virtual-machines/quotas
Cores cores_of(const Size& size, bool spot, std::int64_t machines) {
  const std::int64_t cores = size.vcpus * machines;
  if (spot) return {{"lowPriorityCores", cores}};
  return {{"cores", cores}, {std::string(size.family), cores}};
}

Cores cores_of(const Json& pool) {
  const Size* size = find_size(core::text_at(pool, "/properties/vmSize"));
  if (size == nullptr) return {};
  return cores_of(*size, core::text_at(pool, "/properties/scaleSetPriority") == "Spot",
                  core::integer_at(pool, "/properties/count") + extra_machines(pool));
}

std::string total_name(std::string_view location, std::string_view quota) {
  return fmt::format("{}/{}", location, quota);
}

std::vector<core::Document> in_region(const Store& store, std::string_view type, std::string_view location) {
  std::vector<core::Document> resources = store.below(subscription_path(), type);
  std::erase_if(resources, [&](const core::Document& item) { return core::text_at(*item, "/location") != location; });
  return resources;
}

Cores cores_of_pools(const Store& store, std::string_view location) {
  Cores used;
  for (const core::Document& cluster : in_region(store, cluster_type, location)) {
    for (const core::Document& pool : store.below(core::text_at(*cluster, "/id"), pool_type)) {
      for (const auto& [name, cores] : cores_of(*pool)) used[name] += cores;
    }
  }
  return used;
}

Answer<std::string_view> region_of(const Call& call) {
  const std::string name = parse_id(call.id.parent()).name;
  const Region* region = find_region(name);
  if (region == nullptr)
    return refuse_at_gateway(400, "NoRegisteredProviderFound", fmt::format("There is no region '{}'.", name));
  return region->name;
}

Json usage_of(std::string_view name, std::int64_t used, std::int64_t limit) {
  return {{"name", {{"value", name}, {"localizedValue", name}}},
          {"currentValue", used},
          {"limit", limit},
          {"unit", "Count"}};
}

}  // namespace

Answer<> check_quota(const Subscription& subscription, const std::string& location, const Json& before,
                     const Json& pool) {
  Cores used = cores_of_pools(subscription.store, location);
  Cores held = cores_of(before);
  for (const auto& [name, cores] : cores_of(pool)) {
    const std::int64_t more = cores - held[name];
    const std::int64_t left =
        subscription.options.quota - used[name] - subscription.store.total(total_name(location, name));
    if (more <= 0 || more <= left) continue;
    return refuse("ErrCode_InsufficientVCPUQuota",
                  fmt::format("The pool '{}' needs {} more vCPUs of the quota '{}' in {}, of which {} are left.",
                              core::text_at(pool, "/name"), more, name, location, std::max(left, 0L)));
  }
  return {};
}

Json quota_counts(const Size& size, std::string_view location, bool spot, std::int64_t machines) {
  Json counts = Json::object();
  for (const auto& [name, cores] : cores_of(size, spot, machines)) counts[total_name(location, name)] = cores;
  return counts;
}

// The status and code: https://github.com/Azure/karpenter-provider-azure/issues/192
Answer<> check_machine_quota(const Subscription& subscription, std::string_view location, const Json& held,
                             const Json& wanted) {
  Cores of_pools = cores_of_pools(subscription.store, location);
  for (const auto& [total, cores] : wanted.items()) {
    const std::string name = total.substr(location.size() + 1);
    const std::int64_t more = cores.get<std::int64_t>() - core::integer_at(held, core::child_pointer("", total));
    const std::int64_t used = of_pools[name] + subscription.store.total(total);
    if (more <= 0 || used + more <= subscription.options.quota) continue;
    return refuse("OperationNotAllowed",
                  fmt::format("This would be exceeding the approved quota '{}' in {}. Current Limit: {}, Current "
                              "Usage: {}, Additional Required: {}.",
                              name, location, subscription.options.quota, used, more),
                  409);
  }
  return {};
}

Answer<Reply> list_compute_usages(Subscription& subscription, const Call& call) {
  const std::string_view location = TRY(region_of(call));
  Cores used = cores_of_pools(subscription.store, location);
  for (const auto* name : {"cores", "lowPriorityCores"}) used.try_emplace(name, 0);
  for (const Size& size : sizes()) used.try_emplace(std::string(size.family), 0);
  Json usages = Json::array();
  for (const auto& [name, cores] : used) {
    const std::int64_t of_machines = subscription.store.total(total_name(location, name));
    usages.push_back(usage_of(name, cores + of_machines, subscription.options.quota));
  }
  usages.push_back(
      usage_of("virtualMachineScaleSets", std::ssize(in_region(subscription.store, scale_set_type, location)), 2500));
  return Reply{.body = Json{{"value", usages}}};
}

// These limits are reported, and not enforced.
Answer<Reply> list_network_usages(Subscription& subscription, const Call& call) {
  const std::string_view location = TRY(region_of(call));
  Json usages = Json::array();
  for (const auto* name : {"VirtualNetworks", "PublicIPAddresses", "LoadBalancers", "NetworkSecurityGroups",
                           "RouteTables", "NatGateways"}) {
    const auto used = std::ssize(in_region(subscription.store, fmt::format("Microsoft.Network/{}", name), location));
    usages.push_back(usage_of(name, used, 1000));
    usages.back()["id"] = fmt::format("{}/{}", call.id.text, name);
  }
  return Reply{.body = Json{{"value", usages}}};
}

}  // namespace azkctl::local::azure
