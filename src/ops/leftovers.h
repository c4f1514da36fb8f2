// What a cluster owns that its file no longer asks for.
#pragma once

#include "job/job.h"

namespace azkctl::ops {

// A dropped role or outbound address is removed. The rest goes only with `prune`, and is otherwise noted. Deletions
// come after the cluster's other steps, so that what replaces a thing exists before it goes.
Result<> add_leftovers(Job& job, const Session& session, const blueprint::Site& site, const ApplyOptions& options);

// The plan takes what is being deleted for gone. But until it is, it holds on to what it uses, so a deletion that an
// earlier run began is awaited. `seen` is the state with those resources still in it.
Result<> await_deletions(Job& job, const engine::State& seen, const blueprint::Site& site);

}  // namespace azkctl::ops
