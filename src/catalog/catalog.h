// Sizes, regions and prices: built in, under an optional cache of newer figures.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/result.h"
#include "catalog/size.h"

namespace azkctl::catalog {

// All that Azure says of one region.
struct Survey {
  Region region;
  std::vector<Listing> listings;
};

// Cheap to make and to copy: nothing is parsed until it is asked for. Names ignore letter case.
class Catalog {
 public:
  // The built-in figures alone.
  Catalog();

  // Fails if the text is not what `cache_with` wrote.
  static Result<Catalog> with_cache(std::string text);

  std::optional<Size> size(std::string_view name) const;
  std::optional<Region> region(std::string_view name) const;
  std::optional<Offer> offer(std::string_view region, std::string_view size) const;

  // By name.
  std::vector<Listing> listings(std::string_view region) const;
  std::vector<Size> sizes() const;
  std::vector<std::string> region_names() const;

  // When a region's figures were collected, as "2026-08" or "2026-12-25".
  std::string_view date(std::string_view region) const;

  // The text of a cache that holds these regions, and the others of the present cache.
  std::string cache_with(std::span<const Survey> surveys, std::string_view date) const;

 private:
  struct Tables {
    std::string_view sizes;
    std::string_view regions;
    std::string_view offers;
    std::string_view dates;
  };

  // A cached region replaces the built-in one whole, so that a withdrawn offer is gone.
  const Tables& tables_of(std::string_view region) const;

  Tables built_in_;
  Tables cached_;
  std::shared_ptr<const std::string> cache_;
};

// Part of the cache's file name, so that releases with different formats do not overwrite each other's.
inline constexpr int cache_version = 1;

}  // namespace azkctl::catalog
