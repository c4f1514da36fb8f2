// Which machines are in the cloud controller's backend pool. Azure keeps that in the members, not in the pool.
// The real controller does this in EnsureHostsInPool, in pkg/provider/azure_{standard,vmss,vmssflex}.go.
#pragma once

#include <span>
#include <string>

#include "local/addons/caller.h"

namespace azkctl::local::addons {

struct Backend {
  azure::Machine machine;
  bool excluded = false;
};

// Scale sets' models join too, so that later instances are members from the start.
Result<> fill_pool(const Caller& caller, const CloudConfig& config, const std::string& pool,
                   std::span<const Backend> backends);

Result<> empty_pool(const Caller& caller, const CloudConfig& config, const std::string& pool);

}  // namespace azkctl::local::addons
