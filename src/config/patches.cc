#include "config/patches.h"

#include <ranges>

#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "config/arm_keys.h"
#include "config/defaults.h"

namespace azkctl::config {
namespace {

// A key's value may be shown, so a secret never becomes one. A boolean cannot be hidden anyway.
Json without_secrets(Json patch, const std::set<std::string>& secrets) {
  for (const std::string& place : secrets) {
    if (!core::at(patch, place).is_boolean()) core::put(patch, place, Json::array({nullptr}));
  }
  return patch;
}

// Two fields say which plugin it is, and the patch may set either.
void resolve_plugin(std::vector<Setting>& settings, const Json& patch, Plugin written) {
  const ArmKey* key = key_at(ArmBody::Cluster, "/properties/networkProfile/networkPlugin");
  const Json& profile = core::at(patch, "/properties/networkProfile");
  auto setting = std::ranges::find(settings, key, &Setting::key);
  const bool has_mode = profile.contains("networkPluginMode");
  const bool is_azure_cni =
      setting != settings.end() ? *setting->value == "AzureOverlay" : has_mode && written <= Plugin::Azure;
  if (!is_azure_cni) return;
  const bool is_overlay =
      has_mode ? !core::text_at(profile, "/networkPluginMode").empty() : written == Plugin::AzureOverlay;
  if (setting == settings.end()) setting = settings.insert(setting, {key});
  setting->value = Json(format_as(is_overlay ? Plugin::AzureOverlay : Plugin::Azure));
}

std::vector<Setting> settings_of_patch(const Json& patch, ArmBody kind, const Json& present,
                                       const std::set<std::string>& secrets) {
  std::vector<Setting> settings =
      settings_in(without_secrets(patch, secrets), kind, present, [](const Json&) { return false; });
  std::erase_if(settings, [](const Setting& each) { return each.value->is_null(); });
  return settings;
}

// The file's keys that lead to this one, from `spec` or from the pool.
std::vector<std::string_view> steps_to(const ArmKey& key) {
  return core::split(std::string_view(key.place).substr(1), '/');
}

yaml::Node& entry_of(yaml::Node& mapping, std::string_view key) {
  yaml::Node* found = mapping.find(key);
  return found != nullptr ? *found : mapping.set(key, {});
}

// `base` is `spec` or the pool, and has the path `base_path`.
void set_key(yaml::Node& base, const std::string& base_path, const Setting& setting, const std::string& patch_path,
             Source& source) {
  const ArmKey& key = *setting.key;
  const Json& value = *setting.value;
  const std::vector<std::string_view> steps = steps_to(key);
  yaml::Node* parent = &base;
  for (const std::string_view step : std::span(steps).first(steps.size() - 1)) parent = &entry_of(*parent, step);

  const std::string path = key.path_from(base_path);
  std::string origin = patch_path + key.pointer;
  std::ranges::replace(origin, '/', '.');
  yaml::Node& node = entry_of(*parent, steps.back());
  if (key.key->shape->kind == Shape::Kind::Map) {
    for (const auto& [name, item] : value.items()) {
      node.erase(name);
      if (!item.is_null()) node.set(name, yaml::from_json(item));
      source.patched[key_path(path, name)] = key_path(origin, name);
    }
    return;
  }
  if (key.is_switch() && value == true && source.is_written(path)) return;
  source.patched[path] = std::move(origin);
  if (!key.is_switch()) {
    node = yaml::from_json(value);
  } else if (value == true) {
    node.kind = yaml::Kind::Mapping;
  } else {
    parent->erase(steps.back());
  }
}

// Outside AKS a patch may set the VM size. The rules check that size, so their findings must point at the patch.
void note_patched_sizes(Cluster& cluster) {
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i) {
    const std::string base = item_path("spec.nodePools", i);
    for (const char* place : {".arm.sku.name", ".arm.properties.hardwareProfile.vmSize"}) {
      if (cluster.source.is_written(base + place)) cluster.source.patched[base + ".vmSize"] = base + place;
    }
  }
}

// A patch's value at an ARM pointer, in any letter case, or the null that removes it. Null if the patch has neither.
const yaml::Node* patched_at(const yaml::Node* patch, std::string_view pointer) {
  for (const std::string_view key : core::split(pointer.substr(1), '/')) {
    if (patch == nullptr || patch->kind != yaml::Kind::Mapping) break;
    const auto found = std::ranges::find_if(
        patch->entries, [&](const yaml::Entry& each) { return core::equals_ignoring_case(each.key, key); });
    patch = found != patch->entries.end() ? &found->value : nullptr;
  }
  return patch;
}

// Null if one of the keys is missing.
template <typename Node>
Node* node_at(Node* node, std::span<const std::string_view> keys) {
  for (const std::string_view key : keys) node = node != nullptr ? node->find(key) : nullptr;
  return node;
}

void override_keys(yaml::Node& keys, const yaml::Node* patch, ArmBody body) {
  for (const ArmKey& key : arm_keys(body)) {
    const yaml::Node* value = patched_at(patch, key.pointer);
    const std::vector<std::string_view> steps = steps_to(key);
    yaml::Node* parent = node_at(&keys, std::span(steps).first(steps.size() - 1));
    if (value == nullptr || parent == nullptr) continue;
    const Result<Json> said = key.from_arm(yaml::to_json(*value));
    if (value->kind == yaml::Kind::Null) {
      parent->erase(steps.back());
    } else if (value->text.contains("${")) {
      parent->set(steps.back(), *value);
    } else if (said && said->is_boolean() && !key.is_switch()) {
      parent->set(steps.back(), yaml::from_json(*said));
    }
  }
}

}  // namespace

std::optional<yaml::Node> with_patched_keys(const yaml::Node& document, Cluster& cluster) {
  if (cluster.plane != Plane::Aks) {
    note_patched_sizes(cluster);
    return std::nullopt;
  }
  std::optional<yaml::Node> effective;
  const auto spec = [&]() -> yaml::Node& {
    return *(effective ? *effective : effective.emplace(document)).find("spec");
  };
  Source& source = cluster.source;

  if (const Json& patch = *cluster.control_plane.aks.arm; !patch.empty()) {
    const std::string path(cluster_patch_path);
    std::vector<Setting> settings =
        settings_of_patch(patch, ArmBody::Cluster, as_written(cluster), source.secrets_at(path));
    resolve_plugin(settings, patch, plugin(cluster));
    for (const Setting& setting : settings) set_key(spec(), "spec", setting, path, source);
  }
  for (std::size_t i = 0; i < cluster.node_pools.size(); ++i) {
    const NodePool& pool = cluster.node_pools[i];
    if (pool.arm->empty()) continue;
    const std::string base = item_path("spec.nodePools", i);
    const std::string path = base + ".arm";
    for (const Setting& setting :
         settings_of_patch(*pool.arm, ArmBody::Pool, as_written(pool), source.secrets_at(path)))
      set_key(spec().find("nodePools")->items.at(i), base, setting, path, source);
  }
  return effective;
}

void apply_remaining_patches(yaml::Node& spec, const yaml::Node& written_spec) {
  override_keys(spec, node_at(&written_spec, words("controlPlane", "aks", "arm")), ArmBody::Cluster);
  for (const auto& [pool, own] : std::views::zip(spec.find("nodePools")->items, written_spec.find("nodePools")->items))
    override_keys(pool, own.find("arm"), ArmBody::Pool);
}

}  // namespace azkctl::config
