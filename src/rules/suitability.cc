#include "rules/suitability.h"

#include <limits>

#include <fmt/format.h>

#include "catalog/search.h"
#include "catalog/size_name.h"

namespace azkctl::rules {
namespace {

// The region's sizes, or all if it is unknown. Promotional and constrained ones are for the user alone to choose.
const std::vector<catalog::Listing>& cheapest_first(Review& review) {
  const std::string region = review.region ? review.region->name : "";
  const auto [known, is_new] = review.context.cheapest_first.try_emplace(region);
  if (is_new) {
    known->second = catalog::search(review.context.catalog, {.region = region});
    std::erase_if(known->second, [](const catalog::Listing& each) {
      return each.size.name.contains('-') || each.size.name.ends_with("Promo");
    });
  }
  return known->second;
}

bool holds_disk(const Review& review, const Machines& machines, const catalog::Size& size) {
  return machines.os_disk.type != config::DiskType::Ephemeral ||
         catalog::ephemeral_room(size).gib >= ephemeral_gib(review, machines) + reserved_gib(machines);
}

bool suits(const Review& review, const Machines& machines, const catalog::Listing& listing) {
  const catalog::Size& size = listing.size;
  const ImageTraits image = traits_of(machines.image.value_or(""));
  const bool arm64 = image.arm64.value_or(!machines.windows && machines.size->arm64);
  const bool premium = is_premium(machines.os_disk) || (machines.image_disk && is_premium(*machines.image_disk));
  const auto is_offered = [&](int zone) {
    return !review.region || (listing.offer.zones && std::ranges::contains(*listing.offer.zones, zone));
  };
  return size.arm64 == arm64 && image.boots_on(size) && (size.premium_io || !premium) &&
         (size.spot || !machines.spot) && (size.accelerated_networking || !machines.accelerated_networking) &&
         !(machines.system && size.is_burstable()) && !is_dcsv2(size) &&
         std::ranges::all_of(machines.zones, is_offered) && holds_disk(review, machines, size);
}

}  // namespace

bool ImageTraits::boots_on(const catalog::Size& size) const {
  return arm64.value_or(size.arm64) == size.arm64 && (generation != 1 || size.generation1) &&
         (generation != 2 || size.generation2);
}

ImageTraits traits_of(std::string_view image) {
  const std::string urn = core::lower(image);
  const auto parts = core::split(urn, ':');
  if (parts.size() != 4) return {};
  const std::string_view offer = parts[1];
  const std::string_view sku = parts[2];
  ImageTraits traits{.ubuntu = parts[0] == "canonical"};
  if (sku.contains("arm64") || sku.contains("aarch64") || offer.contains("arm64")) return {traits.ubuntu, true, 2};
  if (sku.contains("gen1")) traits.generation = 1;
  if (sku.contains("gen2") || sku.ends_with("-g2")) traits.generation = 2;
  if (traits.ubuntu) {
    traits.arm64 = false;
    // From 23.10 on, Canonical names an offer `ubuntu-VERSION`, and marks generation 1 instead of 2.
    if (!traits.generation) traits.generation = offer.starts_with("ubuntu-") || sku.contains("cvm") ? 2 : 1;
  }
  return traits;
}

int ephemeral_gib(const Review& review, const Machines& machines) {
  constexpr int aks_default_gib = 128;
  return machines.os_disk.size_gib.value_or(review.on_aks ? aks_default_gib : ubuntu_image_gib);
}

int reserved_gib(const Machines& machines) {
  return core::flag_at(*machines.arm, "/properties/securityProfile/enableVTPM") ||
                 core::flag_at(*machines.arm, "/properties/securityProfile/enableSecureBoot")
             ? 1
             : 0;
}

bool is_premium(const config::Disk& disk) {
  using enum config::DiskType;
  return disk.type == PremiumLrs || disk.type == PremiumZrs || disk.type == PremiumV2Lrs || disk.type == UltraSsdLrs;
}

bool is_dcsv2(const catalog::Size& size) { return core::equals_ignoring_case(size.family, "standardDCSv2Family"); }

Remedy use_other_size(Review& review, const Machines& machines, int least_vcpus) {
  if (!machines.size) return {};
  const catalog::SizeName written = catalog::parse_size_name(machines.size->name);
  const int vcpus = std::max(least_vcpus, machines.size->vcpus);
  const double memory_gib = std::max(4.0, machines.size->memory_gib);
  const catalog::Size* best = nullptr;
  std::pair best_rank{std::numeric_limits<int>::max(), 0};
  for (const catalog::Listing& each : cheapest_first(review)) {
    const catalog::Size& size = each.size;
    if (size.vcpus < vcpus || size.vcpus > best_rank.first || size.memory_gib < memory_gib) continue;
    const catalog::SizeName name = catalog::parse_size_name(size.name);
    const std::pair rank{size.vcpus, catalog::distance(written, name)};
    if (rank < best_rank && size.name != machines.size->name && catalog::can_replace(written, name) &&
        suits(review, machines, each)) {
      best = &size;
      best_rank = rank;
    }
  }
  if (best == nullptr) return {};
  const bool lacks_room = !holds_disk(review, machines, *machines.size);
  return use(machines.at("vmSize"), best->name,
             lacks_room ? fmt::format("holds {} GiB", catalog::ephemeral_room(*best).gib)
                        : fmt::format("{} vCPUs, {} GiB", best->vcpus, best->memory_gib));
}

std::vector<std::vector<catalog::Listing>> other_sizes(const config::Cluster& cluster,
                                                       const catalog::Catalog& catalog) {
  Context context{catalog, {}, Neighbours({})};
  Review review(cluster, context);
  std::vector<std::vector<catalog::Listing>> all;
  for (const Machines& machines : review.machines) {
    if (machines.pool == nullptr) continue;
    std::vector<catalog::Listing>& sizes = all.emplace_back();
    if (!machines.size) continue;
    const catalog::SizeName written = catalog::parse_size_name(machines.size->name);
    for (const catalog::Listing& each : cheapest_first(review)) {
      if (each.size.vcpus < 2 || each.size.memory_gib < (machines.system || machines.windows ? 4 : 2)) continue;
      if (catalog::can_replace(written, catalog::parse_size_name(each.size.name)) && suits(review, machines, each))
        sizes.push_back(each);
    }
  }
  return all;
}

}  // namespace azkctl::rules
