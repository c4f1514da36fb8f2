// Which user of the host has opened a connection on loopback.
#pragma once

#include <optional>

#include <sys/types.h>

namespace azkctl::local::server {

// Nothing if the client has closed its end.
std::optional<uid_t> user_at(const char* client_address, int client_port, int server_port);

}  // namespace azkctl::local::server
