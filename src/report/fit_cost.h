// What the nodes of a fit cost a month. A pool without a known price is left out.
#pragma once

#include <optional>

#include "fit/placement/fit.h"

namespace azkctl::report {

std::optional<double> monthly_of(std::optional<double> hourly, int nodes);

struct FitCost {
  double initial = 0;
  double placed = 0;
  std::optional<double> peak;
  std::optional<double> suggested;
  std::vector<std::string> unpriced;  // Pools.
};
FitCost cost_of(const placement::Fit& fit);

}  // namespace azkctl::report
