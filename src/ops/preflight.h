// Asks Azure what the live rules need to know, side by side, and runs them. It only reads.
#pragma once

#include <span>
#include <vector>

#include "job/job.h"

namespace azkctl::ops {

// `clusters` are all of the file, and `targets` those to check. Given the job that is about to run, it builds on what
// that has read, and asks nothing if the job adds nothing. A fact that Azure withholds is a note; an error means that
// Azure could not be asked at all.
Result<std::vector<core::Diagnostic>> preflight(const Session& session, std::span<const config::Cluster> clusters,
                                                std::span<const Target> targets, const catalog::Catalog& catalog,
                                                const Job* job = nullptr);

}  // namespace azkctl::ops
