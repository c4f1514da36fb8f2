// Azure's error bodies, and which of them are transient.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/core/clock.h"
#include "base/core/json.h"
#include "base/http/transport.h"

namespace azkctl::arm {

struct Failure {
  int status = 0;                  // 200 for an operation that failed after it was accepted.
  std::vector<std::string> codes;  // From the outermost to the innermost, which is the cause.
  std::string message;             // The innermost.
  std::string request_id;
  std::optional<core::Duration> retry_after;
  std::string claims;  // In base64: what the token lacks, such as a second factor.

  bool has(std::string_view code) const;
};

// Reads every shape: wrapped in "error", bare as AKS sends it, nested in "details", HTML or empty.
Failure failure_of(const http::Response& response);

std::optional<core::Duration> retry_after(const http::Response& response);

// Whether a service other than Resource Manager may answer otherwise when it is asked again.
inline bool is_transient_status(int status) { return status == 408 || status == 429 || status >= 500; }

enum class Remedy {
  GiveUp,
  Retry,      // The service had a transient error.
  Wait,       // Something else holds the resource, or we are throttled.
  Replicate,  // A new identity has not reached every region yet.
  RenewToken,
  Reread,  // The resource changed since it was read.
};
Remedy remedy_for(const Failure& failure);

// The code of an error whose remedy is Reread.
inline constexpr auto changed_meanwhile = "PreconditionFailed";

// "METHOD ID: Code: message (HTTP 400, request id ...)". Its code is Azure's innermost.
Error error_of(const Failure& failure, const std::string& operation);

// What Azure had too little of for the machines: room in the region or the zone, or the subscription's quota.
enum class Shortage { None, Capacity, Quota };
Shortage shortage_in(const Error& error);

}  // namespace azkctl::arm
