// Keeping a live cluster's guards where the file omits them, and lifting them where it says so.
#pragma once

#include <optional>
#include <span>

#include "lifecycle/job.h"

namespace azkctl::lifecycle {

// Gives `live` the guards that Azure shows and its file omits. Returns a note for each.
std::vector<std::string> keep_guards(Target& live, const engine::State& state);

// The same for a tenant's ranges, which only its management cluster shows.
Result<> keep_tenant_ranges(Job& job, const Session& session, Target& live);

// For a step that writes a tenant's ranges, in case the plan could not see them.
Result<> admit_tenant_ranges(const Work& work, const kube::Client& management, const blueprint::Site& tenant);

// Notes in `job.lifts` how the guards that the file lifts can be lifted alone. That is the way out of some refusals,
// so it must work while the rest of the plan is refused.
void note_lifts(Job& job, const blueprint::Site& site);
Job lifts_alone(const Job& job);

// For `destroy`: a job with one refusal for each protected cluster that `job` would delete anything of.
std::optional<Job> protection_refusals(const Job& job, std::span<const Target> targets);

}  // namespace azkctl::lifecycle
