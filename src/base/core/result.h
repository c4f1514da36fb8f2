// Expected failure as a value.
#pragma once

#include <expected>
#include <string>
#include <utility>

namespace azkctl::core {

// What went wrong, in words for the user.
struct Error {
  std::string message;
  std::string help;     // What to do about it. May be empty.
  std::string code;     // For callers that branch: one of `codes`, or the remote side's own, as `ResourceNotFound`.
  std::string excerpt;  // Lines of another program's log, to be shown below the message. May be empty.
  int status = 0;       // Of the HTTP reply that it comes from, if any.
};

namespace codes {
inline constexpr auto interrupted = "Interrupted";  // The stop token fired.
inline constexpr auto unreachable = "Unreachable";  // No reply came: name lookup, connection or time-out.
}  // namespace codes

// The help for an error that no input should be able to cause.
inline constexpr auto report_the_bug = "this is a bug in azkctl; please report it";

template <typename T = void>
using Result = std::expected<T, Error>;

inline std::unexpected<Error> fail(std::string message, std::string help = {}, std::string code = {}) {
  return std::unexpected(Error{.message = std::move(message), .help = std::move(help), .code = std::move(code)});
}

inline std::unexpected<Error> interrupted() {
  return fail("interrupted", "run the same command again to continue", codes::interrupted);
}

// The same failure, its message opened by what was being done.
inline std::unexpected<Error> fail_in(const std::string& context, Error error) {
  error.message = context + ": " + error.message;
  return std::unexpected(std::move(error));
}

}  // namespace azkctl::core

namespace azkctl {
using core::Error;
using core::fail;
using core::Result;
}  // namespace azkctl

// Yields the value of a Result, or returns its error from the enclosing function.
#define TRY(...) AZKCTL_TRY(__COUNTER__, __VA_ARGS__)

// Each use has a variable of its own, so that one can lie within another. The second step expands the counter.
#define AZKCTL_TRY(number, ...) AZKCTL_TRY_NUMBERED(number, __VA_ARGS__)
#define AZKCTL_TRY_NUMBERED(number, ...)                                            \
  __extension__({                                                                   \
    auto tried_##number = (__VA_ARGS__);                                            \
    if (!tried_##number) return std::unexpected(std::move(tried_##number).error()); \
    *std::move(tried_##number);                                                     \
  })
