// What guards a live cluster against its file: guards stay where it omits them, and are lifted where it says so; and a
// file that describes another cluster is refused.
#pragma once

#include <optional>
#include <span>

#include "job/job.h"

namespace azkctl::planes {

using Ranges = std::vector<core::Cidr>;

// Each gives `live` a guard that Azure shows and its file omits, and notes that.
void keep_protection(Target& live, const engine::State& state, std::vector<std::string>& notes);
void keep_firewall_ranges(Target& live, const engine::State& state, std::vector<std::string>& notes);

// The note for a guard that is kept. `remedy` is the value that lifts it, if any does.
std::string kept_note(const config::Cluster& cluster, std::string_view path, const std::string& value,
                      std::string_view remedy);
std::string ranges_note(const config::Cluster& cluster, const std::string& ranges);

bool omits_ranges(const config::Cluster& cluster);
Ranges ranges_among(const Json& sources);  // Empty if they let everyone in.

// Notes in `job.lifts` how the guards that the file lifts can be lifted alone. That is the remedy for some refusals,
// so it must work while the rest of the plan is refused.
void note_lifts(Job& job, const blueprint::Site& site);
Job lifts_alone(const Job& job);

// For `destroy`: a job with one refusal for each protected cluster that `job` would delete anything of.
std::optional<Job> protection_refusals(const Job& job, std::span<const Target> targets);

// Each adds a refusal and returns true, if the live cluster differs so.
bool refuse_other_kind(Job& job, const blueprint::Site& site);
bool refuse_other_region(Job& job, const blueprint::Site& site);

// Empty if the cluster lies where the file says, or nowhere.
std::string other_region(const engine::State& state, const blueprint::Site& site);

}  // namespace azkctl::planes
