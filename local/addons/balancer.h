// The cloud controller's work in Azure for a LoadBalancer Service, in the order of its reconcileService.
#pragma once

#include <span>
#include <string>

#include "local/addons/backend_pool.h"

namespace azkctl::local::addons {

struct Provider {
  Caller caller;
  CloudConfig config;
  std::string cluster_name;
};

// Returns the Service's address. After a failure, what was done stays, and another call goes on from there.
Result<std::string> ensure_balancer(const Provider& provider, const Json& service, std::span<const Backend> backends);

// A load balancer goes with its last frontend. Until then its pool keeps its members.
Result<> delete_balancer(const Provider& provider, const Json& service);

}  // namespace azkctl::local::addons
