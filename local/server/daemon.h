// The process that is the local cloud.
#pragma once

#include "local/server/home.h"
#include "local/server/machines.h"
#include "local/server/settings.h"

namespace azkctl::local::server {

// Serves until SIGTERM or SIGINT, or until its home is deleted.
Result<> run_daemon(const Home& home, const Settings& settings, const Installation& installation);

}  // namespace azkctl::local::server
