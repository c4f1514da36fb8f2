// A plan, and what became of it.
#pragma once

#include <span>
#include <string>

#include "job/job.h"
#include "report/step.h"

namespace azkctl::report {

// The changes, what they do to the workloads, the notes, and a last line that counts.
std::string plan_text(const Job& plan, Detail detail, const Style& style);

// Its first part: cluster by cluster, and then again for what deletes or disrupts, and for what is refused.
std::string changes_text(const Job& plan, Detail detail, const Style& style);

// As "1 to create, 2 to update".
std::string plan_tally(const engine::Plan& plan);

// Each once, and in a plan of several clusters after their names.
std::vector<std::string> notes_of(const engine::Plan& plan);
std::vector<std::string> warnings_of(const engine::Plan& plan);

// For the prompt: the clusters that change, and how much is deleted or disrupted.
std::string stakes_text(const Job& plan, const Style& style);

// {"changes", "notes", "warnings"}, and perhaps "waves" and "rehearsal". With outcomes, each change also has its
// "result".
Json plan_json(const Job& plan, std::span<const engine::Outcome> outcomes = {});

// One message for each step that failed or left something undone, what was not started because of them, and where each
// wave stands.
std::string outcomes_text(const engine::Plan& plan, std::span<const engine::Outcome> outcomes, const Style& style);

}  // namespace azkctl::report
