// What `fit` says of an outcome: why pods are Pending, what is in doubt, and what to beware of.
#pragma once

#include "fit/placement/outcome.h"
#include "fit/placement/remedies.h"
#include "fit/placement/trial.h"

namespace azkctl::placement {

// Most begin with a pool's name: "work: needs 2 CPU; a Standard_D2s_v5 has 1900m, 1550m after system pods".
std::vector<std::string> reasons_for(const Outcome& outcome, int workload, Remedies& remedies);

// `outcome` is that of `trial`.
std::vector<core::Diagnostic> doubts_about(const Trial& trial, const Outcome& outcome);

// A warning about a workload, at its name or at `position`.
core::Diagnostic warning_on(const workload::Workload& workload, std::string rule, const std::string& message,
                            std::string help = {}, core::Position position = {});

// A warning about a key of the cluster's file.
core::Diagnostic warning_at(const config::Cluster& cluster, std::string rule, std::string path, std::string message);

// `eligible` has each workload's eligible pools.
std::vector<core::Diagnostic> placement_warnings(const Outcome& outcome, const std::vector<std::vector<int>>& eligible);

// Of selectors and topology keys that no node can match.
std::vector<core::Diagnostic> label_warnings(const Outcome& outcome);

// Of disruption budgets that let no node be drained.
std::vector<core::Diagnostic> budget_warnings(const Outcome& outcome, std::span<const workload::Budget> budgets);

}  // namespace azkctl::placement
