// One template for the cluster's group. What lies in another group is a deployment nested in it.
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/site.h"
#include "clients/arm/api.h"
#include "convert/draft.h"
#include "convert/export/export.h"

namespace azkctl::convert {
namespace {

std::string literal(std::string_view text) {
  std::string result = "'";
  for (const char c : text) result.append(c == '\'' ? 2 : 1, c);
  return result + "'";
}

// Text in brackets would be taken for an expression.
std::string as_plain_text(const std::string& text) {
  return text.starts_with('[') && text.ends_with(']') ? "[" + text : text;
}

std::string api_version_of(const ResourceId& id) {
  const std::string path = arm::path_of(id);
  return path.substr(path.rfind('=') + 1);
}

// From the outermost resource's to its own.
std::vector<std::string> names_of(const ResourceId& id) {
  std::vector<std::string> names;
  ResourceId each = id;
  for (auto depth = std::ranges::count(id.type(), '/'); depth > 0; --depth, each = each.parent())
    names.insert(names.begin(), each.name());
  return names;
}

// What it is attached to, if it is an extension resource; else its group or subscription.
ResourceId scope_of(ResourceId id) {
  for (auto depth = std::ranges::count(id.type(), '/'); depth > 0; --depth) id = id.parent();
  return id;
}

bool is_extension(const ResourceId& id) { return scope_of(id).type().contains('/'); }

Json template_of(Json resources, bool is_for_a_group) {
  return {
      {"$schema", is_for_a_group
                      ? "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
                      : "https://schema.management.azure.com/schemas/2018-05-01/subscriptionDeploymentTemplate.json#"},
      {"contentVersion", "1.0.0.0"},
      {"resources", std::move(resources)}};
}

class ArmTemplate {
 public:
  explicit ArmTemplate(const Subject& subject) : subject_(subject), site_(subject.cluster, subject.subscription) {}

  Exported write() {
    for (const engine::Resource& resource : subject_.graph) {
      if (!is_exported(resource) || resource.ownership == engine::Ownership::Borrowed ||
          resource.id.is_a(types::group) || made_.contains(resource.id))
        continue;
      add(resource);
    }
    Exported result{.notes = export_notes(subject_.cluster)};
    result.notes.push_back(
        fmt::format("The group is not included: run `az group create -n {0} -l {1}`, then `az deployment group create "
                    "-g {0} -f template.json`.",
                    site_.group.name(), subject_.cluster.location));
    Json whole = template_of(std::move(resources_), true);
    whole["parameters"] = parameters_;
    whole["metadata"] = {{"description", fmt::format("The cluster {}, exported by azkctl.", subject_.cluster.name)},
                         {"notes", result.notes}};
    result.files["template.json"] = core::dump(whole, 2) + "\n";
    return result;
  }

 private:
  // Expressions have no brackets until they become a value.
  std::string id_expression(const ResourceId& id) const {
    if (id.group() == site_.group && id != site_.group && !id.is_a(types::role_assignment) && !is_extension(id) &&
        std::ranges::count(id.text(), '/') % 2 == 0) {
      std::vector<std::string> parts{literal(id.type())};
      for (const std::string& name : names_of(id)) parts.push_back(literal(name));
      return fmt::format("resourceId({})", core::join(parts, ", "));
    }
    if (id == site_.group) return "resourceGroup().id";
    return id.subscription() == site_.subscription
               ? fmt::format("concat(subscription().id, {})",
                             literal(id.text().substr(site_.subscription.text().size())))
               : literal(id.text());
  }

  std::string reference_expression(const engine::Reference& reference) const {
    const ResourceId identity = principal_identity_of(subject_, reference);
    const ResourceId& target = identity.empty() ? reference.target : identity;
    const std::string source = identity.empty() ? reference.sources[0] : "/properties/principalId";
    std::string expression = fmt::format("reference({}, '{}', 'Full')", id_expression(target), api_version_of(target));
    for (const std::string_view key : core::split(std::string_view(source).substr(1), '/'))
      expression += core::parse_integer(key) ? fmt::format("[{}]", key) : fmt::format(".{}", key);
    return expression;
  }

  std::string text_value(const std::string& text, const engine::Resource& resource) const {
    for (const engine::Reference& reference : resource.references) {
      if (!text.empty() && text == reference.placeholder) return "[" + reference_expression(reference) + "]";
    }
    const bool is_id = text.starts_with(site_.subscription.text() + "/");
    return is_id ? "[" + id_expression(ResourceId(text)) + "]" : as_plain_text(text);
  }

  Json translated(const Json& value, const engine::Resource& resource) const {
    if (!value.is_structured()) return value.is_string() ? Json(text_value(value.get<std::string>(), resource)) : value;
    Json result(value.type());
    for (auto item = value.begin(); item != value.end(); ++item)
      (value.is_array() ? result.emplace_back() : result[text_value(item.key(), resource)]) =
          translated(*item, resource);
    return result;
  }

  std::string parameter(const std::string& name, const char* type, const std::string& description) {
    parameters_[name] = {{"type", type}, {"metadata", {{"description", description}}}};
    return fmt::format("parameters('{}')", name);
  }

  void add_inputs(Json& body, const engine::Resource& resource) {
    for (const Input& input : inputs_of(resource)) {
      const std::string about = input.is_key() ? "An OpenSSH public key for the machines."
                                               : fmt::format("{} of the {}.", input.pointer.substr(1), resource.label);
      const std::string value = parameter(input.name, input.is_key() ? "string" : "securestring", about);
      put_deep(body, input.pointer, input.is_number ? fmt::format("[json({})]", value) : fmt::format("[{}]", value));
      // Nobody needs to know this password. It must have four kinds of character.
      if (input.generated == engine::Generated::Password)
        parameters_[input.name]["defaultValue"] = "[concat('Az9!', newGuid())]";
    }
  }

  // ARM needs the name before the principal id is known, so the name is made from the id of the principal's resource.
  void finish_role(Json& body, const engine::Resource& resource) {
    const std::string guid = ResourceId(core::text_at(plain_body(resource), "/properties/roleDefinitionId")).name();
    if (subject_.role_names.contains(guid)) {
      const std::string& name = subject_.role_names.at(guid);
      body["properties"]["roleDefinitionId"] = fmt::format(
          "[subscriptionResourceId('{}', {})]", types::role_definition,
          parameter(identifier_from(name) + "_role", "string", fmt::format("The GUID of the role {}.", name)));
    }
    const ResourceId scope = resource.id.parent();
    const ResourceId holder = resource.references.empty() ? site_.group : resource.references[0].target;
    body["name"] =
        fmt::format("[guid({}, {}, {})]", id_expression(scope), id_expression(holder), literal(resource.id.name()));
  }

  // Its expressions are evaluated out here, where the ids mean what they say, and go in as parameters.
  Json nested(Json body, const ResourceId& id) const {
    Json given = Json::object();
    Json declared = Json::object();
    for (const std::string& pointer : leaves_of(body)) {
      const std::string value = core::text_at(body, pointer);
      if (!value.starts_with('[') || value.starts_with("[[") || !value.ends_with(']')) continue;
      const std::string name = identifier_from(pointer.substr(1));
      given[name] = {{"value", value}};
      declared[name] = {{"type", value.starts_with("[parameters(") ? "securestring" : "string"}};
      core::put(body, pointer, fmt::format("[parameters('{}')]", name));
    }
    Json inner = template_of(Json::array({std::move(body)}), !id.group().empty());
    inner["parameters"] = declared;
    Json deployment{{"type", "Microsoft.Resources/deployments"},
                    {"apiVersion", api_version_of(site_.group)},
                    {"name", fmt::format("{:.50}-{}", site_.short_name, resources_.size())},
                    {"properties",
                     {{"mode", "Incremental"},
                      {"expressionEvaluationOptions", {{"scope", "inner"}}},
                      {"parameters", given},
                      {"template", inner}}}};
    deployment[id.group().empty() ? "location" : "resourceGroup"] =
        id.group().empty() ? subject_.cluster.location : id.group().name();
    if (id.subscription() != site_.subscription) deployment["subscriptionId"] = id.subscription().name();
    if (id.subscription() == site_.subscription && id.group().empty())
      deployment["subscriptionId"] = "[subscription().subscriptionId]";
    return deployment;
  }

  void add(const engine::Resource& resource) {
    const ResourceId& id = resource.id;
    Json body = translated(plain_body(resource), resource);
    add_inputs(body, resource);
    for (const engine::Reference& reference : resource.references) {
      if (reference.placeholder.empty())
        core::put(body, reference.pointer, "[" + reference_expression(reference) + "]");
    }
    body.update({{"type", id.type()},
                 {"apiVersion", resource.api_version.empty() ? api_version_of(id) : resource.api_version},
                 {"name", core::join(names_of(id), "/")}});
    if (const ResourceId scope = scope_of(id); is_extension(id))
      body["scope"] = scope.text().substr(scope.group().text().size() + std::string_view("/providers/").size());
    if (id.is_a(types::role_assignment)) finish_role(body, resource);
    for (const Json& pool : core::list_at(body, "/properties/agentPoolProfiles"))
      made_[id.child("agentPools", core::text_at(pool, "/name"))] = "[" + id_expression(id) + "]";

    const bool is_here = id.group() == site_.group;
    if (!is_here) body = nested(std::move(body), id);
    std::vector<ResourceId> needs = resource.needs;
    for (const engine::Reference& reference : resource.references) needs.push_back(reference.target);
    if (!resource.exclusion.empty()) needs.push_back(std::exchange(last_to_lock_[resource.exclusion], id));
    std::set<std::string> earlier;
    for (const ResourceId& need : needs) {
      if (made_.contains(need)) earlier.insert(made_.at(need));
    }
    if (!earlier.empty()) body["dependsOn"] = earlier;
    made_[id] = is_here && !id.is_a(types::role_assignment) && !is_extension(id) ? "[" + id_expression(id) + "]"
                                                                                 : core::text_at(body, "/name");
    resources_.push_back(std::move(body));
  }

  const Subject& subject_;
  blueprint::Site site_;
  Json resources_ = Json::array();
  Json parameters_ = Json::object();
  std::map<ResourceId, std::string> made_;  // What `dependsOn` calls each.
  std::map<std::string, ResourceId> last_to_lock_;
};

}  // namespace

Exported export_arm(const Subject& subject) { return ArmTemplate(subject).write(); }

}  // namespace azkctl::convert
