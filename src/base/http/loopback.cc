#include "base/http/loopback.h"

#include <cstdint>

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/core/file.h"

namespace azkctl::http {
namespace {

// Port 0 asks for any.
Result<int> try_port(std::uint16_t port) {
  const core::Descriptor probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* any_address = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int reuse = 1;
  if (!probe || ::setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) != 0 ||
      ::bind(probe.get(), any_address, size) != 0 || ::getsockname(probe.get(), any_address, &size) != 0) {
    return core::fail_with_errno("listen on", "127.0.0.1");
  }
  return ntohs(address.sin_port);
}

}  // namespace

Result<int> free_port() { return try_port(0); }

bool is_free_port(int port) {
  return port > 0 && port <= UINT16_MAX && try_port(static_cast<std::uint16_t>(port)).has_value();
}

}  // namespace azkctl::http
