// What the local cloud has on offer: the regions, sizes and prices of data/, and Kubernetes versions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/core/version.h"

namespace azkctl::local::azure {

// The texts are as data/README.md describes them.
struct Region {
  std::string_view name;
  std::string_view zones;
  std::string_view fault_domains;
  bool sizes_listed = false;
};

struct Size {
  std::string_view name;
  std::string_view family;
  std::int64_t vcpus = 0;
  double memory_gib = 0;
  std::string_view architecture;
  std::string_view generations;
  std::optional<std::int64_t> data_disks;
  std::optional<std::int64_t> accelerated_networking;
  std::optional<std::int64_t> premium_io;
  std::optional<std::int64_t> ephemeral_os_disk;
  std::optional<std::int64_t> spot;
  std::optional<std::int64_t> cache_mib;
  std::optional<std::int64_t> temp_mib;
  std::optional<std::int64_t> nvme_mib;
};

struct Offer {
  const Size* size = nullptr;
  std::string_view zones;
  std::optional<double> linux_price;
  std::optional<double> windows_price;
  std::optional<double> spot_price;
};

std::span<const Region> regions();
std::span<const Size> sizes();

// Null if there is none. Names ignore case, and a region's also spaces.
const Region* find_region(std::string_view name);
const Size* find_size(std::string_view name);

// Where the data has no list of a region's sizes, it offers all of them in all its zones.
std::vector<Offer> offers_in(const Region& region);

// Nothing if the size is not offered there.
std::optional<std::string_view> zones_of(const Size& size, const Region& region);

// The newest patch of each minor; the earlier ones are on offer too. The API server that runs is always the same,
// whichever a cluster is said to have.
inline constexpr std::array kubernetes_versions{core::Version{1, 31, 13}, core::Version{1, 32, 9},
                                                core::Version{1, 33, 5},  core::Version{1, 34, 3},
                                                core::Version{1, 35, 0},  core::Version{1, 36, 1}};
inline constexpr core::Version default_kubernetes_version{1, 35, 0};

}  // namespace azkctl::local::azure
