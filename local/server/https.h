// An HTTPS or HTTP server on loopback in front of a transport.
#pragma once

#include <memory>

#include "base/http/transport.h"
#include "base/pki/certificate.h"

namespace azkctl::local::server {

// Serves until it is destroyed.
class HttpsServer {
 public:
  virtual ~HttpsServer() = default;
};

std::string loopback_url(int port);

// The local cloud's credentials are public, and whoever can start a sandbox is root on the host.
enum class Clients { AnyUser, OwnUser };

// Requests reach the transport with URLs that start with `loopback_url(port)`.
Result<std::unique_ptr<HttpsServer>> serve_https(http::Transport& transport, int port, const pki::Identity& identity,
                                                 Clients clients);

// For clients that cannot be told of the local cloud's authority.
std::string plain_loopback_url(int port);
Result<std::unique_ptr<HttpsServer>> serve_http(http::Transport& transport, int port);

}  // namespace azkctl::local::server
