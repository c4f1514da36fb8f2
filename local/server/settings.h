// The flags of `up`, which hands them on to the daemon.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "local/azure/cloud.h"

namespace azkctl::local::server {

struct Settings {
  std::filesystem::path log;  // Empty for none.
  double time_scale = 0;
  bool no_kubernetes = false;
  bool two_subscriptions = false;
  std::int64_t quota = azure::Options().quota;
  std::vector<std::string> faults;
};

// The flags that give these settings in any folder. Defaults are left out.
std::vector<std::string> flags_of(const Settings& settings);

}  // namespace azkctl::local::server
