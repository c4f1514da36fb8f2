// The request limits that Azure documents for a whole subscription. Those of a single resource are not here: a step
// meets them rarely, holds up no other when it does, and is told how long to wait.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/http/transport.h"

namespace azkctl::arm {

// A token bucket.
struct RateLimit {
  // Azure's own name where its replies tell what is left: a header's last word, or a policy of Compute's.
  std::string_view name;
  double size = 0;
  double per_minute = 0;
  double reserve = 0;  // Left for others, and for what our count cannot know.
};

struct Charges {
  std::string subscription;       // In lower case; empty for a request above subscriptions.
  std::vector<RateLimit> limits;  // The provider's, if it has one, and then Resource Manager's.
};

Charges charges_of(const http::Request& request);

// What the reply says is left in this bucket, if it says.
std::optional<std::int64_t> remaining_in(const RateLimit& limit, const http::Response& response);

// The same for the bucket that all principals share. It is larger, and so matters only when others have drained it.
std::optional<std::int64_t> remaining_for_all(const RateLimit& limit, const http::Response& response);

}  // namespace azkctl::arm
