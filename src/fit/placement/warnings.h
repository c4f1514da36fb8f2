// What is placed, and yet will disappoint.
#pragma once

#include "fit/placement/outcome.h"

namespace azkctl::placement {

// About a workload, at its name or at `position`.
core::Diagnostic remark_on(const workload::Workload& workload, std::string rule, const std::string& message,
                           std::string help = {}, core::Position position = {});

// `eligible` has each workload's eligible pools.
std::vector<core::Diagnostic> placement_warnings(const Outcome& outcome, const std::vector<std::vector<int>>& eligible);

// Of selectors and topology keys that no node can match.
std::vector<core::Diagnostic> label_warnings(const Outcome& outcome);

// Of disruption budgets that let no node be drained.
std::vector<core::Diagnostic> budget_warnings(const Outcome& outcome, std::span<const workload::Budget> budgets);

}  // namespace azkctl::placement
