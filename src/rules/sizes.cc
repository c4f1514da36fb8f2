// Rules for VM sizes: whether they are big enough, what they can do, and where they are sold.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config/defaults.h"
#include "rules/lifecycle/lifecycle.h"
#include "rules/suitability.h"

namespace azkctl::rules {
namespace {

constexpr auto update_advice = "`azkctl catalog update` fetches what Azure offers today";

void report_unknown_region(Review& review) {
  const std::string& name = review.cluster.location;
  const auto meant =
      review.context.guesses_left-- > 0 ? core::nearest(name, review.context.catalog.region_names()) : std::nullopt;
  review.add(
      "unknown-region", "spec.location",
      fmt::format("not checked: the catalog has no region '{}', so its zones, offers and prices are unknown", name),
      {meant ? use("spec.location", *meant, "if you meant that") : advise(update_advice)});
}

void report_unknown_size(Review& review, const Machines& machines) {
  const catalog::Catalog& catalog = review.context.catalog;
  const std::string path = machines.at("vmSize");
  if (const auto whole = catalog.size("Standard_" + machines.vm_size)) {
    review.add("size-name", path, fmt::format("Azure knows '{}' only by its whole name", machines.vm_size),
               {use(path, whole->name)});
    return;
  }
  const catalog::Retirement* series = catalog::retirement_of_size(machines.vm_size);
  if ((series != nullptr && series->refused) || report_gap_in_series(review, machines)) return;
  std::vector<std::string> names;
  if (review.context.guesses_left-- > 0) {
    for (catalog::Size& size : catalog.sizes()) names.push_back(std::move(size.name));
  }
  const auto meant = core::nearest(machines.vm_size, names);
  review.add("unknown-size", path, fmt::format("not checked: the catalog has no size '{}'", machines.vm_size),
             {advise(meant ? fmt::format("the nearest known size is {}; {}", *meant, update_advice) : update_advice)});
}

void check_least_size(Review& review, const Machines& machines, const catalog::Size& size) {
  const std::string path = machines.at("vmSize");
  const std::string has =
      fmt::format("{} has {} and {} GiB", size.name, core::counted(size.vcpus, "vCPU"), size.memory_gib);

  if (machines.system && (size.vcpus < 2 || size.memory_gib < 3.5)) {
    review.add("system-size", path, has + ", and a System pool needs 2 vCPUs and 4 GB",
               {use_other_size(review, machines, 4)});
  } else if (machines.system && size.is_burstable()) {
    review.add("burstable-system-size", path,
               fmt::format("AKS advises against a B-series size, such as {}, for a System pool", size.name),
               {use_other_size(review, machines, 4)});
  } else if (machines.system && size.vcpus < 4) {
    review.add("small-system-size", path, has + ", and AKS advises 4 vCPUs for a System pool",
               {use_twin_or_other_size(review, machines, 4)});
  } else if (machines.is_node && (size.vcpus < 2 || size.memory_gib < 2)) {
    review.add("small-node-size", path, has + ", and a node should have 2 vCPUs and 2 GiB",
               {use_other_size(review, machines)});
  }
}

void check_capabilities(Review& review, const Machines& machines, const catalog::Size& size) {
  const std::string path = machines.at("vmSize");
  if (machines.windows && size.arm64) {
    review.add("windows-arm64", path, fmt::format("{} is an Arm64 size, and Windows pools need x64", size.name),
               {use_other_size(review, machines)});
  }
  if (core::equals_ignoring_case(size.family, "standardDCSv2Family") &&
      config::plugin(review.cluster) == config::Plugin::AzureOverlay && review.is_sound("spec.network.plugin")) {
    review.add("overlay-size", path,
               fmt::format("AzureOverlay does not run on the DCsv2 series, such as {}", size.name),
               {use_other_size(review, machines)});
  }
  if (machines.accelerated_networking && !size.accelerated_networking) {
    review.add("accelerated-networking", machines.at("acceleratedNetworking"),
               fmt::format("{} has no accelerated networking", size.name),
               {use(machines.at("acceleratedNetworking"), "false"), use_other_size(review, machines)});
  }
  if (machines.spot && !size.spot) {
    review.add("spot-size", path, fmt::format("the catalog has no region that offers {} as Spot", size.name),
               {use_other_size(review, machines), drop(machines.at("spot"))});
  }
}

// The same Ubuntu release and edition for this size. Canonical's newer offers mark generation 1, its older ones 2.
Remedy use_matching_image(const Machines& machines, const catalog::Size& size) {
  const auto parts = core::split(*machines.image, ':');
  const std::string offer = core::lower(parts[1]);
  std::string sku = core::lower(parts[2]);
  const bool is_newer = offer.starts_with("ubuntu-");
  if (!traits_of(*machines.image).ubuntu || sku.contains("cvm") ||
      !(is_newer || offer.starts_with("0001-com-ubuntu-"))) {
    return advise("choose the image's variant for this size");
  }
  for (const std::string_view mark : {"-arm64", "-gen1", "-gen2"}) {
    if (sku.ends_with(mark)) sku.resize(sku.size() - mark.size());
  }
  if (size.arm64) {
    sku += "-arm64";
  } else if (size.generation2 != is_newer) {
    sku += is_newer ? "-gen1" : "-gen2";
  }
  return use(machines.at("image"), fmt::format("Canonical:{}:{}:latest", offer, sku));
}

void check_image(Review& review, const Machines& machines) {
  const std::string path = machines.at("image");
  const std::string& image = *machines.image;
  const auto parts = core::split(image, ':');
  if (!image.starts_with('/') && (parts.size() != 4 || std::ranges::contains(parts, ""))) {
    review.add("image-name", path, fmt::format("'{}' is neither PUBLISHER:OFFER:SKU:VERSION nor an image's id", image),
               {drop(path), advise("write an image such as Canonical:ubuntu-24_04-lts:server:latest")});
    return;
  }
  if (report_image_without_apt(review, machines) || !machines.size) return;
  const catalog::Size& size = *machines.size;
  const ImageTraits traits = traits_of(image);
  const auto architecture = [](bool arm64) { return arm64 ? "Arm64" : "x64"; };
  if (!traits.boots_on(size)) {
    review.add("image-size-mismatch", path,
               traits.arm64.value_or(size.arm64) != size.arm64
                   ? fmt::format("this image is for {}, and {} is {}", architecture(!size.arm64), size.name,
                                 architecture(size.arm64))
                   : fmt::format("this image is generation {}, which {} does not boot", *traits.generation, size.name),
               {use_matching_image(machines, size), use_other_size(review, machines)});
  } else if ((size.arm64 && !traits.arm64) || (size.generation1 != size.generation2 && !traits.generation)) {
    review.add(
        "unknown-image", path,
        fmt::format("not checked: {} needs an {} image of generation {}, and this image's name does not show its kind",
                    size.name, architecture(size.arm64), size.generation2 ? 2 : 1),
        {});
  }
}

Remedy use_zones(const Machines& machines, const catalog::Zones& zones) {
  const std::string path = machines.at("zones");
  return zones.empty() ? drop(path) : use(path, fmt::format("[{}]", fmt::join(zones, ", ")));
}

// Subscriptions number a region's zones differently, so offline only the count of a size's zones is certain.
void check_zones(Review& review, const Machines& machines, const std::optional<catalog::Offer>& offer) {
  const catalog::Region& region = *review.region;
  const std::string path = machines.at("zones");
  const auto& offered = offer ? offer->zones : std::nullopt;
  const auto all_in = [&](const catalog::Zones& zones) {
    return std::ranges::all_of(machines.zones, [&](int zone) { return std::ranges::contains(zones, zone); });
  };
  if (region.zones && !all_in(*region.zones)) {
    review.add("zones", path,
               region.zones->empty()
                   ? fmt::format("{} has no availability zones", region.name)
                   : fmt::format("{} has only the zones {}", region.name, fmt::join(*region.zones, ", ")),
               {use_zones(machines, offered.value_or(*region.zones))});
  } else if (offered && offered->size() < machines.zones.size()) {
    review.add("zones", path,
               fmt::format("{} is offered in {} of {}, not in {}", machines.vm_size,
                           core::counted(std::ssize(*offered), "zone"), region.name, machines.zones.size()),
               {use_zones(machines, *offered), use_other_size(review, machines)});
  } else if (offered && !all_in(*offered)) {
    review.add(
        "zone-numbers", path,
        fmt::format("the catalog has {} only in the zones {} of {}, which your subscription may number differently",
                    machines.vm_size, fmt::join(*offered, ", "), region.name),
        {use_other_size(review, machines), advise("run `azkctl check --live`")});
  } else if (machines.size && !offered && (offer || !region.sizes_listed)) {
    review.add(
        "unknown-zones", path,
        fmt::format("not checked: the catalog does not have the zones of {} in {}", machines.vm_size, region.name),
        {advise(update_advice)});
  }
}

void check_offer(Review& review, const Machines& machines) {
  const catalog::Region& region = *review.region;
  const auto offer = review.context.catalog.offer(region.name, machines.vm_size);
  const catalog::Retirement* series = catalog::retirement_of_size(machines.vm_size);
  if (series != nullptr && series->refused) return;
  if (machines.size && !offer && region.sizes_listed) {
    review.add("size-not-in-region", machines.at("vmSize"),
               fmt::format("{} was not on offer in {} as of {}", machines.size->name, region.name,
                           review.context.catalog.date(region.name)),
               {use_other_size(review, machines), advise("run `azkctl check --live`")});
  }
  if (!machines.zones.empty() && review.is_sound(machines.at("zones"))) check_zones(review, machines, offer);
}

}  // namespace

void check_sizes(Review& review) {
  if (!review.region) report_unknown_region(review);
  for (const Machines& each : review.machines) {
    if (each.size) {
      check_least_size(review, each, *each.size);
      check_capabilities(review, each, *each.size);
    } else {
      report_unknown_size(review, each);
    }
    if (each.image) check_image(review, each);
    if (review.region) check_offer(review, each);
  }
}

}  // namespace azkctl::rules
