// Riding out an API server's brief troubles: a reset connection, a busy gateway, a restart behind a load balancer.
#pragma once

#include <memory>

#include "base/http/transport.h"

namespace azkctl::kube {

// It sends a request again for a few seconds, so a write may arrive twice. A refused eviction is an answer.
std::shared_ptr<http::Transport> with_retries(std::shared_ptr<http::Transport> transport, core::Clock& clock);

}  // namespace azkctl::kube
