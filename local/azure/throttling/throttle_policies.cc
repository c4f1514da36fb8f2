#include "local/azure/throttling/throttle_policies.h"

#include <algorithm>
#include <array>

#include "local/azure/types.h"

namespace azkctl::local::azure {
namespace {

// Tokens a minute. A bucket holds three minutes' worth.
struct ComputePolicy {
  std::string_view methods;
  std::string_view type;  // Without the namespace. "/*" stands for a name, and "/**" for any rest of the path.
  std::string_view name;
  double of_subscription;
  double of_resource = 0;
};

// https://learn.microsoft.com/azure/virtual-machines/compute-throttling-limits. The first that matches counts. Names
// and the policy of each request are from recorded replies, but for the three of instances, which none shows.
constexpr auto compute_policies = std::to_array<ComputePolicy>({
    {"GET", "locations/operations/*", "GetOperation", 5000, 15},
    {"GET", "availabilitySets/*", "LowCostGet", 8000},
    {"PUT", "availabilitySets/*", "PutVM", 500},
    {"DELETE", "availabilitySets/*", "DeleteVM", 500},
    {"GET", "virtualMachines", "HighCostGet", 300},
    {"GET", "virtualMachines/**", "LowCostGet", 8000, 12},
    {"PUT", "virtualMachines/*", "PutVM", 500, 4},
    {"DELETE", "virtualMachines/*", "DeleteVM", 500, 4},
    {"PUT PATCH POST DELETE", "virtualMachines/**", "UpdateVM", 500, 4},
    {"GET", "virtualMachineScaleSets", "HighCostGetVMScaleSet", 360},
    {"GET", "virtualMachineScaleSets/instanceView", "HighCostGetVMScaleSet", 360, 10},
    {"GET", "virtualMachineScaleSets/virtualMachines", "HighCostGetVMScaleSet", 360, 10},
    {"GET", "virtualMachineScaleSets/virtualMachines/**", "GetVMScaleSetVM", 2000, 12},
    {"DELETE", "virtualMachineScaleSets/virtualMachines/**", "DeleteVMScaleSetVM", 500, 4},
    {"PUT PATCH POST", "virtualMachineScaleSets/virtualMachines/**", "UpdateVMScaleSetVM", 500, 4},
    {"GET", "virtualMachineScaleSets/**", "GetVMScaleSet", 800, 12},
    {"PUT", "virtualMachineScaleSets/*", "CreateVMScaleSet", 125, 4},
    {"DELETE", "virtualMachineScaleSets/*", "DeleteVMScaleSet", 175, 4},
    {"POST", "virtualMachineScaleSets/**", "VMScaleSetActions", 500},
    {"PUT PATCH DELETE", "virtualMachineScaleSets/**", "VMScaleSetActions", 500, 4},
});

bool only_reads(const Call& call) { return call.method == "GET" || call.method == "HEAD"; }

bool governs(const ComputePolicy& policy, const Call& call) {
  const std::string type = call.id.type.substr(call.id.provider().size() + 1) + (call.id.name.empty() ? "" : "/*");
  if (!policy.methods.contains(call.method)) return false;
  if (!policy.type.ends_with("/**")) return core::equals_ignoring_case(type, policy.type);
  return core::lower(type).starts_with(core::lower(policy.type.substr(0, policy.type.size() - 2)));
}

// A machine, a scale set, one of its instances or an operation.
std::string counted_resource(const ComputePolicy& policy, const ResourceId& id) {
  if (policy.name == "GetOperation") return id.text;
  if (!policy.name.ends_with("ScaleSetVM")) return id.root;
  const auto number = id.text.find('/', id.root.size() + 1);
  return id.text.substr(0, id.text.find('/', number + 1));
}

std::vector<BucketRule> compute_buckets(const Call& call) {
  const auto* policy =
      std::ranges::find_if(compute_policies, [&](const ComputePolicy& each) { return governs(each, call); });
  if (policy == compute_policies.end()) return {};
  const auto each_minute = [&](std::string_view ending, std::string holder, double refill) {
    return BucketRule{std::string(policy->name).append(ending), std::move(holder), 3 * refill, refill, 60, true};
  };
  std::vector buckets{each_minute("SubscriptionMaximum", {}, policy->of_subscription)};
  if (policy->of_resource > 0)
    buckets.push_back(each_minute("Resource", counted_resource(*policy, call.id), policy->of_resource));
  return buckets;
}

// https://learn.microsoft.com/azure/aks/quotas-skus-regions#throttling-limits-on-aks-resource-provider-apis
BucketRule aks_bucket(const Call& call) {
  const ResourceId& id = call.id;
  if (call.method == "PUT" && (id.is(cluster_type) || id.is(pool_type))) return {"PUT", id.text, 20, 1, 60};
  if (call.method == "GET" && id.is(cluster_type) && id.group.empty()) return {"LIST", {}, 500, 1, 1};
  if (call.method == "GET" && id.is(cluster_type)) return {"GET", id.text, 60, 1, 1};  // Or a group's list.
  if (call.method == "GET" && id.is("Microsoft.ContainerService/locations/operations"))
    return {"operation status", {}, 200, 2, 1};
  return {"other AKS", {}, 60, 1, 1};
}

}  // namespace

// https://learn.microsoft.com/azure/azure-resource-manager/management/request-limits-and-throttling
// Network's limits are from the same page.
BucketRule manager_bucket(const Call& call) {
  if (only_reads(call)) return {"reads", {}, 250, 25, 1};
  return {call.method == "DELETE" ? "deletes" : "writes", {}, 200, 10, 1};
}

std::vector<BucketRule> provider_buckets(const Call& call) {
  const auto is_for = [&](std::string_view provider) {
    return call.id.type.contains('/') && core::equals_ignoring_case(call.id.provider(), provider);
  };
  if (is_for("Microsoft.Compute")) return compute_buckets(call);
  if (is_for("Microsoft.ContainerService")) return {aks_bucket(call)};
  if (!is_for("Microsoft.Network")) return {};
  const double limit = only_reads(call) ? 10'000 : 1000;
  return {{only_reads(call) ? "Network read" : "Network write", {}, limit, limit, 300, true}};
}

}  // namespace azkctl::local::azure
