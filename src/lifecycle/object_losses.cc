#include "lifecycle/object_losses.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace azkctl::lifecycle {

std::string in_words(const Json& object) {
  const std::string space = core::text_at(object, "/metadata/namespace");
  return fmt::format("{} {}{}{}", core::text_at(object, "/kind"), core::text_at(object, "/metadata/name"),
                     space.empty() ? "" : " in ", space);
}

Result<engine::Effects> object_losses(const kube::Client& client, const Json& object, const kube::ClaimsByOwner& claims,
                                      const ObjectChoice& is_ours) {
  engine::Effects effects;
  const auto add_storage = [&](const Json& going) {
    if (kube::is_storage(going)) effects.push_back({engine::Harm::Data, in_words(going)});
    const auto [first, last] = claims.equal_range(core::text_at(going, "/metadata/uid"));
    for (auto owned = first; owned != last; ++owned)
      effects.push_back({engine::Harm::Data, in_words(*owned->second.claim)});
  };
  add_storage(object);
  for (const Json& inner : TRY(kube::contents_of(client, object))) {
    add_storage(inner);
    if (!is_ours(inner)) effects.push_back({engine::Harm::Foreign, in_words(inner)});
  }
  drop_repeats(effects);
  return effects;
}

void drop_repeats(engine::Effects& effects) {
  std::set<std::string> seen;
  std::erase_if(effects, [&](const engine::Effect& effect) { return !seen.insert(effect.what).second; });
}

}  // namespace azkctl::lifecycle
