// Orders the clusters' steps by `spec.wave`. A barrier step stands between two waves: it waits for every step of the
// earlier wave, and every step of the later one waits for it. Call these last, on a job without refusals.
#pragma once

#include <span>

#include "incluster/local_files.h"
#include "job/job.h"

namespace azkctl::ops {

// The barrier watches the health of all earlier waves. Nothing records a soak, so each run that has anything to do in a
// later wave soaks in full, and none can skip one that was cut short.
Result<> apply_in_waves(Job& job, std::span<const Target> targets, std::span<const incluster::LocalFiles> files,
                        ApplyOptions options);

// The highest wave goes first.
Result<> destroy_in_waves(Job& job, std::span<const Target> targets);

}  // namespace azkctl::ops
