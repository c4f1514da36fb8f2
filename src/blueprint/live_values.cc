#include "blueprint/live_values.h"

#include <nlohmann/json.hpp>

#include "base/core/text.h"

namespace azkctl::blueprint {

std::optional<int> number_at(const Json& body, std::string_view pointer) {
  const Json& value = core::at(body, pointer);
  return value.is_number() ? std::optional(value.get<int>()) : std::nullopt;
}

std::optional<core::Version> version_at(const Json& body, std::string_view pointer) {
  const auto version = core::parse_version(core::text_at(body, pointer));
  return version ? std::optional(*version) : std::nullopt;
}

std::vector<int> zones_at(const Json& body, std::string_view pointer) {
  std::vector<int> zones;
  for (const Json& zone : core::list_at(body, pointer))
    zones.push_back(static_cast<int>(core::parse_integer(core::text_at(zone, "")).value_or(0)));
  return zones;
}

}  // namespace azkctl::blueprint
