// The findings of the offline rules that a plan is responsible for.
#pragma once

#include "review/pairs.h"

namespace azkctl::review {

// What the running cluster has already is left out, or is only a warning if it is an error. It counts again where the
// plan makes the cluster or the pool anew.
std::vector<core::Diagnostic> findings_of(const Plan& plan, std::span<const ClusterPair> clusters,
                                          const catalog::Catalog& catalog, rules::Date today);

// Marks the pools whose change an error stops, and those that a rotation would use as its temporary pool and delete.
void apply_errors(ClusterPair& cluster, std::span<core::Diagnostic> findings);

}  // namespace azkctl::review
