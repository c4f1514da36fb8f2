// The rules, for `fit` to try its suggestions on.
#pragma once

#include "fit/placement/choices.h"
#include "rules/check.h"

namespace azkctl::rules {

// Checks the file with a changed cluster in place of the one with the same name. The file and the catalog must outlive
// the result.
placement::Critic critic_for(const config::File& file, const catalog::Catalog& catalog, Date today);

}  // namespace azkctl::rules
