// What a cluster owns that its file no longer asks for.
#pragma once

#include "job/job.h"
#include "resources/identity_users.h"

namespace azkctl::ops {

// A dropped role or outbound address is removed. The rest goes only with `prune`, and is otherwise noted. Deletions
// come after the cluster's other steps, so that a replacement exists before the old resource is deleted.
Result<> add_leftovers(Job& job, const Session& session, const blueprint::Site& site, const ApplyOptions& options,
                       resources::IdentityUsers& identity_users);

// The plan treats a resource that is being deleted as gone. But until then it blocks the resources that it uses, so the
// job waits for a deletion that an earlier run began. `seen` is the state with those resources still in it.
Result<> await_deletions(Job& job, const engine::State& seen, const blueprint::Site& site);

}  // namespace azkctl::ops
