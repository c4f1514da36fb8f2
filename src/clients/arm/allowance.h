// Our count of Azure's token buckets, so that a request waits here rather than be throttled there.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/core/clock.h"
#include "clients/arm/rate_limits.h"

namespace azkctl::arm {

// A bucket starts full and refills at its documented rate. Replies correct the count, downward when others draw on the
// bucket too and upward when it refills faster. Safe to use from many threads.
class Allowance {
 public:
  explicit Allowance(core::Clock& clock) : clock_(clock) {}

  // Calls `send` when the request's turn has come in each of its buckets.
  Result<http::Response> spend(const Charges& charges, const std::stop_token& stop,
                               const std::function<Result<http::Response>()>& send);

 private:
  struct Bucket {
    RateLimit limit;
    double tokens = 0;  // Above the reserve. Below zero, it counts the requests that wait.
    core::Time counted;
    int unanswered = 0;        // Requests that have their token, which Azure may not have counted yet.
    std::uint64_t issued = 0;  // Tokens are numbered,
    std::uint64_t heard = 0;   // and this is the latest whose reply told what is left.

    void refill(core::Time now);
    void learn(std::uint64_t number, const http::Response& response);
  };
  struct Ticket {
    Bucket* bucket;
    std::uint64_t number;
    core::Duration wait;
  };

  Ticket draw(const std::string& subscription, const RateLimit& limit);

  core::Clock& clock_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string_view>, Bucket> buckets_;  // By subscription and name.
};

}  // namespace azkctl::arm
