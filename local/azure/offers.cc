#include "local/azure/offers.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/catalog.h"
#include "local/azure/listing.h"

namespace azkctl::local::azure {
namespace {

Json zone_list(std::string_view digits) {
  Json zones = Json::array();
  for (const char digit : digits == "?" ? "123" : digits) zones.push_back(std::string(1, digit));
  return zones;
}

Json sku_in(const Region& region, std::string_view type, std::string_view name, std::string_view zones) {
  return {{"resourceType", type},
          {"name", name},
          {"locations", Json::array({region.name})},
          {"locationInfo", Json::array({{{"location", region.name}, {"zones", zone_list(zones)}}})},
          {"capabilities", Json::array()},
          {"restrictions", Json::array()}};
}

void add_capability(Json& sku, std::string_view name, std::string_view value) {
  if (!value.empty()) sku["capabilities"].push_back({{"name", name}, {"value", value}});
}

// What the data does not know is left out.
Json machine_sku(const Region& region, const Offer& offer) {
  const Size& size = *offer.size;
  Json sku = sku_in(region, "virtualMachines", size.name, offer.zones);
  sku.update({{"tier", "Standard"}, {"size", size.name.substr(size.name.find('_') + 1)}, {"family", size.family}});
  const auto figure = [&](std::string_view name, std::optional<std::int64_t> value, std::int64_t unit = 1) {
    if (value) add_capability(sku, name, std::to_string(*value * unit));
  };
  const auto flag = [&](std::string_view name, std::optional<std::int64_t> value) {
    if (value) add_capability(sku, name, value == 1 ? "True" : "False");
  };
  figure("vCPUs", size.vcpus);
  figure("MaxDataDiskCount", size.data_disks);
  figure("MaxResourceVolumeMB", size.temp_mib);
  figure("CachedDiskBytes", size.cache_mib, std::int64_t{1024} * 1024);
  figure("NvmeDiskSizeInMiB", size.nvme_mib);
  flag("AcceleratedNetworkingEnabled", size.accelerated_networking);
  flag("PremiumIO", size.premium_io);
  flag("EphemeralOSDiskSupported", size.ephemeral_os_disk);
  flag("LowPriorityCapable", size.spot);
  add_capability(sku, "MemoryGB", fmt::to_string(size.memory_gib));
  add_capability(sku, "CpuArchitectureType", size.architecture);
  std::vector<std::string> generations;
  for (const char generation : size.generations) generations.push_back(fmt::format("V{}", generation));
  add_capability(sku, "HyperVGenerations", core::join(generations, ","));
  std::vector<std::string> placements;
  if (size.temp_mib > 0) placements.emplace_back("ResourceDisk");
  if (size.cache_mib > 0) placements.emplace_back("CacheDisk");
  if (size.nvme_mib > 0) placements.emplace_back("NvmeDisk");
  if (size.ephemeral_os_disk == 1)
    add_capability(sku, "SupportedEphemeralOSDiskPlacements", core::join(placements, ","));
  return sku;
}

// One line of the price list.
struct Price {
  std::string_view region;
  const Size* size = nullptr;
  std::string_view system;  // The suffix of the product's name: "" or " Windows".
  std::string_view market;  // That of the SKU's: "" or " Spot".
  double dollars = 0;

  std::string sku_name() const {
    std::string name(size->name.substr(size->name.find('_') + 1));
    std::ranges::replace(name, '_', ' ');
    return name + std::string(market);
  }

  bool has(const std::string& field, const std::string& value) const {
    if (field == "armregionname") return value == region;
    if (field == "armskuname") return value == size->name;
    if (field == "skuname" || field == "metername") return value == sku_name();
    if (field == "servicefamily") return value == "Compute";
    return value == (field == "servicename" ? "Virtual Machines" : "Consumption");
  }

  Json item() const {
    return {{"currencyCode", "USD"},
            {"tierMinimumUnits", 0.0},
            {"retailPrice", dollars},
            {"unitPrice", dollars},
            {"armRegionName", region},
            {"armSkuName", size->name},
            {"skuName", sku_name()},
            {"meterName", sku_name()},
            {"productName", fmt::format("Virtual Machines {} Series{}", size->family, system)},
            {"serviceName", "Virtual Machines"},
            {"serviceFamily", "Compute"},
            {"unitOfMeasure", "1 Hour"},
            {"type", "Consumption"},
            {"isPrimaryMeterRegion", true}};
  }
};

std::vector<Price> prices_in(const Region& region) {
  std::vector<Price> prices;
  for (const Offer& offer : offers_in(region)) {
    if (offer.linux_price) prices.push_back({region.name, offer.size, "", "", *offer.linux_price});
    if (offer.windows_price) prices.push_back({region.name, offer.size, " Windows", "", *offer.windows_price});
    if (offer.spot_price) prices.push_back({region.name, offer.size, "", " Spot", *offer.spot_price});
  }
  return prices;
}

}  // namespace

Answer<Reply> list_locations(Subscription& /*subscription*/, const Call& call) {
  Json locations = Json::array();
  for (const Region& region : regions()) {
    locations.push_back({{"id", fmt::format("{}/{}", call.id.text, region.name)},
                         {"name", region.name},
                         {"displayName", region.name},
                         {"type", "Region"}});
  }
  return Reply{.body = Json{{"value", locations}}};
}

Answer<Reply> get_providers(Subscription& /*subscription*/, const Call& call) {
  Json providers = Json::array();
  for (const auto* name :
       {"Microsoft.Authorization", "Microsoft.Compute", "Microsoft.ContainerService", "Microsoft.ManagedIdentity",
        "Microsoft.Network", "Microsoft.Insights", "Microsoft.OperationalInsights", "Microsoft.PolicyInsights",
        "Microsoft.Resources", "Microsoft.Storage", "Microsoft.KeyVault", "Microsoft.KubernetesConfiguration",
        "Microsoft.Monitor"}) {
    providers.push_back({{"id", fmt::format("{}/providers/{}", subscription_path(), name)},
                         {"namespace", name},
                         {"registrationState", "Registered"},
                         {"resourceTypes", Json::array()}});
    if (core::equals_ignoring_case(call.id.name, name)) return Reply{.body = providers.back()};
  }
  if (call.id.name.empty()) return Reply{.body = Json{{"value", providers}}};
  return refuse_at_gateway(404, "InvalidResourceNamespace", fmt::format("There is no provider '{}'.", call.id.name));
}

// Azure sends all regions in one reply of hundreds of megabytes. Here each region is a page.
Answer<Reply> list_skus(Subscription& subscription, const Call& call) {
  const Filter filter = TRY(Filter::parse(call.parameter("$filter"), "location"));
  Json page = {{"value", Json::array()}};
  for (const Region& region : regions()) {
    const auto has = [&](const std::string& /*field*/, const std::string& value) {
      return find_region(value) == &region;
    };
    if (region.name < call.parameter("$skipToken") || !filter.accepts(has)) continue;
    if (!page["value"].empty()) {
      page["nextLink"] = link_with(subscription, call, "$skipToken", std::string(region.name));
      break;
    }
    page["value"].push_back(sku_in(region, "availabilitySets", "Aligned", ""));
    add_capability(page["value"].back(), "MaximumPlatformFaultDomainCount", region.fault_domains);
    for (const Offer& offer : offers_in(region)) page["value"].push_back(machine_sku(region, offer));
  }
  return Reply{.body = std::move(page)};
}

Answer<Reply> list_prices(const Subscription& subscription, const Call& call) {
  constexpr std::int64_t page_size = 1000;
  const std::string text = call.parameter("$filter");
  const Filter filter =
      TRY(Filter::parse(text, "armregionname armskuname skuname metername servicefamily servicename pricetype type"));
  const std::int64_t skip = std::clamp(core::parse_integer(call.parameter("$skip")).value_or(0), 0L, 1L << 40U);

  Json page = {{"BillingCurrency", "USD"}, {"Items", Json::array()}, {"NextPageLink", nullptr}};
  std::int64_t seen = 0;
  for (const Region& region : regions()) {
    if (seen > skip + page_size) break;
    if (filter.rules_out("armregionname", region.name)) continue;
    for (const Price& price : prices_in(region)) {
      if (!filter.accepts(std::bind_front(&Price::has, price))) continue;
      ++seen;
      if (seen > skip && seen <= skip + page_size) page["Items"].push_back(price.item());
    }
  }
  if (seen > skip + page_size)
    page["NextPageLink"] = link_with(subscription, call, "$skip", std::to_string(skip + page_size));
  page["Count"] = page["Items"].size();
  return Reply{.body = std::move(page)};
}

}  // namespace azkctl::local::azure
