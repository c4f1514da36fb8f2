// What a rehearsal has found.
#pragma once

#include <span>

#include "base/core/json.h"
#include "ops/upgrade_trial.h"
#include "report/style.h"

namespace azkctl::report {

inline constexpr std::size_t most_findings_in_plan = 20;

// A row for each of the worst `most`, and a line that counts the others.
std::string findings_table(std::span<const rehearsal::Finding> findings, std::size_t most, const Style& style);

// Each outage and warning, with its remedy.
std::string findings_text(std::span<const rehearsal::Finding> findings, const engine::Effects& removed_apis,
                          const Style& style);

Json findings_json(std::span<const rehearsal::Finding> findings);
Json removed_apis_json(const engine::Effects& removed_apis);

// The table, each finding with its remedy, and a last line that counts.
std::string upgrade_text(const ops::UpgradeTrial& trial, const Style& style);

// {"rehearsal", "upgrade"}.
Json upgrade_json(const ops::UpgradeTrial& trial);

}  // namespace azkctl::report
