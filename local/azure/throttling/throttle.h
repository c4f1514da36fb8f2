// The token buckets of Resource Manager and of its providers.
#pragma once

#include <map>
#include <string>

#include "local/azure/call.h"
#include "local/azure/throttling/throttle_policies.h"

namespace azkctl::local::azure {

class Throttle {
 public:
  // Buckets refill in scaled time, and a hundred times faster than Azure's at most.
  explicit Throttle(double time_scale);

  // Takes the call's tokens, and returns the headers that tell how many are left.
  Answer<http::Headers> admit(const Call& call, core::Time now);

 private:
  struct Bucket {
    double tokens;
    core::Time counted;
  };

  Bucket& refilled(const BucketRule& rule, core::Time now);

  // Until it holds a token; zero if it does.
  std::int64_t seconds_to_wait(const BucketRule& rule, core::Time now);

  double scale_;
  std::map<std::string, Bucket> buckets_;
};

}  // namespace azkctl::local::azure
