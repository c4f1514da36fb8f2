#include "lifecycle/release_losses.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "kube/manifest.h"
#include "lifecycle/object_losses.h"

namespace azkctl::lifecycle {
namespace {

// With the owners of claims, these are all that can take data along.
constexpr auto weighty_kinds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PersistentVolumeClaim", "/api/v1/persistentvolumeclaims"},
    {"PersistentVolume", "/api/v1/persistentvolumes"},
    {"VolumeSnapshot", "/apis/snapshot.storage.k8s.io/v1/volumesnapshots"},
    {"Namespace", "/api/v1/namespaces"},
    {"CustomResourceDefinition", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"},
});

std::string annotation_of(const Json& object, std::string_view key) {
  return core::text_at(object, core::child_pointer("/metadata/annotations", key));
}

// Helm marks all that it applies so, but for hooks and the definitions of crds/, which it never deletes.
bool is_of_release(const helm::Release& release, const Json& object) {
  return annotation_of(object, "meta.helm.sh/release-name") == release.name &&
         annotation_of(object, "meta.helm.sh/release-namespace") == release.space;
}

bool asks_to_be_kept(const Json& object) { return annotation_of(object, "helm.sh/resource-policy") == "keep"; }

struct Stake {
  Json object;
  engine::Effects losses;
};

// The release's objects whose deletion would lose something.
Result<std::vector<Stake>> stakes_of(const kube::Client& client, const helm::Release& release,
                                     const ObjectChoice& is_pruned) {
  const kube::ClaimsByOwner claims = TRY(kube::claims_by_owner(client));
  std::map<std::string, Json> objects;
  for (const auto& [uid, owned] : claims) objects[uid] = *owned.owner;
  for (const auto& [kind, path] : weighty_kinds) {
    const Result<Json> listed =
        client.list(fmt::format("{}?labelSelector=app.kubernetes.io%2Fmanaged-by%3DHelm", path));
    if (!listed && listed.error().code != "NotFound") return std::unexpected(listed.error());
    for (const Json& object : listed.value_or(Json()))
      (objects[core::text_at(object, "/metadata/uid")] = object)["kind"] = kind;
  }
  const auto is_its = [&](const Json& inner) {
    if (is_pruned && is_pruned(inner)) return true;
    return is_of_release(release, inner) || (core::text_at(inner, "/metadata/labels/owner") == "helm" &&
                                             core::text_at(inner, "/metadata/labels/name") == release.name);
  };
  std::vector<Stake> stakes;
  for (const auto& [uid, object] : objects) {
    if (!is_of_release(release, object)) continue;
    engine::Effects losses = TRY(object_losses(client, object, claims, is_its));
    if (losses.empty()) continue;
    if (core::text_at(object, "/kind") == "CustomResourceDefinition")
      losses.insert(losses.begin(), engine::Effect{engine::Harm::Data, in_words(object)});
    stakes.push_back({object, std::move(losses)});
  }
  std::ranges::sort(stakes, {}, [](const Stake& stake) { return in_words(stake.object); });
  return stakes;
}

// Of a text that cannot be read, none.
std::vector<kube::Manifest> chart_objects(const std::string& text) {
  return kube::parse_manifests(text, "chart").value_or(std::vector<kube::Manifest>());
}

bool renders(const helm::Release& release, const Json& object, const kube::Manifest& manifest) {
  const kube::ObjectName live = kube::name_of(object);
  const std::string& space = manifest.name.space.empty() ? release.space : manifest.name.space;
  return manifest.name.kind == live.kind && manifest.name.name == live.name &&
         (live.space.empty() || live.space == space);
}

engine::Effects losses_in(const std::vector<Stake>& stakes, const std::string& way_out) {
  engine::Effects effects;
  for (const Stake& stake : stakes) effects.append_range(stake.losses);
  for (engine::Effect& effect : effects) effect.way_out = way_out;
  drop_repeats(effects);
  return effects;
}

}  // namespace

// An uninstall heeds `keep` only where the chart has it, and an upgrade where the live object has it.
Result<engine::Effects> uninstall_losses(const kube::Client& client, const helm::Helm& helm,
                                         const helm::Release& release, const ObjectChoice& is_pruned) {
  std::vector<Stake> stakes = TRY(stakes_of(client, release, is_pruned));
  if (stakes.empty()) return engine::Effects();
  for (const kube::Manifest& manifest : chart_objects(TRY(helm.installed_objects(release)))) {
    if (asks_to_be_kept(*manifest.object))
      std::erase_if(stakes, [&](const Stake& stake) { return renders(release, stake.object, manifest); });
  }
  return losses_in(stakes, "keep the add-on enabled");
}

Result<engine::Effects> upgrade_losses(const kube::Client& client, const helm::Helm& helm, const helm::Release& release,
                                       const std::optional<std::string>& version, const ObjectChoice& is_pruned) {
  std::vector<Stake> stakes = TRY(stakes_of(client, release, is_pruned));
  std::erase_if(stakes, [](const Stake& stake) { return asks_to_be_kept(stake.object); });
  if (stakes.empty()) return engine::Effects();
  for (const kube::Manifest& manifest : chart_objects(TRY(helm.upgraded_objects(release, version))))
    std::erase_if(stakes, [&](const Stake& stake) { return renders(release, stake.object, manifest); });
  return losses_in(stakes, "bring back the values or the version with which the chart has them");
}

}  // namespace azkctl::lifecycle
