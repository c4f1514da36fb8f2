#include "report/cost.h"

#include <cmath>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace azkctl::report {
namespace {

std::string span_of(const std::string& least, const std::string& most) {
  return least == most ? least : fmt::format("{} to {}", least, most);
}

std::string range_in_dollars(rules::Monthly range, bool signed_always = false) {
  return span_of(dollars(range.min, signed_always), dollars(range.max, signed_always));
}

Json in_cents(rules::Monthly range) {
  return {{"min", std::round(range.min * 100) / 100}, {"max", std::round(range.max * 100) / 100}};
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

std::string hourly_text(std::optional<double> price) { return price ? fmt::format("${:.4f}", *price) : "unknown"; }

rules::Monthly total_of(std::span<const ClusterCost> costs) {
  rules::Monthly total;
  for (const ClusterCost& each : costs) total = total + each.cost.total;
  return total;
}

std::vector<std::string> left_out(std::span<const std::string> unpriced) {
  std::vector<std::string> items{std::string(rules::never_priced)};
  for (const std::string& pool : unpriced) items.push_back(fmt::format("{}, which has no known price", pool));
  return items;
}

std::vector<std::string> left_out(std::span<const ClusterCost> costs) {
  std::vector<std::string> unpriced;
  for (const ClusterCost& each : costs) {
    for (const rules::PoolCost& line : each.cost.pools) {
      if (!line.hourly) unpriced.push_back(costs.size() > 1 ? each.cluster + "/" + line.pool.name : line.pool.name);
    }
  }
  return left_out(unpriced);
}

}  // namespace

std::string dollars(double amount, bool signed_always) {
  std::string digits = fmt::to_string(std::llabs(std::llround(amount)));
  for (auto end = std::ssize(digits) - 3; end > 0; end -= 3) digits.insert(end, ",");
  return (amount <= -0.5 ? "-$" : signed_always ? "+$" : "$") + digits;
}

std::string cost_text(std::span<const ClusterCost> costs, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"POOL", "SIZE", "NODES", "NODE-HOUR", "MONTH"}};
  std::set<std::string_view> dates;
  bool any_spot = false;
  for (const auto& [cluster, date, cost] : costs) {
    const std::string prefix = costs.size() > 1 ? cluster + "/" : "";
    dates.insert(date);
    for (const auto& [pool, hourly, monthly] : cost.pools) {
      any_spot = any_spot || pool.spot;
      rows.push_back({prefix + pool.name, pool.vm_size + (pool.windows ? " Windows" : "") + (pool.spot ? " Spot" : ""),
                      span_of(fmt::to_string(pool.min_nodes), fmt::to_string(pool.max_nodes)), hourly_text(hourly),
                      hourly ? range_in_dollars(monthly) : "unknown"});
    }
    if (cost.tier_monthly > 0)
      rows.push_back({fmt::format("{}{} tier", prefix, cost.tier), "", "", "", dollars(cost.tier_monthly)});
  }
  rows.push_back({"total", "", "", "", range_in_dollars(total_of(costs))});
  const std::string remarks = fmt::format("Retail prices of {}.{} Left out: {}.", fmt::join(dates, " and "),
                                          any_spot ? " Spot prices move." : "", core::join(left_out(costs), "; "));
  return table(rows, style) + style(Tone::Faint, remarks) + "\n";
}

Json cost_json(std::span<const ClusterCost> costs) {
  Json pools = Json::array();
  for (const ClusterCost& each : costs) {
    for (const auto& [pool, hourly, monthly] : each.cost.pools) {
      pools.push_back({{"cluster", each.cluster},
                       {"name", pool.name},
                       {"vmSize", pool.vm_size},
                       {"nodes", {{"min", pool.min_nodes}, {"max", pool.max_nodes}}},
                       {"hourlyUsd", or_null(hourly)},
                       {"monthlyUsd", hourly ? in_cents(monthly) : Json()}});
    }
  }
  return {{"monthlyUsd", in_cents(total_of(costs))}, {"pools", std::move(pools)}, {"leftOut", left_out(costs)}};
}

std::string cost_change_text(const ops::CostChange& change) {
  if (range_in_dollars(change.before) == range_in_dollars(change.after)) return {};
  return fmt::format("Cost: {} a month ({}). Left out: {}.\n", range_in_dollars(change.after),
                     range_in_dollars(change.after - change.before, true),
                     core::printable(core::join(left_out(change.unpriced), "; ")));
}

Json cost_change_json(const ops::CostChange& change) {
  return {{"monthlyUsd", in_cents(change.after)},
          {"beforeMonthlyUsd", in_cents(change.before)},
          {"changeMonthlyUsd", in_cents(change.after - change.before)},
          {"leftOut", left_out(change.unpriced)}};
}

std::string sizes_text(std::span<const catalog::Listing> listings, const catalog::Query& query, const Style& style) {
  std::vector<std::vector<std::string>> rows{{"SIZE", "VCPUS", "MEMORY", "EPHEMERAL", "ARCH", "DISKS"}};
  if (!query.region.empty()) rows[0].insert(rows[0].end(), {"ZONES", "HOUR", "MONTH"});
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
    rows.back().resize(rows[0].size());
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
                     {"zones", or_null(offer.zones)},
                     {"hourlyUsd", or_null(catalog::hourly_price(offer, query.windows, query.spot))}});
  }
  return {{"sizes", std::move(sizes)}};
}

}  // namespace azkctl::report
