// Rules for maintenance windows, monitoring, AKS's add-ons and the autoscaler's profile.
#pragma once

#include <string_view>
#include <vector>

#include "config/decode.h"

namespace azkctl::rules {

class Review;

void check_features(Review& review);

// Notes on what is no mistake, but worth knowing. Only the command `check` shows them, for a file without errors.
std::vector<core::Diagnostic> advice(const config::File& file, const config::Chooser& is_chosen = config::any_cluster);

}  // namespace azkctl::rules
