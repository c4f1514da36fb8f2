#include "local/sandbox/sockets.h"

#include <cerrno>

#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

namespace azkctl::local::sandbox {
namespace {

struct SocketAddress {
  explicit SocketAddress(Endpoint endpoint)
      : value{.sin_family = AF_INET,
              .sin_port = htons(static_cast<std::uint16_t>(endpoint.port)),
              .sin_addr = {htonl(endpoint.address.bits)}} {}

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&value); }
  Endpoint endpoint() const { return {.address = {ntohl(value.sin_addr.s_addr)}, .port = ntohs(value.sin_port)}; }

  sockaddr_in value;
  socklen_t size = sizeof value;
};

Result<core::Descriptor> connect_socket(core::Descriptor socket, core::Ipv4 source, Endpoint target, Deadline deadline,
                                        const std::stop_token& stop) {
  const std::string name = fmt::format("{}:{}", target.address, target.port);
  SocketAddress from({.address = source});
  SocketAddress to(target);
  if (::bind(socket.get(), from.get(), from.size) != 0 ||
      (::connect(socket.get(), to.get(), to.size) != 0 && errno != EINPROGRESS)) {
    return core::fail_with_errno("dial", name);
  }
  int cause = ETIMEDOUT;
  socklen_t size = sizeof cause;
  if (await_socket(socket.get(), POLLOUT, deadline, stop)) {
    ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &cause, &size);
  }
  if (cause == 0) return socket;
  errno = cause;
  return core::fail_with_errno("dial", name);
}

}  // namespace

Deadline seconds_from_now(int seconds) { return std::chrono::steady_clock::now() + std::chrono::seconds(seconds); }

bool await_socket(int socket, short events, Deadline deadline, const std::stop_token& stop) {
  pollfd wanted{.fd = socket, .events = events};
  while (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline) {
    if (::poll(&wanted, 1, 100) > 0) return true;
  }
  return false;
}

Result<core::Descriptor> dial(const NetworkNamespace& where, core::Ipv4 source, Endpoint target, Deadline deadline,
                              const std::stop_token& stop) {
  return connect_socket(TRY(where.socket()), source, target, deadline, stop);
}

Result<core::Descriptor> dial_loopback(int port, const std::stop_token& stop) {
  return connect_socket(core::Descriptor(::socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)),
                        loopback_address, {loopback_address, port}, seconds_from_now(5), stop);
}

Result<int> listen_on(int socket, Endpoint endpoint) {
  SocketAddress own(endpoint);
  const int on = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (::bind(socket, own.get(), own.size) != 0 || ::listen(socket, SOMAXCONN) != 0 ||
      ::getsockname(socket, own.get(), &own.size) != 0) {
    return core::fail_with_errno("listen on", fmt::to_string(endpoint.address));
  }
  return own.endpoint().port;
}

Result<Endpoint> original_destination(int socket) {
  constexpr int so_original_dst = 80;  // Of linux/netfilter_ipv4.h, which clashes with netinet/in.h.
  SocketAddress dialled({});
  if (::getsockopt(socket, SOL_IP, so_original_dst, dialled.get(), &dialled.size) != 0) {
    return core::fail_with_errno("trace", "a connection");
  }
  return dialled.endpoint();
}

}  // namespace azkctl::local::sandbox
