#include "report/cost.h"

#include <cmath>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "catalog/disk_price.h"
#include "catalog/retirements.h"

namespace azkctl::report {
namespace {

std::string span_of(const std::string& least, const std::string& most) {
  return least == most ? least : fmt::format("{} to {}", least, most);
}

std::string range_in_dollars(rules::Monthly range, bool signed_always = false) {
  return span_of(dollars(range.min, signed_always), dollars(range.max, signed_always));
}

Json range_json(rules::Monthly range) {
  return {{"min", rounded_to_cents(range.min)}, {"max", rounded_to_cents(range.max)}};
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

std::string hourly_text(std::optional<double> price) { return price ? fmt::format("${:.4f}", *price) : "unknown"; }

std::optional<std::string> last_day_of(const catalog::Size& size) {
  const catalog::Retirement* series = catalog::retirement_of_size(size.name);
  return series != nullptr ? std::optional(std::string(series->ends.text)) : std::nullopt;
}

rules::Monthly total_of(std::span<const ClusterCost> costs) {
  rules::Monthly total;
  for (const ClusterCost& each : costs) total = total + each.cost.total;
  return total;
}

std::vector<std::string> left_out_of(std::span<const ClusterCost> costs) {
  std::vector<std::string> unpriced;
  for (const ClusterCost& each : costs)
    unpriced.append_range(each.cost.unpriced(costs.size() > 1 ? each.cluster + "/" : ""));
  return left_out(unpriced);
}

std::vector<std::string> cost_row(const std::string& prefix, const rules::PoolCost& pool) {
  const auto& node = pool.node;
  return {
      prefix + pool.name,
      (pool.vm_size.empty() ? "unknown" : pool.vm_size) + (pool.windows ? " Windows" : "") + (pool.spot ? " Spot" : ""),
      pool.is_counted ? span_of(fmt::to_string(pool.min_nodes), fmt::to_string(pool.max_nodes)) : "unknown",
      hourly_text(node.transform([](const auto& each) { return each.machine_hourly; })),
      node && node->disks_monthly > 0 ? fmt::format("${:.2f}", node->disks_monthly) : "",
      node ? range_in_dollars(pool.monthly) : "unknown"};
}

std::string cost_remarks(std::span<const ClusterCost> costs) {
  std::set<std::string_view> dates;
  bool any_spot = false;
  std::string disks;
  for (const ClusterCost& each : costs) {
    dates.insert(each.date);
    const std::string_view priced_in = catalog::disk_price_region(each.region);
    for (const rules::PoolCost& pool : each.cost.pools) {
      any_spot = any_spot || pool.spot;
      if (pool.node && pool.node->disks_monthly > 0 && priced_in != each.region)
        disks = fmt::format(" Disks are estimated at the prices of {}.", priced_in);
    }
  }
  return fmt::format("Retail prices of {}.{}{} Left out: {}.", fmt::join(dates, " and "),
                     any_spot ? " Spot prices vary." : "", disks, core::join(left_out_of(costs), "; "));
}

}  // namespace

std::vector<std::string> left_out(std::span<const std::string> unpriced) {
  std::vector<std::string> items{std::string(rules::never_priced)};
  for (const std::string& pool : unpriced) items.push_back(fmt::format("{}, which has no known price", pool));
  return items;
}

double rounded_to_cents(double amount) { return std::round(amount * 100) / 100; }

std::string dollars(double amount, bool signed_always) {
  std::string digits = fmt::to_string(std::llabs(std::llround(amount)));
  for (auto end = std::ssize(digits) - 3; end > 0; end -= 3) digits.insert(end, ",");
  return (amount <= -0.5 ? "-$" : signed_always ? "+$" : "$") + digits;
}

std::string cost_text(std::span<const ClusterCost> costs, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"POOL", "SIZE", "NODES", "NODE-HOUR", "NODE-DISKS", "MONTH"}};
  for (const ClusterCost& each : costs) {
    const std::string prefix = costs.size() > 1 ? each.cluster + "/" : "";
    for (const rules::PoolCost& pool : each.cost.pools) rows.push_back(cost_row(prefix, pool));
    for (const auto& [name, count, monthly] : each.cost.charges)
      rows.push_back(
          {prefix + name + (count > 1 ? fmt::format(" x {}", count) : ""), "", "", "", "", dollars(monthly)});
    for (const std::string& name : each.cost.unknown_charges)
      rows.push_back({prefix + name, "", "", "", "", "unknown"});
  }
  rows.push_back({"total", "", "", "", "", range_in_dollars(total_of(costs))});
  return table(rows, style) + style(Tone::Faint, cost_remarks(costs)) + "\n";
}

Json cost_json(std::span<const ClusterCost> costs) {
  Json pools = Json::array();
  Json charges = Json::array();
  for (const ClusterCost& each : costs) {
    for (const rules::PoolCost& pool : each.cost.pools) {
      pools.push_back({{"cluster", each.cluster},
                       {"name", pool.name},
                       {"vmSize", pool.vm_size},
                       {"nodes", {{"min", pool.min_nodes}, {"max", pool.max_nodes}}},
                       {"hourlyUsd", pool.node ? Json(pool.node->machine_hourly) : Json()},
                       {"nodeDisksMonthlyUsd", pool.node ? Json(rounded_to_cents(pool.node->disks_monthly)) : Json()},
                       {"diskPricesOf", catalog::disk_price_region(each.region)},
                       {"monthlyUsd", pool.node ? range_json(pool.monthly) : Json()}});
    }
    for (const auto& [name, count, monthly] : each.cost.charges)
      charges.push_back(
          {{"cluster", each.cluster}, {"name", name}, {"count", count}, {"monthlyUsd", rounded_to_cents(monthly)}});
  }
  return {{"monthlyUsd", range_json(total_of(costs))},
          {"pools", std::move(pools)},
          {"charges", std::move(charges)},
          {"leftOut", left_out_of(costs)}};
}

std::string cost_change_text(const ops::CostChange& change) {
  if (range_in_dollars(change.before) == range_in_dollars(change.after)) return {};
  return fmt::format("Cost: {} a month ({}). Left out: {}.\n", range_in_dollars(change.after),
                     range_in_dollars(change.after - change.before, true),
                     core::printable(core::join(left_out(change.unpriced), "; ")));
}

Json cost_change_json(const ops::CostChange& change) {
  return {{"monthlyUsd", range_json(change.after)},
          {"beforeMonthlyUsd", range_json(change.before)},
          {"changeMonthlyUsd", range_json(change.after - change.before)},
          {"leftOut", left_out(change.unpriced)}};
}

std::string sizes_text(std::span<const catalog::Listing> listings, const catalog::Query& query, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"SIZE", "VCPUS", "MEMORY", "EPHEMERAL", "ARCH", "DISKS"}};
  if (!query.region.empty()) rows[0].insert(rows[0].end(), {"ZONES", "HOUR", "MONTH"});
  const std::size_t columns = rows[0].size();
  if (query.retiring) rows[0].emplace_back("RETIRES");
  for (const auto& [size, offer] : listings) {
    const catalog::Room room = catalog::ephemeral_room(size);
    const auto price = catalog::hourly_price(offer, query.windows, query.spot);
    rows.push_back({size.name, fmt::to_string(size.vcpus), fmt::format("{} GiB", size.memory_gib),
                    room.gib > 0 ? fmt::format("{}{} GiB", room.gib, room.exact ? "" : "+")
                    : room.exact ? "no"
                                 : "unknown",
                    size.arm64 ? "arm64" : "x64", fmt::to_string(size.data_disks),
                    !offer.zones           ? "unknown"
                    : offer.zones->empty() ? "none"
                                           : fmt::to_string(fmt::join(*offer.zones, ",")),
                    hourly_text(price), price ? dollars(*price * rules::hours_a_month) : ""});
    rows.back().resize(columns);
    if (query.retiring) rows.back().push_back(last_day_of(size).value_or(""));
  }
  return table(rows, style);
}

Json sizes_json(std::span<const catalog::Listing> listings, const catalog::Query& query) {
  Json sizes = Json::array();
  for (const auto& [size, offer] : listings) {
    const catalog::Room room = catalog::ephemeral_room(size);
    sizes.push_back({{"name", size.name},
                     {"family", size.family},
                     {"vCPUs", size.vcpus},
                     {"memoryGiB", size.memory_gib},
                     {"architecture", size.arm64 ? "arm64" : "x64"},
                     {"ephemeralGiB", room.gib > 0 || room.exact ? Json(room.gib) : Json()},
                     {"dataDisks", size.data_disks},
                     {"premiumIO", size.premium_io},
                     {"acceleratedNetworking", size.accelerated_networking},
                     {"retires", or_null(last_day_of(size))},
                     {"zones", or_null(offer.zones)},
                     {"hourlyUsd", or_null(catalog::hourly_price(offer, query.windows, query.spot))}});
  }
  return {{"sizes", std::move(sizes)}};
}

}  // namespace azkctl::report
