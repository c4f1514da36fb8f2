// Rules for OS disks and image disks.
#include <fmt/format.h>

#include "rules/suitability.h"

namespace azkctl::rules {
namespace {

constexpr int windows_image_gib = 127;

std::string stores_of(const catalog::Size& size) {
  std::vector<std::string> stores;
  for (const auto& [name, mib] :
       {std::pair{"cache", size.cache_mib}, {"temp disk", size.temp_mib}, {"NVMe disk", size.nvme_mib}}) {
    if (!mib) stores.push_back(fmt::format("the size of its {} is unknown", name));
    if (mib > 0) stores.push_back(fmt::format("its {} holds {} GiB", name, *mib / 1024));
  }
  return core::join(stores, "; ");
}

Remedy use_managed(const Machines& machines) { return use(machines.at("osDisk.type"), config::DiskType::Managed); }

Remedy use_smaller_disk(const Machines& machines, int gib) {
  const int least = machines.windows ? windows_image_gib : ubuntu_image_gib;
  return gib >= least ? use(machines.at("osDisk.sizeGiB"), gib) : Remedy{};
}

// The natural choice is the same size with a `d`, but no fit can be promised while its room is unknown.
Remedy try_twin_with_disk(const Review& review, const catalog::Size& size) {
  const std::size_t place = size.name.rfind("s_v");
  if (place == std::string::npos) return {};
  const auto twin = review.context.catalog.size(std::string(size.name).insert(place, "d"));
  if (!twin || !twin->ephemeral_os_disk || catalog::ephemeral_room(*twin).gib > 0) return {};
  return advise(fmt::format("try {}, for whose local disk the catalog has no figure", twin->name));
}

void report_no_local_store(Review& review, const Machines& machines, const catalog::Size& size) {
  review.add("ephemeral-disk-support", machines.at("osDisk.type"),
             fmt::format("{} has no local storage for an ephemeral OS disk", size.name),
             {use_other_size(review, machines), use_managed(machines), try_twin_with_disk(review, size)});
}

void check_ephemeral_fit(Review& review, const Machines& machines, const catalog::Size& size) {
  const int wanted = ephemeral_gib(review, machines);
  const catalog::Room room = catalog::ephemeral_room(size);
  const int most = room.gib - reserved_gib(machines);
  const int cache = size.cache_mib.value_or(0) / 1024;
  const std::string path = machines.at("osDisk.sizeGiB");
  if (wanted > most && room.exact) {
    review.add("ephemeral-disk-size", path,
               fmt::format("{} {} GiB ephemeral OS disk does not fit {}, which holds {} GiB",
                           machines.os_disk.size_gib ? "a" : "the default", wanted, size.name, most),
               {use_smaller_disk(machines, most), use_other_size(review, machines), use_managed(machines)},
               stores_of(size) + (most < room.gib ? "; Trusted Launch takes 1 GiB" : ""));
  } else if (wanted > most) {
    review.add("unknown-local-disk", path,
               fmt::format("not checked: whether a {} GiB ephemeral OS disk fits {}", wanted, size.name),
               {advise("`azkctl catalog update` fetches the missing figures")}, stores_of(size));
  } else if (review.on_aks && machines.os_disk.size_gib && cache > 0 && wanted > cache) {
    review.add("ephemeral-disk-on-temp", path,
               fmt::format("{} GiB fits the temp disk of {} but not its {} GiB cache, and AKS may require the cache",
                           wanted, size.name, cache),
               {use_smaller_disk(machines, cache), use_managed(machines)}, stores_of(size));
  }
}

void check_os_disk_size(Review& review, const Machines& machines, int gib) {
  const std::string path = machines.at("osDisk.sizeGiB");
  const bool ephemeral = machines.os_disk.type == config::DiskType::Ephemeral;
  const int most = ephemeral ? catalog::largest_ephemeral_gib : review.on_aks ? 2048 : 4095;
  const bool known_image = !machines.image || traits_of(*machines.image).ubuntu;
  if (gib < ubuntu_image_gib && known_image) {
    const int least = machines.windows ? windows_image_gib : ubuntu_image_gib;
    review.add("os-disk-size", path, fmt::format("a {} GiB OS disk is smaller than its image of {} GiB", gib, least),
               {use(path, least)});
  } else if (gib > most) {
    const int fitting = ephemeral && machines.size ? catalog::ephemeral_room(*machines.size).gib : most;
    review.add("os-disk-size", path,
               fmt::format("{} OS disk holds up to {} GiB, not {}", ephemeral ? "an ephemeral" : "this", most, gib),
               {use_smaller_disk(machines, fitting), advise("put the data on a disk of its own")});
  } else if (machines.windows && gib < windows_image_gib) {
    review.add("windows-disk-size", path,
               fmt::format("a {} GiB OS disk may be too small for Windows, whose usual image is {} GiB", gib,
                           windows_image_gib),
               {advise("use 128 GiB; an ephemeral disk also needs a VM size with that much room")});
  }
}

void check_eviction(Review& review, const Machines& machines) {
  const std::string path = machines.at("spot.evictionPolicy");
  if (machines.spot && machines.pool->spot->eviction_policy == config::EvictionPolicy::Deallocate) {
    review.add("ephemeral-deallocate", path, "a VM with an ephemeral OS disk cannot be deallocated",
               {use(path, config::EvictionPolicy::Delete), use_managed(machines)});
  }
}

void check_lone_control_plane(Review& review, const Machines& machines) {
  if (!machines.is_node || machines.pool != nullptr || machines.initial != 1) return;
  review.add("ephemeral-etcd", machines.at("osDisk.type"),
             "the only copy of etcd is on an ephemeral disk, which Azure wipes when it moves or heals the VM",
             {use_managed(machines), use(machines.at("count"), 3)});
}

void check_disk_type(Review& review, const Machines& machines, const config::Disk& disk, std::string_view key) {
  using enum config::DiskType;
  const std::string path = machines.at(key) + ".type";
  const bool is_root = key == "osDisk";
  const bool data_only = disk.type == PremiumV2Lrs || disk.type == UltraSsdLrs;
  const bool no_premium = machines.size && !machines.size->premium_io;
  const Remedy ordinary = use(path, no_premium ? StandardSsdLrs : PremiumLrs);
  if (is_root ? data_only : disk.type == Ephemeral) {
    review.add("disk-type", path, fmt::format("{} cannot be {} disk", *disk.type, is_root ? "an OS" : "a data"),
               {ordinary});
  } else if (is_premium(disk) && no_premium) {
    review.add("premium-disk", path,
               fmt::format("{} has no Premium Storage, which {} needs", machines.size->name, *disk.type),
               {ordinary, use_other_size(review, machines)});
  } else if (disk.type == UltraSsdLrs && machines.compute == config::Compute::AvailabilitySet) {
    review.add("availability-set", path, "an availability set takes no Ultra disk", {ordinary});
  }
}

}  // namespace

void check_disks(Review& review) {
  for (const Machines& each : review.machines) {
    if (each.image_disk) check_disk_type(review, each, *each.image_disk, "imageDisk");
    if (!review.is_sound(each.at("osDisk"))) continue;
    check_disk_type(review, each, each.os_disk, "osDisk");
    if (each.os_disk.size_gib) check_os_disk_size(review, each, *each.os_disk.size_gib);
    if (each.os_disk.type != config::DiskType::Ephemeral) continue;
    check_eviction(review, each);
    check_lone_control_plane(review, each);
    if (each.size && !each.size->ephemeral_os_disk) {
      report_no_local_store(review, each, *each.size);
    } else if (each.size && review.is_sound(each.at("osDisk"))) {
      check_ephemeral_fit(review, each, *each.size);
    }
  }
}

}  // namespace azkctl::rules
