#include "catalog/catalog.h"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include "base/core/text.h"
#include "catalog/table.h"

namespace azkctl::catalog {
namespace {

constexpr std::string_view built_in_date = "2026-08";
constexpr std::string_view sizes_csv =
#include "data/sizes.csv.inc"
    ;
constexpr std::string_view regions_csv =
#include "data/regions.csv.inc"
    ;
constexpr std::string_view offers_csv =
#include "data/offers.csv.inc"
    ;

// A cache is a heading, and the tables of sizes, regions, offers and dates with this between them.
constexpr char table_separator = '\f';

// Holds the body's FNV-1a hash, which shows a cut or altered file.
std::string heading_for(std::string_view body) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : body) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("azkctl catalog {} {:016x}\n", cache_version, hash);
}

std::optional<std::string_view> row_named(std::string_view table, std::string_view key) {
  if (table.empty()) return std::nullopt;
  const auto rows = rows_starting(table, fmt::format("{},", key));
  return rows.empty() ? std::nullopt : std::optional(rows.front());
}

}  // namespace

Catalog::Catalog()
    : built_in_{after_first_line(sizes_csv), after_first_line(regions_csv), after_first_line(offers_csv)} {}

Result<Catalog> Catalog::with_cache(std::string text) {
  Catalog catalog;
  catalog.cache_ = std::make_shared<const std::string>(std::move(text));
  const std::string_view body = after_first_line(*catalog.cache_);
  const auto tables = core::split(body, table_separator);
  if (!catalog.cache_->starts_with(heading_for(body)) || tables.size() != 4) {
    return fail("its content does not match its checksum");
  }
  catalog.cached_ = {tables[0], tables[1], tables[2], tables[3]};
  return catalog;
}

const Catalog::Tables& Catalog::tables_of(std::string_view region) const {
  return row_named(cached_.regions, region) ? cached_ : built_in_;
}

std::optional<Size> Catalog::size(std::string_view name) const {
  return row_named(cached_.sizes, name).or_else([&] { return row_named(built_in_.sizes, name); }).transform(size_from);
}

std::optional<Region> Catalog::region(std::string_view name) const {
  return row_named(tables_of(name).regions, name).transform(region_from);
}

std::optional<Offer> Catalog::offer(std::string_view region, std::string_view size) const {
  if (!core::equals_ignoring_case(size.substr(0, size_prefix.size()), size_prefix)) return std::nullopt;
  return row_named(tables_of(region).offers, fmt::format("{},{}", region, size.substr(size_prefix.size())))
      .transform(offer_from);
}

std::vector<Listing> Catalog::listings(std::string_view region) const {
  const Tables& tables = tables_of(region);
  const std::vector<std::string_view> offers = rows_starting(tables.offers, fmt::format("{},", region));
  const std::vector<std::string_view> sizes = rows_starting(tables.sizes, "");
  std::vector<Listing> found;
  found.reserve(offers.size());
  // Both tables are in the order of the sizes' names, so one pass joins them.
  auto next = sizes.begin();
  for (const std::string_view offer : offers) {
    const std::string key = offered_size(offer) + ",";
    const auto row = std::find_if(next, sizes.end(), [&](std::string_view each) { return each.starts_with(key); });
    if (row == sizes.end()) continue;
    found.push_back(
        {size_from(row_named(cached_.sizes, key.substr(0, key.size() - 1)).value_or(*row)), offer_from(offer)});
    next = row + 1;
  }
  return found;
}

std::vector<Size> Catalog::sizes() const {
  std::vector<Size> found;
  for (const std::string_view row : rows_starting(cached_.sizes, "")) found.push_back(size_from(row));
  for (const std::string_view row : rows_starting(built_in_.sizes, "")) {
    if (Size each = size_from(row); !row_named(cached_.sizes, each.name)) found.push_back(std::move(each));
  }
  return found;
}

std::vector<std::string> Catalog::region_names() const {
  std::vector<std::string> names;
  for (const std::string_view table : {cached_.regions, built_in_.regions}) {
    for (const std::string_view row : rows_starting(table, "")) names.push_back(region_from(row).name);
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::string_view Catalog::date(std::string_view region) const {
  const auto row = row_named(cached_.dates, region);
  return row ? row->substr(region.size() + 1) : built_in_date;
}

std::string Catalog::cache_with(std::span<const Survey> surveys, std::string_view date) const {
  std::vector<std::string> sizes;
  std::vector<std::string> regions;
  std::vector<std::string> offers;
  std::vector<std::string> dates;
  for (const Survey& survey : surveys) {
    regions.push_back(row_of(survey.region));
    dates.push_back(fmt::format("{},{}", survey.region.name, date));
    for (const Listing& listing : survey.listings) {
      sizes.push_back(row_of(listing.size));
      offers.push_back(row_of(survey.region.name, listing));
    }
  }
  for (const std::string_view row : rows_starting(cached_.sizes, "")) sizes.emplace_back(row);
  for (const std::string_view row : rows_starting(cached_.regions, "")) regions.emplace_back(row);
  for (const std::string_view row : rows_starting(cached_.dates, "")) dates.emplace_back(row);
  for (const std::string_view row : rows_starting(cached_.offers, "")) {
    const auto is_its_region = [&](const Survey& each) { return each.region.name == row.substr(0, row.find(',')); };
    if (std::ranges::none_of(surveys, is_its_region)) offers.emplace_back(row);
  }
  const std::string body = fmt::format("{1}{0}{2}{0}{3}{0}{4}", table_separator, sorted_table(std::move(sizes), 1),
                                       sorted_table(std::move(regions), 1), sorted_table(std::move(offers), 2),
                                       sorted_table(std::move(dates), 1));
  return heading_for(body) + body;
}

}  // namespace azkctl::catalog
