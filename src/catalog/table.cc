#include "catalog/table.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/text.h"

namespace azkctl::catalog {
namespace {

// Reads a row from left to right.
class Cells {
 public:
  explicit Cells(std::string_view row) : rest_(row) {}

  std::string_view text() {
    const std::string_view cell = rest_.substr(0, rest_.find(','));
    rest_.remove_prefix(std::min(rest_.size(), cell.size() + 1));
    return cell;
  }
  bool flag() { return text() == "1"; }
  std::optional<double> number() { return core::parse_number(text()); }
  std::optional<int> integer() {
    return core::parse_integer(text()).transform([](std::int64_t value) { return static_cast<int>(value); });
  }
  std::optional<Zones> zones() {
    const std::string_view digits = text();
    if (digits == "?") return std::nullopt;
    Zones zones;
    for (const char digit : digits) zones.push_back(digit - '0');
    return zones;
  }

 private:
  std::string_view rest_;
};

template <typename Number>
std::string cell(const std::optional<Number>& value) {
  return value ? fmt::to_string(*value) : "";
}

std::string cell(const std::optional<Zones>& zones) { return zones ? fmt::to_string(fmt::join(*zones, "")) : "?"; }

// The line that holds this offset.
std::string_view row_around(std::string_view table, std::size_t offset) {
  const std::size_t start = table.substr(0, offset).rfind('\n') + 1;
  return table.substr(start, table.find('\n', start) - start);
}

}  // namespace

std::vector<std::string_view> rows_starting(std::string_view table, std::string_view key) {
  const auto offsets = std::views::iota(std::size_t{0}, table.size());
  const auto first = std::ranges::partition_point(
      offsets, [&](std::size_t offset) { return core::LessIgnoringCase{}(row_around(table, offset), key); });
  std::vector<std::string_view> rows;
  for (std::size_t offset = first - offsets.begin(); offset < table.size(); offset += rows.back().size() + 1) {
    const std::string_view row = row_around(table, offset);
    if (!core::equals_ignoring_case(row.substr(0, key.size()), key)) break;
    rows.push_back(row);
  }
  return rows;
}

std::vector<std::vector<std::string_view>> text_table_rows(std::string_view text) {
  std::vector<std::vector<std::string_view>> rows;
  for (const std::string_view line : core::split(text, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    std::vector<std::string_view>& cells = rows.emplace_back(core::split(line, '|'));
    std::ranges::transform(cells, cells.begin(), core::trim);
  }
  return rows;
}

std::string sorted_table(std::vector<std::string> rows, int key_columns) {
  const auto key = [key_columns](std::string_view row) {
    std::size_t end = 0;
    for (int column = 0; column < key_columns; ++column) end = row.find(',', end) + 1;
    return row.substr(0, end);
  };
  std::ranges::stable_sort(rows, core::LessIgnoringCase{}, key);
  rows.erase(std::ranges::unique(rows, core::equals_ignoring_case, key).begin(), rows.end());
  std::string table;
  for (const std::string& row : rows) table.append(row).push_back('\n');
  return table;
}

bool is_plain_cell(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) { return std::isprint(c) != 0 && c != ','; });
}

Size size_from(std::string_view row) {
  Cells cells(row);
  Size size{.name = std::string(cells.text()),
            .family = std::string(cells.text()),
            .vcpus = cells.integer().value_or(0),
            .memory_gib = cells.number().value_or(0),
            .arm64 = cells.text() == "Arm64"};
  const std::string_view generations = cells.text();
  size.generation1 = generations.contains('1');
  size.generation2 = generations.contains('2');
  size.data_disks = cells.integer().value_or(0);
  for (bool* flag : {&size.accelerated_networking, &size.premium_io, &size.ephemeral_os_disk, &size.spot}) {
    *flag = cells.flag();
  }
  for (std::optional<int>* store : {&size.cache_mib, &size.temp_mib, &size.nvme_mib}) *store = cells.integer();
  return size;
}

Region region_from(std::string_view row) {
  Cells cells(row);
  return {.name = std::string(cells.text()),
          .zones = cells.zones(),
          .fault_domains = cells.integer(),
          .sizes_listed = cells.flag()};
}

Offer offer_from(std::string_view row) {
  Cells cells(row);
  cells.text();  // The region,
  cells.text();  // and the size.
  return {.zones = cells.zones(),
          .linux_price = cells.number(),
          .windows_price = cells.number(),
          .spot_price = cells.number()};
}

std::string offered_size(std::string_view offer_row) {
  Cells cells(offer_row);
  cells.text();
  return std::string(size_prefix).append(cells.text());
}

std::string row_of(const Size& size) {
  return fmt::format("{},{},{},{},{},{}{},{},{:d},{:d},{:d},{:d},{},{},{}", size.name, size.family, size.vcpus,
                     size.memory_gib, size.arm64 ? "Arm64" : "x64", size.generation1 ? "1" : "",
                     size.generation2 ? "2" : "", size.data_disks, size.accelerated_networking, size.premium_io,
                     size.ephemeral_os_disk, size.spot, cell(size.cache_mib), cell(size.temp_mib), cell(size.nvme_mib));
}

std::string row_of(const Region& region) {
  return fmt::format("{},{},{},{:d}", region.name, cell(region.zones), cell(region.fault_domains), region.sizes_listed);
}

std::string row_of(std::string_view region, const Listing& listing) {
  const Offer& offer = listing.offer;
  return fmt::format("{},{},{},{},{},{}", region, listing.size.name.substr(size_prefix.size()), cell(offer.zones),
                     cell(offer.linux_price), cell(offer.windows_price), cell(offer.spot_price));
}

}  // namespace azkctl::catalog
