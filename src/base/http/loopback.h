// Ports on 127.0.0.1.
#pragma once

#include "base/core/result.h"

namespace azkctl::http {

// A port that nothing listens on at this moment.
Result<int> free_port();

bool is_free_port(int port);

}  // namespace azkctl::http
