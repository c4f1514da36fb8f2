// TCP on sockets that never block.
#pragma once

#include <chrono>
#include <stop_token>

#include "base/core/cidr.h"
#include "base/core/file.h"
#include "local/sandbox/network_namespace.h"

namespace azkctl::local::sandbox {

inline constexpr core::Ipv4 loopback_address{0x7F00'0001};

struct Endpoint {
  core::Ipv4 address;
  int port = 0;

  auto operator<=>(const Endpoint&) const = default;
};

// The kernel's time, as these waits are the kernel's.
using Deadline = std::chrono::steady_clock::time_point;
Deadline seconds_from_now(int seconds);

// Whether one of poll's `events`, or an error, came first.
bool await_socket(int socket, short events, Deadline deadline, const std::stop_token& stop);

Result<core::Descriptor> dial(const NetworkNamespace& where, core::Ipv4 source, Endpoint target, Deadline deadline,
                              const std::stop_token& stop);

// In this process's own namespace.
Result<core::Descriptor> dial_loopback(int port, const std::stop_token& stop);

// Gives the port, which the kernel picks if the endpoint's is 0.
Result<int> listen_on(int socket, Endpoint endpoint);

// What the client of a redirected connection had dialled.
Result<Endpoint> original_destination(int socket);

}  // namespace azkctl::local::sandbox
