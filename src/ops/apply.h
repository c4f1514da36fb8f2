// From the file's clusters to the job that makes the cloud match them.
#pragma once

#include <span>

#include "incluster/local_files.h"
#include "job/job.h"

namespace azkctl::ops {

// Only reads. `files` has an element for each target.
Result<Job> plan_apply(const Session& session, std::span<const Target> targets,
                       std::span<const incluster::LocalFiles> files, const ApplyOptions& options);

struct Comparison {
  Job job;      // A step for each of the cluster's Azure resources. It must not be run.
  Target live;  // The target with its live values, unless the job has a refusal.
};

// Only the first phases of `plan_apply`.
Result<Comparison> compare_with_azure(const Session& session, const Target& target, const incluster::LocalFiles& files,
                                      const catalog::Catalog& catalog);

}  // namespace azkctl::ops
