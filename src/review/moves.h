// A cluster's changes as moves for a rehearsal, in the order in which Terraform and its provider make them.
#pragma once

#include "review/pairs.h"

namespace azkctl::review {

// Also those that an error stops, so that one review finds all that is wrong. None if no pod can be disturbed.
rehearsal::Moves moves_of(const ClusterPair& cluster, rules::Date today);

}  // namespace azkctl::review
