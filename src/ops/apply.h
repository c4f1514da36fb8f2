// From the file's clusters to the job that makes them so.
#pragma once

#include <span>

#include "incluster/local_files.h"
#include "job/job.h"

namespace azkctl::ops {

// Only reads. `files` has an element for each target.
Result<Job> plan_apply(const Session& session, std::span<const Target> targets,
                       std::span<const incluster::LocalFiles> files, const ApplyOptions& options);

}  // namespace azkctl::ops
