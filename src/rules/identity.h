// Rules for a cluster's identities, and for signing in to it through Microsoft Entra ID.
#pragma once

#include "rules/live/facts.h"
#include "rules/review.h"

namespace azkctl::rules {

void check_identities(Review& review);
void check_admittance(Review& review, const Facts& facts);

}  // namespace azkctl::rules
