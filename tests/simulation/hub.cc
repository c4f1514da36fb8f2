#include "tests/simulation/hub.h"

#include "base/core/file.h"

namespace azkctl::simulation {
namespace {

void drop_etags(Json& value) {
  if (value.is_object()) value.erase("etag");
  if (!value.is_structured()) return;
  for (Json& item : value) drop_etags(item);
}

}  // namespace

void lay_hub(World& world) {
  const Json hub = Json::parse(core::read_file(AZKCTL_SOURCE_DIR "/tests/support/hub.json").value());
  for (const Json& each : hub["resources"]) world.put(hub_group + each[0].get<std::string>(), each[2].dump());
}

Json hub_state(World& world) {
  Json state = Json::object();
  for (const core::Document& resource : world.all()) {
    const ResourceId id(core::text_at(*resource, "/id"));
    if (id.subscription() == ResourceId(hub_group).subscription()) state[id.text()] = *resource;
  }
  drop_etags(state);
  return state;
}

}  // namespace azkctl::simulation
