#include "config/hints.h"

#include <deque>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "catalog/arm_types.h"
#include "config/arm_keys.h"

namespace azkctl::config {
namespace {

// The places in the format that have this key, for a line that is indented to the wrong depth.
void find_places(const Shape& shape, const std::string& path, std::string_view key, std::vector<std::string>& places) {
  if (shape.element) find_places(*shape.element, path + "[]", key, places);
  for (const Key& field : shape.fields) {
    if (field.key == key) places.push_back(path.empty() ? "the top level" : path);
    if (field.shape->element || !field.shape->fields.empty())
      find_places(*field.shape, key_path(path, field.key), key, places);
  }
}

// The pointer of the outermost writable property of this name; empty if there is none.
std::string property_named(ArmBody body, std::string_view name) {
  const auto type = catalog::resource_type(body == ArmBody::Pool ? types::agent_pool : types::managed_cluster);
  std::deque<std::pair<std::string, int>> waiting{{"", type->body}};
  for (; !waiting.empty(); waiting.pop_front()) {
    const auto& [pointer, number] = waiting.front();
    for (const catalog::ArmType::Property& property : catalog::arm_type(number).properties) {
      if (!property.type) continue;
      std::string inner = core::child_pointer(pointer, property.name);
      if (core::equals_ignoring_case(property.name, name)) return inner;
      waiting.emplace_back(std::move(inner), *property.type);
    }
  }
  return {};
}

const ArmKey* key_of_argument(ArmBody body, std::string_view name) {
  for (const ArmKey& key : arm_keys(body)) {
    for (const std::string_view argument : core::split(key.key->about.arm.azurerm, ' ')) {
      if (!argument.empty() && argument.substr(argument.rfind('.') + 1) == name) return &key;
    }
  }
  return nullptr;
}

// "/properties/a/b" as "{properties: {a: {b: ...}}}".
std::string as_patch(std::string_view pointer) {
  if (pointer.empty()) return "...";
  const std::size_t end = std::min(pointer.find('/', 1), pointer.size());
  return fmt::format("{{{}: {}}}", pointer.substr(1, end - 1), as_patch(pointer.substr(end)));
}

}  // namespace

std::string hint_for_key(std::string_view key, std::string_view parent, bool on_aks) {
  std::vector<std::string> places;
  find_places(cluster_shape(), "", key, places);
  const bool is_of_pool = parent.starts_with("spec.nodePools[");
  const bool is_of_cluster = parent == "spec" || parent.starts_with("spec.controlPlane") || parent == "spec.network" ||
                             parent == "spec.network.outbound";
  const ArmBody body = is_of_pool ? ArmBody::Pool : ArmBody::Cluster;
  const bool may_be_azures = on_aks && (is_of_pool || is_of_cluster);
  const std::string pointer = may_be_azures ? property_named(body, key) : "";
  const ArmKey* ours = !pointer.empty() ? key_at(body, pointer) : may_be_azures ? key_of_argument(body, key) : nullptr;
  if (ours != nullptr && places.empty())
    return fmt::format("write it as {}", ours->path_from(is_of_pool ? "spec.nodePools[]" : "spec"));

  // Many of Azure's inner properties have such names as `enabled` and `mode`.
  const bool is_azures =
      ours == nullptr && !pointer.empty() && (places.empty() || std::ranges::count(pointer, '/') <= 2);
  const std::string in_arm =
      fmt::format("{}arm: {}", is_of_pool ? "the pool's " : "controlPlane.aks.", as_patch(pointer));
  if (places.empty())
    return is_azures ? fmt::format("this is the name of a field in Azure's API; write it in {}", in_arm) : "";
  return is_azures ? fmt::format("this key belongs under {}, or, as a field of Azure's API, in {}",
                                 fmt::join(places, " or "), in_arm)
                   : fmt::format("this key belongs under {}; check its indentation", fmt::join(places, " or "));
}

}  // namespace azkctl::config
