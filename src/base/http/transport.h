// HTTP messages, and the one interface through which they leave the program.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/core/clock.h"
#include "base/core/result.h"
#include "base/core/text.h"

namespace azkctl::http {

using Headers = std::map<std::string, std::string, core::LessIgnoringCase>;

// The header's value, or "".
inline std::string header(const Headers& headers, std::string_view name) {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  std::string body;
  core::Duration timeout = std::chrono::minutes(2);

  bool wants_certificate = false;  // Then it gets a connection of its own.

  // If set, takes the reply's body piece by piece as it arrives, on the transport's thread. It must not block or send.
  std::function<void(std::string_view)> on_data;
};

struct Response {
  int status = 0;
  Headers headers;
  std::string body;

  std::string certificate;  // The server's, in PEM, if it was wanted.

  bool ok() const { return status >= 200 && status < 300; }
};

class Transport {
 public:
  virtual ~Transport() = default;

  // Any status is a Response, and redirects are not followed. An error with the code `unreachable` may pass if tried
  // again; a refused certificate gives no code. Safe to call from many threads.
  virtual Result<Response> send(const Request& request, const std::stop_token& stop) = 0;
};

}  // namespace azkctl::http
