// The saved output of `az aks show`, as Azure's own bodies.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "catalog/arm_types.h"
#include "config/choices.h"
#include "convert/import/import.h"

namespace azkctl::convert {
namespace {

// az spells names as its Python library does: osDiskSizeGb for osDiskSizeGB, and scanInterval for scan-interval.
std::string folded(std::string_view name) {
  std::string letters = core::lower(name == "typePropertiesType" ? "type" : name);
  std::erase(letters, '-');
  return letters;
}

const catalog::ArmType::Property* property_named(const catalog::ArmType& type, std::string_view name) {
  const auto found = std::ranges::find(type.properties, folded(name),
                                       [](const catalog::ArmType::Property& each) { return folded(each.name); });
  return found != type.properties.end() ? &*found : nullptr;
}

// az also writes null for all that is absent.
Json with_azures_names(const Json& value, std::optional<int> number) {
  if (!value.is_structured()) return value;
  const catalog::ArmType type = number ? catalog::arm_type(*number) : catalog::ArmType();
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    if (item.is_null()) continue;
    const catalog::ArmType::Property* known = value.is_object() ? property_named(type, key) : nullptr;
    // It adds one beside each id.
    if (known == nullptr && key == "resourceGroup" && value.contains("id")) continue;
    (value.is_array() ? result.emplace_back() : result[known != nullptr ? std::string(known->name) : key]) =
        with_azures_names(item, known != nullptr ? known->type : type.element);
  }
  return result;
}

// az has a cluster's properties beside its name.
Json as_azure_has_it(Json shown) {
  const int body = catalog::resource_type(types::managed_cluster)->body;
  if (shown.contains("properties")) return with_azures_names(shown, body);
  const catalog::ArmType type = catalog::arm_type(body);
  Json nested = Json::object();
  for (const auto& [key, item] : shown.items()) {
    const bool is_of_any_resource =
        std::ranges::contains(config::words("id", "name", "type", "systemData", "resourceGroup"), key);
    (is_of_any_resource || property_named(type, key) != nullptr ? nested[key] : nested["properties"][key]) = item;
  }
  return with_azures_names(nested, body);
}

}  // namespace

void add_with_pools(engine::State& state, const ResourceId& cluster, const Json& body) {
  state[cluster] = body;
  for (const Json& profile : core::list_at(body, "/properties/agentPoolProfiles")) {
    const std::string name = core::text_at(profile, "/name");
    if (name.empty()) continue;
    Json properties = profile;
    properties.erase("name");
    state[cluster.child("agentPools", name)] = Json{{"name", name}, {"properties", std::move(properties)}};
  }
}

Result<engine::State> read_saved_aks(std::string_view text, const std::string& file) {
  constexpr auto help = "save the output of `az aks show -g GROUP -n NAME -o json`";
  if (core::trim(text).empty()) return fail(file + " is empty", help);
  const Result<Json> shown = core::parse_json(text);
  if (!shown) return fail(fmt::format("{}: {}", file, shown.error().message), help);
  engine::State state;
  for (const Json& each : shown->is_array() ? *shown : Json::array({*shown})) {
    const ResourceId id(core::text_at(each, "/id"));
    if (!id.is_a(types::managed_cluster)) return fail(file + " holds something other than an AKS cluster", help);
    add_with_pools(state, id, as_azure_has_it(each));
  }
  if (state.empty()) return fail(file + " lists no cluster", help);
  return state;
}

}  // namespace azkctl::convert
