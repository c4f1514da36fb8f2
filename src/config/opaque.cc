#include "config/opaque.h"

#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "config/choices.h"
#include "config/shape.h"
#include "config/source.h"

namespace azkctl::config {
namespace {

constexpr std::string_view azure_switches =
#include "config/azure_switches.txt.inc"
    ;

constexpr auto switch_openings =
    words("allow", "auto", "block", "disable", "disabled", "do", "enable", "enabled", "enforce", "force", "has",
          "ignore", "include", "is", "require", "skip", "supports", "use");
constexpr auto switch_endings = words("allowed", "disabled", "enabled", "only", "required", "supported");

// Azure's maps from text to text.
constexpr auto text_maps = words("autoScalerProfile", "config", "configurationProtectedSettings",
                                 "configurationSettings", "labels", "metadata", "nodeLabels", "tags");

bool is_a_switch(const std::string& key) {
  const std::vector<std::string> parts = core::words_of(key);
  return (!parts.empty() && (std::ranges::contains(switch_openings, parts.front()) ||
                             std::ranges::contains(switch_endings, parts.back()))) ||
         azure_switches.contains("\n" + key + "\n");
}

void mark_text(yaml::Node& node, const std::string& key, bool is_in_text_map) {
  for (yaml::Node& item : node.items) mark_text(item, key, false);
  for (yaml::Entry& entry : node.entries) mark_text(entry.value, entry.key, std::ranges::contains(text_maps, key));
  if (node.kind != yaml::Kind::Scalar || yaml::is_text(node)) return;
  const std::string word = core::lower(node.text);
  if (yaml::to_json(node).is_boolean()) {
    node.quoted = word != "true" && word != "false" && (is_in_text_map || !is_a_switch(key));
  } else {
    const bool has_leading_zero = word.size() > 1 && word[0] == '0' && word[1] != '.';
    node.quoted = has_leading_zero || (word.contains('.') && core::lower(key).ends_with("version"));
  }
}

void visit_opaque(yaml::Node& node, const Shape* shape, const std::string& path,
                  const std::function<void(yaml::Node&, const std::string&)>& visit) {
  if (shape == nullptr || node.kind == yaml::Kind::Scalar) return;
  if (is_free_form(shape)) return visit(node, path);
  for (std::size_t i = 0; i < node.items.size(); ++i)
    visit_opaque(node.items[i], shape_within(shape), item_path(path, i), visit);
  for (yaml::Entry& entry : node.entries) {
    if (entry.value.kind != yaml::Kind::Scalar)
      visit_opaque(entry.value, shape_within(shape, entry.key), key_path(path, entry.key), visit);
  }
}

void gather_filled(const yaml::Node& node, const std::string& pointer, secrets::Places& places) {
  if (node.filling != yaml::Filling::None) places.insert(pointer);
  for (std::size_t i = 0; i < node.items.size(); ++i)
    gather_filled(node.items[i], core::child_pointer(pointer, std::to_string(i)), places);
  for (const yaml::Entry& entry : node.entries)
    gather_filled(entry.value, core::child_pointer(pointer, entry.key), places);
}

}  // namespace

void for_each_opaque(yaml::Node& document, const std::function<void(yaml::Node&, const std::string&)>& visit) {
  visit_opaque(document, &cluster_shape(), "", visit);
}

secrets::Places secrets_within(const yaml::Node& opaque) {
  secrets::Places places = secrets::detected_in(yaml::to_json(opaque));
  gather_filled(opaque, "", places);
  return places;
}

void type_as_azure_does(yaml::Node& document) {
  for_each_opaque(document, [](yaml::Node& opaque, const std::string& path) {
    if (!path.ends_with(".values")) mark_text(opaque, "", false);
  });
}

}  // namespace azkctl::config
