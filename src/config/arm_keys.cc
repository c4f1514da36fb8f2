#include "config/arm_keys.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "config/changes.h"
#include "config/keys/format.h"

namespace azkctl::config {
namespace {

void gather_arm_keys(const Shape& shape, const ArmKey& outer, std::vector<ArmKey>& keys) {
  for (const Key& field : shape.fields) {
    const About& about = field.about;
    ArmKey key{.key = &field,
               .place = core::child_pointer(outer.place, field.key),
               .change = outer.change,
               .section = outer.pointer.empty() ? outer.section : outer.place};
    const auto own = std::ranges::find_if(about.change, [](const Change& each) { return each.planes.aks; });
    if (own != about.change.end()) {
      key.change = *own;
    } else {
      key.change.turn_off_remedy = {};
    }
    if (!about.arm.path.empty()) {
      key.pointer = arm_pointer(about.arm.path);
      key.omitted = about.arm.omitted.value_or(key.change.way >= Way::Replace ? Omitted::Kept : Omitted::Undone);
      keys.push_back(key);
    }
    gather_arm_keys(*field.shape, key, keys);
  }
}

std::vector<ArmKey> arm_keys_of(const Shape& shape, const Change& around) {
  std::vector<ArmKey> keys;
  gather_arm_keys(shape, {.change = around}, keys);
  return keys;
}

// A word in brackets is a list.
Json word_as_json(std::string_view word) { return word.starts_with('[') ? *core::parse_json(word) : Json(word); }

// The file's value for a text that reads as this shape.
Json typed_as(const Shape& shape, const std::string& text) {
  using enum Shape::Kind;
  const auto is_it = [&](const std::string& choice) { return core::equals_ignoring_case(choice, text); };
  if (shape.kind == Choice) return *std::ranges::find_if(shape.choices, is_it);
  if (shape.kind == Boolean) return *yaml::parse_boolean(text);
  if (shape.kind == Integer) return *core::parse_integer(text);
  return shape.kind == Number ? Json(*core::parse_number(text)) : Json(text);
}

Result<Json> read_as(const Shape& shape, const Json& value, bool (*is_unknown)(const Json&)) {
  using enum Shape::Kind;
  if (is_unknown(value)) return value;
  const auto wanted = shape.kind == List ? Json::value_t::array : Json::value_t::object;
  if (shape.judge ? value.is_structured() || value.is_null() : value.type() != wanted)
    return fail(fmt::format("it must be {}", shape.noun));
  if (shape.judge) {
    TRY(shape.judge(core::unquoted(value)));
    return typed_as(shape, core::unquoted(value));
  }
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    const Shape* inner = shape_within(&shape, key);
    if (inner == nullptr) return fail(fmt::format("it has no key '{}'", key));
    // In a patch, null removes an entry.
    Json read = item.is_null() && shape.kind == Map ? item : TRY(read_as(*inner, item, is_unknown));
    (shape.kind == List ? result.emplace_back() : result[key]) = std::move(read);
  }
  return result;
}

Result<Json> value_from_arm(const ArmKey& key, const Json& value, bool (*is_unknown)(const Json&)) {
  const Shape& shape = *key.key->shape;
  const std::vector<std::string_view>& words = key.key->about.arm.words;
  if (is_unknown(value) || (words.empty() && key.is_switch() && value.is_boolean())) return value;
  if (words.empty() && !key.is_switch()) return read_as(shape, value, is_unknown);
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (const std::string_view word : core::split(words[i], '|')) {
      if (!word.empty() && core::equals_ignoring_case(word, core::unquoted(value)))
        return shape.choices.empty() ? Json(i == 1) : Json(shape.choices.at(i));
    }
  }
  return fail("the key has no such value");
}

Json all_as_text(Json value) {
  if (!value.is_array()) return core::unquoted(value);
  for (Json& item : value) item = core::unquoted(item);
  return value;
}

// In API versions without `enabled`, a proxy is on whenever httpProxyConfig is there.
void add_implied_switches(Json& body) {
  const Json& proxy = core::at(body, "/properties/httpProxyConfig");
  if (proxy.is_object() && !proxy.empty() && !proxy.contains("enabled"))
    core::put(body, "/properties/httpProxyConfig/enabled", true);
}

// The profile that holds the pointer, as securityProfile. Empty for a field directly in `properties`.
std::string_view profile_of(std::string_view pointer) {
  const std::vector<std::string_view> parts = core::split(pointer, '/');
  return parts.size() > 3 ? parts[2] : "";
}

}  // namespace

std::string arm_pointer(std::string_view path) {
  return (path.starts_with('/') ? "" : "/properties/") + std::string(path);
}

std::string ArmKey::path_from(std::string_view base) const {
  std::string path = std::string(base) + place;
  std::ranges::replace(path, '/', '.');
  return path;
}

Json ArmKey::to_arm(const Json& value) const {
  const ArmPlace& arm = key->about.arm;
  if (value.is_null()) return value;
  if (arm.words.empty()) return is_switch() ? Json(value != false) : arm.as_text ? all_as_text(value) : value;
  const std::vector<std::string>& choices = key->shape->choices;
  const auto index = choices.empty() ? (value != false ? 1 : 0)
                                     : std::ranges::find(choices, value.get<std::string>()) - choices.begin();
  return word_as_json(core::split(arm.words.at(index), '|')[0]);
}

Result<Json> ArmKey::from_arm(const Json& value) const {
  return value_from_arm(*this, value, [](const Json&) { return false; });
}

Json ArmKey::usual_in_arm() const {
  if (is_switch()) return to_arm(false);
  if (key->shape->kind == Shape::Kind::List) return Json::array();
  return key->about.usual.empty() ? Json() : to_arm(typed_as(*key->shape, key->about.usual));
}

std::span<const ArmKey> arm_keys(ArmBody body) {
  static const std::vector<ArmKey> of_cluster = arm_keys_of(*shape_within(&cluster_shape(), "spec"), {});
  static const std::vector<ArmKey> of_pool = arm_keys_of(*pool_codec().shape, *change_of("spec.nodePools", Plane::Aks));
  return body == ArmBody::Cluster ? of_cluster : of_pool;
}

const ArmKey* key_at(ArmBody body, std::string_view pointer) {
  const std::span<const ArmKey> keys = arm_keys(body);
  const auto found =
      std::ranges::find_if(keys, [&](const ArmKey& each) { return core::equals_ignoring_case(each.pointer, pointer); });
  return found != keys.end() ? &*found : nullptr;
}

Json as_written(const Cluster& cluster) { return yaml::to_json(*cluster_codec().write(cluster).find("spec")); }
Json as_written(const NodePool& pool) { return yaml::to_json(pool_codec().write(pool)); }

std::vector<Setting> settings_in(Json body, ArmBody kind, const Json& present, bool (*is_unknown)(const Json&)) {
  add_implied_switches(body);
  const auto read = [&](const ArmKey& key) { return value_from_arm(key, core::at(body, key.pointer), is_unknown); };
  std::vector<Setting> settings;
  std::map<std::string, const ArmKey*> off;  // By their places.
  for (const ArmKey& key : arm_keys(kind)) {
    const bool is_there = !core::at(present, key.place).is_null();
    Result<Json> value = read(key);
    if (off.contains(key.section)) {
      const bool is_its_part = profile_of(key.pointer) == profile_of(off.at(key.section)->pointer);
      if (is_its_part && !core::at(body, key.pointer).is_null()) settings.push_back({&key});
      continue;
    }
    if (!key.is_switch()) {
      if (value && (key.section.empty() || !core::at(present, key.section).is_null() ||
                    std::ranges::any_of(settings, [&](const Setting& each) { return each.key->place == key.section; })))
        settings.push_back({&key, *std::move(value)});
      continue;
    }
    const auto is_lacking = [&](const ArmKey& part) {
      return part.section == key.place && part.key->about.required && !read(part);
    };
    if (value == true && !is_there && std::ranges::any_of(arm_keys(kind), is_lacking)) continue;
    if (value ? *value != true : !is_there && core::at(body, key.pointer).is_null()) off[key.place] = &key;
    if (value) settings.push_back({&key, *std::move(value)});
  }
  return settings;
}

}  // namespace azkctl::config
