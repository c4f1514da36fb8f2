// A request as the handlers see it, and what they answer.
#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <utility>

#include "base/core/clock.h"
#include "base/core/json.h"
#include "base/http/transport.h"
#include "local/azure/resource_id.h"

namespace azkctl::local::azure {

// A query or a form. Like headers, their names ignore case.
using Fields = http::Headers;

Fields parse_fields(std::string_view encoded);

struct Call {
  std::string method;
  ResourceId id;
  Fields query;
  http::Headers headers;
  core::Document body;
  std::string caller;  // The object id in its token, once that is checked.

  std::string parameter(std::string_view name) const { return http::header(query, name); }
  bool is_of_a_preview() const { return parameter("api-version").ends_with("-preview"); }
};

struct Reply {
  int status = 200;
  core::Document body;  // Null for none.
  http::Headers headers;
};

struct Refusal {
  int status = 400;
  std::string code;
  std::string message;
  std::string cause;  // If set, `code` is a general one, and this one goes with the message into `details`.
  std::int64_t retry_after = 0;
  bool from_gateway = false;  // Resource Manager itself refused, and never asked the provider.
};

template <typename T = void>
using Answer = std::expected<T, Refusal>;

// A refusal by a resource provider.
inline std::unexpected<Refusal> refuse(std::string code, std::string message, int status = 400) {
  return std::unexpected(Refusal{.status = status, .code = std::move(code), .message = std::move(message)});
}

// A refusal by Resource Manager itself.
inline std::unexpected<Refusal> refuse_at_gateway(int status, std::string code, std::string message) {
  return std::unexpected(
      Refusal{.status = status, .code = std::move(code), .message = std::move(message), .from_gateway = true});
}

// In the shape that this provider gives its errors.
Reply reply_of(const Refusal& refusal, std::string_view provider);

http::Response response_of(const Reply& reply);

// "MESSAGE; HELP", for a place that takes one text.
std::string message_with_help(const Error& error);

// As 2026-01-01T00:00:00.0000000Z.
std::string timestamp(core::Time time);

}  // namespace azkctl::local::azure
