#include "clients/arm/rate_limits.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace azkctl::arm {
namespace {

// learn.microsoft.com/azure/azure-resource-manager/management/request-limits-and-throttling
constexpr RateLimit manager_reads{"reads", 250, 1500, 25};
constexpr RateLimit manager_writes{"writes", 200, 600, 20};
constexpr RateLimit manager_deletes{"deletes", 200, 600, 20};

// Network counts 1,000 writes and 10,000 reads in five minutes. No five minutes of these buckets hold more.
constexpr RateLimit network_writes{"Network writes", 400, 120, 20};
constexpr RateLimit network_reads{"Network reads", 2500, 1500, 100};

// Compute refills once a minute, so a minute's worth is kept back:
// learn.microsoft.com/azure/virtual-machines/compute-throttling-limits. Its other policies are wider than the above.
constexpr RateLimit of_compute(std::string_view policy, double per_minute) {
  return {policy, 3 * per_minute, per_minute, per_minute};
}

struct ProviderLimit {
  std::string_view methods;  // Empty for any.
  std::string_view route;    // As `route_of` gives it. One that ends in ... stands for all that start so.
  std::optional<RateLimit> limit;
};

// The first that matches counts.
constexpr auto provider_limits = std::to_array<ProviderLimit>({
    {"GET", "microsoft.network/...", network_reads},
    {"", "microsoft.network/...", network_writes},

    {"GET", "microsoft.compute/virtualmachines", of_compute("HighCostGetSubscriptionMaximum", 300)},
    {"PUT", "microsoft.compute/virtualmachines/*", of_compute("PutVMSubscriptionMaximum", 500)},
    {"DELETE", "microsoft.compute/virtualmachines/*", of_compute("DeleteVMSubscriptionMaximum", 500)},
    {"PUT PATCH POST DELETE", "microsoft.compute/virtualmachines/...", of_compute("UpdateVMSubscriptionMaximum", 500)},
    {"GET", "microsoft.compute/virtualmachinescalesets/*", of_compute("GetVMScaleSetSubscriptionMaximum", 800)},
    {"GET", "microsoft.compute/virtualmachinescalesets/*/virtualmachines/...", std::nullopt},
    {"GET", "microsoft.compute/virtualmachinescalesets...",
     of_compute("HighCostGetVMScaleSetSubscriptionMaximum", 360)},
    {"PUT", "microsoft.compute/virtualmachinescalesets/*", of_compute("CreateVMScaleSetSubscriptionMaximum", 125)},
    {"DELETE", "microsoft.compute/virtualmachinescalesets/*", of_compute("DeleteVMScaleSetSubscriptionMaximum", 175)},
    {"", "microsoft.compute/virtualmachinescalesets/...", of_compute("VMScaleSetActionsSubscriptionMaximum", 500)},

    // learn.microsoft.com/azure/aks/quotas-skus-regions#throttling-limits-on-aks-resource-provider-apis
    {"GET PUT", "microsoft.containerservice/managedclusters/*", std::nullopt},
    {"PUT", "microsoft.containerservice/managedclusters/*/agentpools/*", std::nullopt},
    {"GET", "microsoft.containerservice/locations/*/operations/*", RateLimit{"AKS polls", 200, 120, 20}},
    {"", "microsoft.containerservice/...", RateLimit{"AKS requests", 60, 60, 5}},
});

// The path after its last provider, with * for each name, as "microsoft.network/virtualnetworks/*/subnets".
std::string route_of(std::string_view path) {
  constexpr std::string_view mark = "/providers/";
  const auto start = path.rfind(mark);
  if (start == std::string_view::npos) return {};
  const std::vector<std::string_view> segments = core::split(path.substr(start + mark.size()), '/');
  std::string route(segments[0]);
  for (std::size_t i = 1; i < segments.size(); ++i) route.append("/").append(i % 2 == 1 ? segments[i] : "*");
  return route;
}

bool applies_to(const ProviderLimit& row, const std::string& method, std::string_view route) {
  if (!row.methods.empty() && !row.methods.contains(method)) return false;
  return row.route.ends_with("...") ? route.starts_with(row.route.substr(0, row.route.size() - 3)) : route == row.route;
}

}  // namespace

Charges charges_of(const http::Request& request) {
  const std::string path = core::lower(std::string_view(request.url).substr(0, request.url.find('?')));
  const std::vector<std::string_view> segments = core::split(path, '/');  // "https:", "" and the host come first.
  Charges charges;
  if (segments.size() > 4 && segments[3] == "subscriptions") charges.subscription = segments[4];

  const std::string route = route_of(path);
  const auto* row = std::ranges::find_if(
      provider_limits, [&](const ProviderLimit& each) { return applies_to(each, request.method, route); });
  if (row != provider_limits.end() && row->limit) charges.limits.push_back(*row->limit);
  charges.limits.push_back(request.method == "GET"      ? manager_reads
                           : request.method == "DELETE" ? manager_deletes
                                                        : manager_writes);
  return charges;
}

// Compute's header is a list, as "Microsoft.Compute/PutVMSubscriptionMaximum;1498,Microsoft.Compute/PutVMResource;10".
std::optional<std::int64_t> remaining_in(const RateLimit& limit, const http::Response& response) {
  const std::string policies = http::header(response.headers, "x-ms-ratelimit-remaining-resource");
  const std::string key = fmt::format("Microsoft.Compute/{};", limit.name);
  for (const std::string_view entry : core::split(policies, ',')) {
    if (const auto policy = core::trim(entry); policy.starts_with(key))
      return core::parse_integer(policy.substr(key.size()));
  }
  return core::parse_integer(
      http::header(response.headers, fmt::format("x-ms-ratelimit-remaining-subscription-{}", limit.name)));
}

std::optional<std::int64_t> remaining_for_all(const RateLimit& limit, const http::Response& response) {
  return core::parse_integer(
      http::header(response.headers, fmt::format("x-ms-ratelimit-remaining-subscription-global-{}", limit.name)));
}

}  // namespace azkctl::arm
