#include "incluster/object_diff.h"

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/secrets/shown.h"
#include "config/choices.h"

namespace azkctl::incluster {
namespace {

// `values` is how custom resources that install charts have them.
constexpr auto free_text_keys =
    config::words("/args/", "/binaryData/", "/command/", "/data/", "/httpHeaders/", "/stringData/", "/values/",
                  "/kubectl.kubernetes.io~1last-applied-configuration/");

// It compares the real documents, and takes what it reports from the masked ones.
struct Differ {
  Json shown_from;
  Json shown_to;
  std::vector<engine::FieldChange> changes;

  void collect(const std::string& path, const std::string& pointer, const Json& from, const Json& to) {
    if (from == to) return;
    if ((from.is_object() || from.is_null()) && (to.is_object() || to.is_null()) && !(from.empty() && to.empty())) {
      std::set<std::string> keys;
      for (const Json* side : {&from, &to}) {
        for (const auto& [key, value] : side->items()) keys.insert(key);
      }
      for (const std::string& key : keys) {
        const std::string inner = core::child_pointer("", key);
        collect(path.empty() ? key : fmt::format("{}.{}", path, key), pointer + inner, core::at(from, inner),
                core::at(to, inner));
      }
    } else if (from.is_array() && to.is_array() && from.size() == to.size()) {
      for (std::size_t i = 0; i < from.size(); ++i)
        collect(fmt::format("{}[{}]", path, i), fmt::format("{}/{}", pointer, i), from[i], to[i]);
    } else {
      changes.push_back({path, core::at(shown_from, pointer), core::at(shown_to, pointer), pointer});
    }
  }
};

bool holds_free_text(const std::string& pointer) {
  if (pointer.contains("/matchExpressions/")) return false;
  const bool is_a_variables =
      pointer.contains("/env/") && !pointer.ends_with("/name") && !pointer.contains("/valueFrom/");
  return is_a_variables ||
         std::ranges::any_of(free_text_keys, [&](std::string_view key) { return (pointer + "/").contains(key); });
}

}  // namespace

std::vector<engine::FieldChange> object_changes(Json live, Json applied) {
  for (const char* pointer :
       {"/metadata/managedFields", "/metadata/resourceVersion", "/metadata/generation", "/status"}) {
    core::erase(live, pointer);
    core::erase(applied, pointer);
  }
  if (live == applied) return {};
  Differ differ{secrets::without_secrets(live, "", hidden_in(live)),
                secrets::without_secrets(applied, "", hidden_in(applied))};
  differ.collect("", "", live, applied);
  return std::move(differ.changes);
}

// Any text among a chart's values may be a secret, also one that is written out.
std::vector<engine::FieldChange> value_changes(const Json& live, const Json& wanted, const secrets::Places& places) {
  Differ differ{secrets::without_free_text(live, "", places), secrets::without_free_text(wanted, "", places)};
  differ.collect("values", "", live.is_null() ? Json::object() : live, wanted);
  return std::move(differ.changes);
}

secrets::Places hidden_in(const Json& object) {
  const bool is_secret = core::text_at(object, "/kind") == "Secret";
  secrets::Places places = secrets::detected_in(object);
  secrets::for_each_leaf(object, "", [&](const std::string& pointer, const Json& leaf) {
    // kubectl keeps a copy of the data in an annotation.
    const bool is_content = pointer.starts_with("/data/") || pointer.starts_with("/stringData/") ||
                            pointer.starts_with("/metadata/annotations/");
    if ((is_secret && is_content) ||
        (leaf.is_string() && holds_free_text(pointer) && !secrets::is_plain_text(leaf.get<std::string>())))
      places.insert(pointer);
  });
  return places;
}

}  // namespace azkctl::incluster
