#include "rules/suitability.h"

#include <limits>

#include <fmt/format.h>

#include "catalog/node.h"
#include "catalog/retirements.h"
#include "catalog/search.h"
#include "catalog/size_name.h"
#include "rules/lifecycle/os_skus.h"

namespace azkctl::rules {
namespace {

// The region's sizes, or all if it is unknown. Constrained ones, and those that retire, are for the user alone to
// choose.
const std::vector<catalog::Listing>& cheapest_first(Review& review) {
  const std::string region = review.region ? review.region->name : "";
  const auto [known, is_new] = review.context.cheapest_first.try_emplace(region);
  if (is_new) {
    known->second = catalog::search(review.context.catalog, {.region = region});
    std::erase_if(known->second, [](const catalog::Listing& each) { return each.size.name.contains('-'); });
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
         !(machines.system && size.is_burstable()) && (size.generation1 || !may_need_generation1(review, machines)) &&
         std::ranges::all_of(machines.zones, is_offered) && holds_disk(review, machines, size);
}

// Tells which sizes can do one size's work. Where special hardware retires, its table names the series that follow.
class Relatives {
 public:
  explicit Relatives(const catalog::Size& size)
      : name_(catalog::parse_size_name(size.name)), gpus_(catalog::gpus_of(size).count) {
    const catalog::Retirement* series = catalog::retirement_of_size(size.name);
    if (series != nullptr && !series->successor.empty()) successors_ = core::split(series->successor, ' ');
  }

  // How unlike it is. None if it cannot do the work.
  std::optional<int> distance_to(const catalog::Size& size) const {
    const catalog::SizeName name = catalog::parse_size_name(size.name);
    const bool can = successors_.empty() ? catalog::can_replace(name_, name)
                                         : std::ranges::contains(successors_, catalog::series_of(size.name)) &&
                                               catalog::gpus_of(size).count >= gpus_;
    return can ? std::optional(catalog::distance(name_, name)) : std::nullopt;
  }

 private:
  catalog::SizeName name_;
  int gpus_;
  std::vector<std::string_view> successors_;
};

Remedy use_size(const Review& review, const Machines& machines, const catalog::Size& size) {
  const bool lacks_room = !holds_disk(review, machines, *machines.size);
  return use(machines.at("vmSize"), size.name,
             lacks_room ? fmt::format("holds {} GiB", catalog::ephemeral_room(size).gib)
                        : fmt::format("{} vCPUs, {} GiB", size.vcpus, size.memory_gib));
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
  return machines.pool != nullptr && machines.pool->trusted_launch.is_on() ? 1 : 0;
}

bool is_premium(const config::Disk& disk) {
  using enum config::DiskType;
  return disk.type == PremiumLrs || disk.type == PremiumZrs || disk.type == PremiumV2Lrs || disk.type == UltraSsdLrs;
}

Remedy use_other_size(Review& review, const Machines& machines, int least_vcpus) {
  if (!machines.size) return {};
  const Relatives relatives(*machines.size);
  const int vcpus = std::max(least_vcpus, machines.size->vcpus);
  const double memory_gib = std::max(4.0, machines.size->memory_gib);
  // For room alone, a larger size of the same series is less of a change than an equal one of another.
  const bool likeness_first = !holds_disk(review, machines, *machines.size);
  const catalog::Size* best = nullptr;
  std::pair best_rank{std::numeric_limits<int>::max(), 0};
  for (const catalog::Listing& each : cheapest_first(review)) {
    const catalog::Size& size = each.size;
    if (size.vcpus < vcpus || (!likeness_first && size.vcpus > best_rank.first) || size.memory_gib < memory_gib)
      continue;
    const std::optional<int> distance = relatives.distance_to(size);
    if (!distance) continue;
    const auto rank = likeness_first ? std::pair(*distance, size.vcpus) : std::pair(size.vcpus, *distance);
    if (rank < best_rank && size.name != machines.size->name && suits(review, machines, each)) {
      best = &size;
      best_rank = rank;
    }
  }
  return best != nullptr ? use_size(review, machines, *best) : Remedy{};
}

// The search through a region's sizes takes a fifth of the time of `check`, and a name is looked up at once.
Remedy use_twin_or_other_size(Review& review, const Machines& machines, int least_vcpus) {
  if (!machines.size || !review.region) return use_other_size(review, machines, least_vcpus);
  const catalog::Catalog& catalog = review.context.catalog;
  const catalog::SizeName name = catalog::parse_size_name(machines.size->name);
  const int vcpus = std::max(least_vcpus, machines.size->vcpus);
  const int version = catalog::retirement_of_size(machines.size->name) != nullptr ? 5 : name.version;
  for (const char* local_disk : {"", "d"}) {
    const auto twin =
        catalog.size(fmt::format("Standard_{}{}{}{}_v{}", name.family, vcpus, local_disk, name.features, version));
    const auto offer = twin ? catalog.offer(review.region->name, twin->name) : std::nullopt;
    if (offer && name.is_ordinary() && twin->memory_gib >= machines.size->memory_gib &&
        suits(review, machines, {*twin, *offer}))
      return use_size(review, machines, *twin);
  }
  return use_other_size(review, machines, least_vcpus);
}

Remedy use_this_size_or_other(Review& review, const Machines& machines) {
  const int least_vcpus = machines.system ? 4 : 2;
  for (const catalog::Listing& each : cheapest_first(review)) {
    if (each.size.name == machines.size->name && each.size.vcpus >= least_vcpus && suits(review, machines, each))
      return use_size(review, machines, each.size);
  }
  return use_other_size(review, machines, least_vcpus);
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
    const Relatives relatives(*machines.size);
    for (const catalog::Listing& each : cheapest_first(review)) {
      if (each.size.vcpus < 2 || each.size.memory_gib < (machines.system || machines.windows ? 4 : 2)) continue;
      if (relatives.distance_to(each.size) && suits(review, machines, each)) sizes.push_back(each);
    }
  }
  return all;
}

std::vector<catalog::Size> substitutes(const config::Cluster& cluster, const catalog::Catalog& catalog,
                                       std::string_view path) {
  Context context{catalog, {}, Neighbours({})};
  Review review(cluster, context);
  const auto machines = std::ranges::find(review.machines, path, &Machines::path);
  if (machines == review.machines.end() || !machines->size) return {};
  const catalog::Size& own = *machines->size;
  const Relatives relatives(own);
  std::multimap<std::pair<int, int>, const catalog::Size*> ranked;
  for (const catalog::Listing& each : cheapest_first(review)) {
    if (each.size.vcpus < own.vcpus || each.size.memory_gib < own.memory_gib) continue;
    if (const auto distance = relatives.distance_to(each.size); distance && suits(review, *machines, each))
      ranked.emplace(std::pair(each.size.vcpus, *distance), &each.size);
  }
  std::set<std::string, core::LessIgnoringCase> families{own.family};
  std::vector<catalog::Size> found;
  for (const auto& [rank, size] : ranked) {
    if (families.insert(size->family).second) found.push_back(*size);
  }
  return found;
}

}  // namespace azkctl::rules
