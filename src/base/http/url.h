// URLs, read by the parser that also sends them, so that a check of the host cannot disagree with the connection.
#pragma once

#include <string>
#include <string_view>

#include "base/core/result.h"

namespace azkctl::http {

struct Url {
  std::string scheme;
  std::string host;  // In lower case.
  int port = 0;      // The scheme's own if none is written.
  std::string path;  // Path and query are still escaped.
  std::string query;

  bool same_origin(const Url& other) const {
    return scheme == other.scheme && host == other.host && port == other.port;
  }
};

// A URL with a user name is refused.
Result<Url> parse_url(const std::string& text);

// For one segment of a path or one value of a query.
std::string escape(std::string_view text);
std::string unescape(std::string_view text);

// Escapes each segment and keeps the slashes.
std::string escape_path(std::string_view path);

}  // namespace azkctl::http
