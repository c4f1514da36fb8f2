// The commands that start, stop and describe the daemon. They return what is to be printed.
#pragma once

#include <string>

#include "local/server/home.h"
#include "local/server/settings.h"

namespace azkctl::local::server {

// Returns once the cloud and its clusters serve. A running cloud is restarted if the given flags differ from its own.
Result<std::string> up(const Home& home, const Settings& settings);

// Returns once none of its processes is left.
Result<std::string> down(const Home& home);

// The shell's exports that select the running cloud, and the login of this application's client id.
Result<std::string> exports(const Home& home, std::string_view client);

struct Status {
  bool running = false;
  std::string text;
  std::string json;
};

Result<Status> status(const Home& home);

}  // namespace azkctl::local::server
