#include "catalog/replies.h"

#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "catalog/table.h"

namespace azkctl::catalog {
namespace {

// Azure gives every capability as text.
class Capabilities {
 public:
  explicit Capabilities(const Json& item) {
    for (const Json& each : core::list_at(item, "/capabilities")) {
      values_[core::text_at(each, "/name")] = core::text_at(each, "/value");
    }
  }

  std::optional<double> number(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::nullopt : core::parse_number(found->second);
  }

  std::optional<int> integer(std::string_view name, double unit = 1) const {
    const double value = number(name).value_or(-1) / unit;
    return value >= 0 && value < 1e9 ? std::optional(static_cast<int>(value)) : std::nullopt;
  }

  std::optional<bool> holds(std::string_view name, std::string_view word = "True") const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::nullopt : std::optional(core::contains_ignoring_case(found->second, word));
  }

 private:
  std::map<std::string, std::string, core::LessIgnoringCase> values_;
};

template <typename Value>
void update(Value& target, const std::optional<Value>& value) {
  if (value) target = *value;
}

void update(std::optional<int>& target, const std::optional<int>& value) {
  if (value) target = value;
}

Size size_in(const Json& item, const Catalog& known) {
  const std::string name = core::text_at(item, "/name");
  const Capabilities has(item);
  Size size = known.size(name).value_or(Size{.name = name, .generation1 = true});
  if (const std::string family = core::text_at(item, "/family"); is_plain_cell(family)) size.family = family;
  update(size.vcpus, has.integer("vCPUs"));
  update(size.memory_gib, has.number("MemoryGB"));
  update(size.arm64, has.holds("CpuArchitectureType", "Arm64"));
  update(size.generation1, has.holds("HyperVGenerations", "V1"));
  update(size.generation2, has.holds("HyperVGenerations", "V2"));
  update(size.data_disks, has.integer("MaxDataDiskCount"));
  update(size.accelerated_networking, has.holds("AcceleratedNetworkingEnabled"));
  update(size.premium_io, has.holds("PremiumIO"));
  update(size.ephemeral_os_disk, has.holds("EphemeralOSDiskSupported"));
  update(size.spot, has.holds("LowPriorityCapable"));
  // Only a full record names its placements, and there a store that is left out does not exist.
  if (const auto on_nvme = has.holds("SupportedEphemeralOSDiskPlacements", "NvmeDisk")) {
    size.cache_mib = 0;
    size.nvme_mib = *on_nvme ? has.integer("NvmeDiskSizeInMiB") : 0;
  }
  update(size.cache_mib, has.integer("CachedDiskBytes", 1024 * 1024));
  update(size.temp_mib, has.integer("MaxResourceVolumeMB"));
  return size;
}

bool names_region(const Json& list, std::string_view region) {
  return std::ranges::any_of(
      list, [&](const Json& each) { return core::equals_ignoring_case(core::text_at(each, ""), region); });
}

bool is_sold(const Json& item, std::string_view type, std::string_view region) {
  return core::text_at(item, "/resourceType") == type && names_region(core::list_at(item, "/locations"), region);
}

Zones zones_in(const Json& list) {
  std::set<int> zones;
  for (const Json& each : list) {
    const auto zone = core::parse_integer(core::text_at(each, "")).value_or(0);
    if (zone >= 1 && zone <= 9) zones.insert(static_cast<int>(zone));
  }
  return {zones.begin(), zones.end()};
}

Sku sku_in(const Json& item, std::string_view region, const Catalog& known) {
  Sku sku{.size = size_in(item, known)};
  for (const Json& place : core::list_at(item, "/locationInfo")) {
    if (core::equals_ignoring_case(core::text_at(place, "/location"), region)) {
      sku.zones = zones_in(core::list_at(place, "/zones"));
    }
  }
  for (const Json& restriction : core::list_at(item, "/restrictions")) {
    if (!names_region(core::list_at(restriction, "/values"), region)) continue;
    if (core::text_at(restriction, "/type") == "Zone") {
      sku.restricted_zones.append_range(zones_in(core::list_at(restriction, "/restrictionInfo/zones")));
    } else {
      sku.restricted = true;
    }
  }
  return sku;
}

// Where an item's price goes, if it is a VM's by the hour. The list also has reservations, Dev/Test rates, Batch's
// "Low Priority" and Cloud Services.
std::optional<double>* price_slot(const Json& item, Offer& offer) {
  const std::string product = core::text_at(item, "/productName");
  const std::string sku = core::text_at(item, "/skuName");
  if (core::text_at(item, "/type") != "Consumption" || sku.ends_with("Low Priority") ||
      product.contains("Cloud Services") || product.contains("CloudServices")) {
    return nullptr;
  }
  const bool windows = product.contains("Windows");
  if (sku.ends_with("Spot")) return windows ? nullptr : &offer.spot_price;
  return windows ? &offer.windows_price : &offer.linux_price;
}

}  // namespace

std::vector<Sku> read_skus(std::span<const core::Document> items, std::string_view region, const Catalog& known) {
  std::vector<Sku> skus;
  for (const core::Document& item : items) {
    const std::string name = core::text_at(*item, "/name");
    if (is_sold(*item, "virtualMachines", region) && name.starts_with(size_prefix) && is_plain_cell(name)) {
      skus.push_back(sku_in(*item, region, known));
    }
  }
  return skus;
}

Survey read_survey(std::span<const core::Document> items, std::string_view region, const Catalog& known) {
  Survey survey{.region = known.region(region).value_or(Region{.name = std::string(region)})};
  std::set<int> zones;
  for (Sku& sku : read_skus(items, region, known)) {
    zones.insert_range(sku.zones);
    Offer offer = known.offer(region, sku.size.name).value_or(Offer{});
    offer.zones = std::move(sku.zones);
    survey.listings.push_back({std::move(sku.size), std::move(offer)});
  }
  survey.region.zones = Zones(zones.begin(), zones.end());
  survey.region.sizes_listed = true;
  for (const core::Document& item : items) {
    if (is_sold(*item, "availabilitySets", region) && core::text_at(*item, "/name") == "Aligned") {
      update(survey.region.fault_domains, Capabilities(*item).integer("MaximumPlatformFaultDomainCount"));
    }
  }
  return survey;
}

void read_prices(const Json& page, Survey& survey) {
  std::map<std::string_view, Offer*, core::LessIgnoringCase> offers;
  for (Listing& listing : survey.listings) offers[listing.size.name] = &listing.offer;
  for (const Json& item : core::list_at(page, "/Items")) {
    const auto offer = offers.find(core::text_at(item, "/armSkuName"));
    const Json& price = core::at(item, "/retailPrice");
    if (offer == offers.end() || !price.is_number() || price.get<double>() <= 0 ||
        !core::equals_ignoring_case(core::text_at(item, "/armRegionName"), survey.region.name)) {
      continue;
    }
    if (std::optional<double>* slot = price_slot(item, *offer->second)) *slot = price.get<double>();
  }
}

}  // namespace azkctl::catalog
