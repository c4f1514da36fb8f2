#include "catalog/disk_price.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/table.h"

namespace azkctl::catalog {
namespace {

constexpr std::string_view disks_csv =
#include "data/disks.csv.inc"
    ;
constexpr std::string_view disk_rows = after_first_line(disks_csv);

}  // namespace

std::string_view disk_price_region(std::string_view region) {
  const auto rows = rows_starting(disk_rows, fmt::format("{},", region));
  return rows.empty() ? "northeurope" : rows.front().substr(0, rows.front().find(','));
}

std::optional<double> disk_price(std::string_view region, std::string_view sku, int gib) {
  std::optional<double> least;
  for (const std::string_view row : rows_starting(disk_rows, fmt::format("{},{},", disk_price_region(region), sku))) {
    const auto cells = core::split(row, ',');
    const std::optional<double> price = core::parse_number(cells.at(3));
    if (core::parse_integer(cells.at(2)) >= gib && (!least || price < least)) least = price;
  }
  return least;
}

}  // namespace azkctl::catalog
