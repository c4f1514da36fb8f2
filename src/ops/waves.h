// Clusters take turns by their `spec.wave`. Between two turns stands one more step, which waits for all of the first
// and for which all of the second waits. Call these last, on a job without refusals.
#pragma once

#include <span>

#include "incluster/local_files.h"
#include "job/job.h"

namespace azkctl::ops {

// That step watches the health of all earlier waves. Nothing records a soak, so each run that has anything to do in a
// later wave soaks in full, and none can skip one that was cut short.
Result<> apply_in_waves(Job& job, std::span<const Target> targets, std::span<const incluster::LocalFiles> files,
                        ApplyOptions options);

// The highest wave goes first.
Result<> destroy_in_waves(Job& job, std::span<const Target> targets);

}  // namespace azkctl::ops
