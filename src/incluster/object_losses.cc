#include "incluster/object_losses.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/http/url.h"

namespace azkctl::incluster {
namespace {

bool has_ordinal(const Json& set, std::int64_t ordinal) {
  const std::int64_t first = core::integer_at(set, "/spec/ordinals/start");
  return ordinal >= first && ordinal - first < core::integer_at(set, "/spec/replicas", 1);
}

// A finalizer on a custom object means that its operator deletes something along with it, perhaps outside the cluster.
bool is_finalized_by_an_operator(const Json& object) {
  const std::string version = core::text_at(object, "/apiVersion");
  const bool is_custom = version.contains('.') && !version.contains(".k8s.io/");
  return is_custom && std::ranges::any_of(core::list_at(object, "/metadata/finalizers"), [](const Json& finalizer) {
           return finalizer != "foregroundDeletion" && finalizer != "orphan";
         });
}

}  // namespace

std::string in_words(const Json& object) {
  const std::string namespace_name = core::text_at(object, "/metadata/namespace");
  return fmt::format("{} {}{}{}", core::text_at(object, "/kind"), core::text_at(object, "/metadata/name"),
                     namespace_name.empty() ? "" : " in ", namespace_name);
}

Result<engine::Effects> object_losses(const kube::Client& client, const Json& object, const kube::ClaimsByOwner& claims,
                                      const ObjectChoice& is_ours) {
  engine::Effects effects;
  const auto add_storage = [&](const Json& going) {
    if (kube::is_storage(going)) effects.push_back({engine::Harm::Data, in_words(going)});
    if (is_finalized_by_an_operator(going))
      effects.push_back({engine::Harm::Data, in_words(going) + " and whatever its operator deletes with it"});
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

Result<engine::Effects> scale_down_losses(const kube::Client& client, const Json& live, const Json& wanted) {
  engine::Effects effects;
  if (core::text_at(wanted, "/spec/persistentVolumeClaimRetentionPolicy/whenScaled") != "Delete") return effects;
  Json claims = TRY(client.list(fmt::format("/api/v1/namespaces/{}/persistentvolumeclaims",
                                            http::escape(core::text_at(live, "/metadata/namespace")))));
  for (Json& claim : claims) {
    claim["kind"] = "PersistentVolumeClaim";
    const std::string name = core::text_at(claim, "/metadata/name");
    for (const Json& pattern : core::list_at(live, "/spec/volumeClaimTemplates")) {
      const std::string stem =
          fmt::format("{}-{}-", core::text_at(pattern, "/metadata/name"), core::text_at(live, "/metadata/name"));
      const auto ordinal = name.starts_with(stem) ? core::parse_integer(name.substr(stem.size())) : std::nullopt;
      if (ordinal && has_ordinal(live, *ordinal) && !has_ordinal(wanted, *ordinal))
        effects.push_back({.harm = engine::Harm::Data,
                           .what = in_words(claim),
                           .remedy = "keep the StatefulSet's replicas, or set `whenScaled: Retain`"});
    }
  }
  return effects;
}

void drop_repeats(engine::Effects& effects) {
  std::set<std::string> seen;
  std::erase_if(effects, [&](const engine::Effect& effect) { return !seen.insert(effect.what).second; });
}

}  // namespace azkctl::incluster
