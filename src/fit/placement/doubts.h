// Where an outcome rests on an estimate, on chance, or on what the files do not say.
#pragma once

#include "fit/placement/trial.h"

namespace azkctl::placement {

// `outcome` is that of `trial`.
std::vector<core::Diagnostic> doubts_about(const Trial& trial, const Outcome& outcome);

}  // namespace azkctl::placement
