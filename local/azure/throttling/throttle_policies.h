// Which token buckets a request draws on, by Azure's documentation.
#pragma once

#include <string>
#include <vector>

#include "local/azure/call.h"

namespace azkctl::local::azure {

struct BucketRule {
  std::string name;    // Compute's are the names that its replies have.
  std::string holder;  // The id of what has this bucket to itself; empty for the subscription.
  double size = 0;
  double refill = 0;     // So many tokens come
  double seconds = 0;    // in this time,
  bool at_once = false;  // and all at its end rather than bit by bit.
};

// Resource Manager's own, named "reads", "writes" or "deletes".
BucketRule manager_bucket(const Call& call);

// Those of Compute, Network or AKS. All regions count together here.
std::vector<BucketRule> provider_buckets(const Call& call);

}  // namespace azkctl::local::azure
