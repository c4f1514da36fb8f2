// Azure keeps one assignment of a role to an identity. So a second cluster that uses the same identity relies on the
// assignment that the first cluster owns.
#pragma once

#include "job/job.h"
#include "resources/identity_users.h"

namespace azkctl::resources {

// Turns the deletion of such an assignment into a note. With --delete-data, only if a cluster of the job lists the
// role.
Result<> keep_shared_roles(Job& job, const Session& session, const blueprint::Site& site, IdentityUsers& clusters);

}  // namespace azkctl::resources
