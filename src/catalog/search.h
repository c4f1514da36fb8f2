// Finds the sizes that meet a need.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace azkctl::catalog {

enum class Order { Price, Cpu, Memory, Ephemeral, Name };

// A size matches only if it is known to: one without a price is never under `most_price`.
struct Query {
  std::string region;  // Empty: every size, without zones and prices.
  std::string name;    // A part of it.
  Zones zones;
  int least_vcpus = 0;
  double least_memory_gib = 0;
  int least_ephemeral_gib = 0;
  std::optional<bool> arm64;
  bool windows = false;
  bool spot = false;
  bool retiring = false;  // Also the sizes whose series retires.
  std::optional<double> most_price;
  Order order = Order::Price;
};

// Ascending, with ties by price and then by name. An unknown price comes last.
std::vector<Listing> search(const Catalog& catalog, const Query& query);

}  // namespace azkctl::catalog
