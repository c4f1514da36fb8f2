// From the file's clusters to the job that makes them so.
#pragma once

#include <span>

#include "incluster/local_files.h"
#include "job/job.h"

namespace azkctl::ops {

// Only reads. `files` has an element for each target.
Result<Job> plan_apply(const Session& session, std::span<const Target> targets,
                       std::span<const incluster::LocalFiles> files, const ApplyOptions& options);

// Only its first part: a step for each of the cluster's Azure resources, as the fields compare. It is not to be run.
Result<Job> compare_with_azure(const Session& session, const Target& target, const incluster::LocalFiles& files,
                               const catalog::Catalog& catalog);

}  // namespace azkctl::ops
