// Fault injection. A fault is written KIND:KEY=VALUE,KEY=VALUE; docs/tasks/local-cloud.md lists the kinds and keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/core/result.h"

namespace azkctl::local::azure {

// On a reply that must not be sent: the seconds of silence before the connection is to be broken.
inline constexpr auto break_header = "x-local-break-after";

struct Fault {
  enum class Kind {
    Fail,      // An asynchronous operation is accepted, and ends Failed.
    Refuse,    // A request is answered with an error, and has no effect.
    Gateway,   // The same, with a page of HTML.
    Drop,      // The connection breaks before the request has had any effect.
    Stall,     // The same, after a long silence.
    Lose,      // The connection breaks after it.
    Stale,     // A read gets the answer that the same read got a moment ago.
    Flaky,     // Any of the transient ones.
    Token,     // Tokens are short-lived.
    Evict,     // A Spot machine vanishes.
    NoJoin,    // A machine boots, and never runs a script.
    DropTags,  // A machine or a scale set that is written without tags loses those that it has.
  };

  Kind kind = Kind::Fail;
  std::string match;        // Parts of the path, in any letter case and separated by spaces. One must occur.
  std::string method;       // Likewise. Empty for any.
  std::int64_t skip = 0;    // So many matches pass first,
  std::int64_t count = 1;   // and then so many are hit,
  std::int64_t rate = 100;  // each with this chance in a hundred.
  std::int64_t seed = 1;    // Changes with each random number that is drawn.
  std::string code = "InternalServerError";
  std::string message = "The local cloud was told to fail here.";
  std::int64_t status = 500;
  std::int64_t retry_after = 0;  // Seconds; 0 sends no header.
  std::int64_t lifetime = 60;    // Seconds: of a token, a stall, or an answer that may be given again.
};

Result<Fault> parse_fault(std::string_view spec);

// The first fault of this kind that hits the request, if any. Uses up one of that fault's `skip` or `count`.
std::optional<Fault> trigger_fault(std::vector<Fault>& faults, Fault::Kind kind, std::string_view method,
                                   std::string_view path);

// The same for the kinds that hit a request in transit, from Refuse to Flaky. For Flaky it returns the fault drawn.
std::optional<Fault> trigger_request_fault(std::vector<Fault>& faults, std::string_view method, std::string_view path);

}  // namespace azkctl::local::azure
