// Reads what Azure's Resource SKUs and Retail Prices APIs answer.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/core/json.h"
#include "catalog/catalog.h"

namespace azkctl::catalog {

// A size in a region, as one subscription sees it.
struct Sku {
  Size size;
  Zones zones;
  Zones restricted_zones;   // Those of `zones` that this subscription may not use.
  bool restricted = false;  // It may not use the size here at all.
};

// The VM sizes among the items of `Microsoft.Compute/skus`. A capability that an item leaves out keeps its value in
// `known`.
std::vector<Sku> read_skus(std::span<const core::Document> items, std::string_view region, const Catalog& known);

// The region as these items describe it, with the prices of `known`.
Survey read_survey(std::span<const core::Document> items, std::string_view region, const Catalog& known);

// Takes the pay-as-you-go prices from one page of https://prices.azure.com/api/retail/prices.
void read_prices(const Json& page, Survey& survey);

}  // namespace azkctl::catalog
