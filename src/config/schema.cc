#include "config/schema.h"

#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "catalog/arm_types.h"

namespace azkctl::config {
namespace {

// Editors complete from `enum`; the pattern lets any letter case pass.
Json any_of_words(Json exact, const std::vector<std::string>& words) {
  std::string pattern;
  for (const std::string& word : words) {
    if (!pattern.empty()) pattern += '|';
    for (const unsigned char c : word) {
      pattern += std::isalpha(c) != 0 ? fmt::format("[{:c}{:c}]", std::toupper(c), std::tolower(c))
                                      : std::string(1, static_cast<char>(c));
    }
  }
  return {{"anyOf", {std::move(exact), {{"type", "string"}, {"pattern", "^(" + pattern + ")$"}}}}};
}

// Completions only, with no constraints: a value may be a variable, and `check`'s findings there can be waived.
Json completions_of(int number) {
  const catalog::ArmType type = catalog::arm_type(number);
  Json schema = Json::object();
  if (type.kind == catalog::ArmType::Kind::Words)
    schema["anyOf"] = Json::array({{{"enum", type.words}}, Json::object()});
  if (type.kind == catalog::ArmType::Kind::Switch) schema["examples"] = {true, false};
  if (type.element)
    schema[type.kind == catalog::ArmType::Kind::List ? "items" : "additionalProperties"] =
        completions_of(*type.element);
  for (const catalog::ArmType::Property& property : type.properties) {
    // A pool has a patch of its own.
    if (property.type && property.name != "agentPoolProfiles")
      schema["properties"][property.name] = completions_of(*property.type);
  }
  return schema;
}

Json schema_of(const Shape& shape);

Json field_schema(const Key& field) {
  Json schema = schema_of(*field.shape);
  // A key without a value counts as omitted.
  if (!field.about.required && field.shape->kind != Shape::Kind::Object) {
    if (schema.contains("anyOf")) {
      schema["anyOf"].push_back({{"type", "null"}});
    } else {
      schema["type"].push_back("null");
    }
  }
  schema["description"] = describe(field.about);
  return schema;
}

Json object_schema(const Shape& shape) {
  Json schema{{"type", Json::array({"object", "null"})}, {"additionalProperties", false}};
  for (const Key& field : shape.fields) {
    schema["properties"][field.key] = field_schema(field);
    if (!field.about.required) continue;
    schema["required"].push_back(field.key);
    schema["type"] = "object";
  }
  return schema;
}

Json schema_of(const Shape& shape) {
  using enum Shape::Kind;
  switch (shape.kind) {
    case Text: return {{"type", {"string", "number", "boolean"}}};
    case Integer:
      return {{"type", Json::array({"integer", "string"})},
              {"pattern", "^[+-]?[0-9]+$"},
              {"minimum", *shape.least},
              {"maximum", *shape.most}};
    case Number: return {{"type", Json::array({"number", "string"})}, {"pattern", "^[+-]?[0-9.]+([eE][+-]?[0-9]+)?$"}};
    case Boolean: return any_of_words({{"type", "boolean"}}, {"true", "false", "yes", "no", "on", "off"});
    case Choice: return any_of_words({{"enum", shape.choices}}, shape.choices);
    case List: return {{"type", Json::array({"array"})}, {"items", schema_of(*shape.element)}};
    case Map: return {{"type", Json::array({"object"})}, {"additionalProperties", schema_of(*shape.element)}};
    case Object: return object_schema(shape);
    case Free: break;
  }
  const std::optional<catalog::ResourceType> patched = catalog::resource_type(shape.resource_type);
  Json schema = patched ? completions_of(patched->body) : Json::object();
  schema["type"] = Json::array({"object"});
  return schema;
}

}  // namespace

std::string describe(const About& about) {
  std::string text(about.meaning);
  if (!about.planes.aks) text += " Not on AKS.";
  if (!about.planes.kubeadm) text += " Only on AKS.";
  if (about.planes.kubeadm && !about.planes.hosted) text += " Not with a hosted control plane.";
  const std::string_view fallback = about.fallback.empty() ? about.usual : about.fallback;
  if (!fallback.empty()) text += fmt::format(" Default: {}.", fallback);
  return std::string(core::trim(text));
}

Json json_schema() {
  Json schema = schema_of(cluster_shape());
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "azkctl cluster";
  schema["description"] =
      "One Kubernetes cluster on Azure. `azkctl check` checks the rules that a schema cannot express.";
  return schema;
}

}  // namespace azkctl::config
