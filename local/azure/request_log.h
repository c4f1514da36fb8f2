// What the request log says of one Resource Manager request.
#pragma once

#include "local/azure/call.h"

namespace azkctl::local::azure {

// {"method", "url", "body", "status"}, with the values under a secret's name masked.
Json log_entry(const http::Request& request, const Call& call, int status);

}  // namespace azkctl::local::azure
