// `manageRoles: false`: role assignments are someone else's to make and to remove, and azkctl says which.
#pragma once

#include "job/job.h"

namespace azkctl::resources {

// Call it once the cluster's steps are in the plan. Each role that is missing becomes a warning, and a step that looks
// again and ends as `left_undone` with the command that grants it. Only what cannot be made without it waits for that.
void leave_roles_to_others(Job& job, const blueprint::Site& site);

// The role assignments at the scope, above it and beneath it.
Result<engine::State> assignments_at(const Session& session, const ResourceId& scope);

// Whether a listed assignment holds at this place.
bool reaches(const Json& assignment, const ResourceId& place);

// In lower case.
std::string principal_of(const Json& assignment);
std::string role_guid_of(const Json& assignment);

}  // namespace azkctl::resources
