#include "local/server/settings.h"

#include <fmt/format.h>

namespace azkctl::local::server {

std::vector<std::string> flags_of(const Settings& settings) {
  std::vector<std::string> flags;
  if (!settings.log.empty()) flags.push_back("--log=" + std::filesystem::absolute(settings.log).string());
  if (settings.time_scale != 0) flags.push_back(fmt::format("--time-scale={}", settings.time_scale));
  if (settings.no_kubernetes) flags.emplace_back("--no-kubernetes");
  if (settings.two_subscriptions) flags.emplace_back("--two-subscriptions");
  if (settings.quota != Settings().quota) flags.push_back(fmt::format("--quota={}", settings.quota));
  for (const std::string& fault : settings.faults) flags.push_back("--fault=" + fault);
  return flags;
}

}  // namespace azkctl::local::server
