// Monthly cost, and the prices of sizes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "catalog/search.h"
#include "ops/cost_change.h"
#include "report/style.h"

namespace azkctl::report {

struct ClusterCost {
  std::string cluster;
  std::string region;
  std::string_view date;  // Of the prices.
  rules::Cost cost;
};

// What no cost includes, followed by the parts that have no price.
std::vector<std::string> left_out(std::span<const std::string> unpriced);

// Dollars, rounded to a whole cent.
double rounded_to_cents(double amount);

// "$1,234", or "+$1,234" with `signed_always`.
std::string dollars(double amount, bool signed_always = false);

// A row for each pool and charge, the total, and what it leaves out.
std::string cost_text(std::span<const ClusterCost> costs, const Style& style);

// {"monthlyUsd": {"min", "max"}, "pools", "charges", "leftOut"}.
Json cost_json(std::span<const ClusterCost> costs);

// One line, or none if the cost stays.
std::string cost_change_text(const ops::CostChange& change);

// {"monthlyUsd", "beforeMonthlyUsd", "changeMonthlyUsd", "leftOut"}.
Json cost_change_json(const ops::CostChange& change);

std::string sizes_text(std::span<const catalog::Listing> listings, const catalog::Query& query, const Style& style);
Json sizes_json(std::span<const catalog::Listing> listings, const catalog::Query& query);

}  // namespace azkctl::report
