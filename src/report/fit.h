// Where workloads land: as text, as JSON and as a page.
#pragma once

#include <optional>
#include <string>

#include "base/core/json.h"
#include "fit/placement/fit.h"
#include "report/style.h"

namespace azkctl::report {

// The tables and the reasons. The diagnostics are left to the caller, who has their files.
std::string fit_text(const placement::Fit& fit, bool with_nodes, const Style& style);

// The last lines: what is placed, and what it costs.
std::string fit_summary(const placement::Fit& fit, const Style& style);

Json fit_json(const placement::Fit& fit, bool with_nodes);

// One HTML file that loads nothing else.
std::string fit_page(const placement::Fit& fit);

std::optional<double> monthly_of(std::optional<double> hourly, int nodes);

// Of the whole cluster, as `check` calculates it.
struct FitCost {
  double initial = 0;
  double placed = 0;
  std::optional<double> peak;
  std::optional<double> suggested;
  double before_suggestion = 0;             // Unlike `placed`, with the nodes that a loss takes.
  std::vector<std::string> unpriced;        // Pools.
  std::vector<std::string> unpriced_parts;  // Those, and the disks of others.
};
FitCost cost_of(const placement::Fit& fit);

}  // namespace azkctl::report
