#include "local/azure/catalog.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "base/core/text.h"

namespace azkctl::local::azure {
namespace {

constexpr std::string_view regions_csv =
#include "data/regions.csv.inc"
    ;
constexpr std::string_view sizes_csv =
#include "data/sizes.csv.inc"
    ;
constexpr std::string_view offers_csv =
#include "data/offers.csv.inc"
    ;

// A table whose cells are found by their column's name.
class Csv {
 public:
  // Only the rows that start with `prefix`, which lie together.
  explicit Csv(std::string_view text, std::string_view prefix = {})
      : columns_(core::split(text.substr(0, text.find('\n')), ',')),
        prefix_(prefix),
        rest_(text.substr(std::min(text.find(fmt::format("\n{}", prefix)), text.size() - 1) + 1)) {}

  bool next() {
    if (rest_.empty() || !rest_.starts_with(prefix_)) return false;
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    cells_ = core::split(line, ',');
    return true;
  }

  std::string_view text(std::string_view column) const {
    return cells_.at(std::ranges::find(columns_, column) - columns_.begin());
  }
  std::optional<std::int64_t> integer(std::string_view column) const { return core::parse_integer(text(column)); }
  std::optional<double> number(std::string_view column) const { return core::parse_number(text(column)); }

 private:
  std::vector<std::string_view> columns_;
  std::string prefix_;
  std::string_view rest_;
  std::vector<std::string_view> cells_;
};

std::vector<Region> read_regions() {
  std::vector<Region> all;
  for (Csv row(regions_csv); row.next();) {
    all.push_back({.name = row.text("name"),
                   .zones = row.text("zones"),
                   .fault_domains = row.text("faultDomains"),
                   .sizes_listed = row.text("sizesListed") == "1"});
  }
  return all;
}

std::vector<Size> read_sizes() {
  std::vector<Size> all;
  for (Csv row(sizes_csv); row.next();) {
    all.push_back({.name = row.text("name"),
                   .family = row.text("family"),
                   .vcpus = row.integer("vCPUs").value_or(0),
                   .memory_gib = row.number("memoryGiB").value_or(0),
                   .architecture = row.text("architecture"),
                   .generations = row.text("generations"),
                   .data_disks = row.integer("dataDisks"),
                   .accelerated_networking = row.integer("acceleratedNetworking"),
                   .premium_io = row.integer("premiumIO"),
                   .ephemeral_os_disk = row.integer("ephemeralOSDisk"),
                   .spot = row.integer("spot"),
                   .cache_mib = row.integer("cacheMiB"),
                   .temp_mib = row.integer("tempMiB"),
                   .nvme_mib = row.integer("nvmeMiB")});
  }
  return all;
}

Offer offer_in_row(const Csv& row) {
  return {.size = find_size(fmt::format("Standard_{}", row.text("size"))),
          .zones = row.text("zones"),
          .linux_price = row.number("linux"),
          .windows_price = row.number("windows"),
          .spot_price = row.number("spot")};
}

}  // namespace

std::span<const Region> regions() {
  static const std::vector<Region> all = read_regions();
  return all;
}

std::span<const Size> sizes() {
  static const std::vector<Size> all = read_sizes();
  return all;
}

const Region* find_region(std::string_view name) {
  std::string plain = core::lower(name);
  std::erase(plain, ' ');
  const auto found = std::ranges::find(regions(), plain, &Region::name);
  return found == regions().end() ? nullptr : &*found;
}

const Size* find_size(std::string_view name) {
  const auto found = std::ranges::lower_bound(sizes(), name, core::LessIgnoringCase(), &Size::name);
  return found != sizes().end() && core::equals_ignoring_case(found->name, name) ? &*found : nullptr;
}

std::vector<Offer> offers_in(const Region& region) {
  std::vector<Offer> offers;
  for (Csv row(offers_csv, fmt::format("{},", region.name)); row.next();) {
    if (const Offer offer = offer_in_row(row); offer.size != nullptr) offers.push_back(offer);
  }
  if (region.sizes_listed) return offers;

  std::vector<Offer> all;
  for (const Size& size : sizes()) all.push_back({.size = &size});
  for (const Offer& priced : offers) all[priced.size - sizes().data()] = priced;
  for (Offer& offer : all) offer.zones = region.zones;
  return all;
}

std::optional<std::string_view> zones_of(const Size& size, const Region& region) {
  if (!region.sizes_listed) return region.zones;
  Csv row(offers_csv, fmt::format("{},{},", region.name, size.name.substr(size.name.find('_') + 1)));
  return row.next() ? std::optional(row.text("zones")) : std::nullopt;
}

}  // namespace azkctl::local::azure
