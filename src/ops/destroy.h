// The job that removes what the file's clusters own, and nothing else.
#pragma once

#include <span>

#include "job/job.h"

namespace azkctl::ops {

// Only reads. It goes by the marks in Azure, so it also finds what the file no longer lists. What stays is in the
// plan's notes.
Result<Job> plan_destroy(const Session& session, std::span<const Target> targets, const RemovalOptions& options);

}  // namespace azkctl::ops
