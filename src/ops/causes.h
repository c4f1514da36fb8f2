// From a field of a request back to the key and the line of the file that it comes from.
#pragma once

#include <span>

#include "job/job.h"

namespace azkctl::ops {

// Fills in the `cause` of each of the steps' fields.
void name_causes(Job& job, std::span<const Target> targets);

}  // namespace azkctl::ops
