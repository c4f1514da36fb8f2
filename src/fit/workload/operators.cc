#include "fit/workload/operators.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/yaml/parse.h"
#include "fit/workload/pattern.h"

namespace azkctl::workload {
namespace {

constexpr std::string_view operators_text =
#include "fit/workload/operators.yaml.inc"
    ;

const yaml::Node& operators_table(std::string_view part) {
  static const yaml::Node table = yaml::parse(operators_text, "").value().front();
  return *table.find(part);
}

const yaml::Node* pattern_for(const std::string& group, const std::string& kind) {
  return operators_table("counted").find(group + "/" + kind);
}

bool is_in(std::string_view list, const Object& object) {
  const std::string kind = object.group + "/" + object.kind;
  return std::ranges::any_of(operators_table(list).items, [&](const yaml::Node& entry) {
    return entry.text == kind || entry.text == object.group || object.group.ends_with("." + entry.text);
  });
}

bool has_key_of(std::string_view list, const yaml::Node& node) {
  return std::ranges::any_of(node.entries, [&](const yaml::Entry& entry) {
    return std::ranges::contains(operators_table(list).items, entry.key, &yaml::Node::text);
  });
}

bool has_sign(const yaml::Node& node) {
  return has_key_of("signs", node) || std::ranges::any_of(node.items, has_sign) ||
         std::ranges::any_of(node.entries, has_sign, &yaml::Entry::value);
}

bool may_make_pods(const Object& object) {
  if (is_in("named", object)) return true;
  const yaml::Node* spec = object.field["spec"].node();
  return spec != nullptr && !is_in("quiet", object) && (has_key_of("signsInSpec", *spec) || has_sign(*spec));
}

core::Position name_position(const Object& object) { return object.field["metadata"]["name"].position(); }

Scope scope_of(const Object& object) {
  Scope scope;
  for (const char* key : {"kind", "metadata", "spec"}) scope[key] = object.field[key].node();
  return scope;
}

}  // namespace

bool is_counted_kind(const std::string& group, const std::string& kind) { return pattern_for(group, kind) != nullptr; }

std::vector<std::string> counted_kinds_of(const std::string& group) {
  std::vector<std::string> kinds;
  for (const yaml::Entry& entry : operators_table("counted").entries) {
    if (entry.key.starts_with(group + "/")) kinds.push_back(entry.key.substr(group.size() + 1));
  }
  return kinds;
}

Operators::Operators(const Objects& objects) : objects_(objects) {
  std::map<const Object*, const Object*> parents;
  std::set<const Object*> with_children;
  for (const Object& object : objects.custom()) {
    if (const yaml::Node* pattern = pattern_for(object.group, object.kind))
      with_children.insert(parents[&object] = parent_of(object, *pattern));
  }
  for (const Object& object : objects.custom()) {
    if (parents.contains(&object) && !has_ended(object))
      add(object, *pattern_for(object.group, object.kind), parents.at(&object), with_children.contains(&object));
  }
}

const Object* Operators::parent_of(const Object& object, const yaml::Node& pattern) const {
  const yaml::Node* reference = pattern.find("parent");
  if (reference == nullptr) return nullptr;
  const yaml::Node parent = fill(*reference, scope_of(object), {});
  const std::string kind = parent.text_of("kind");
  const std::string name = parent.text_of("name");
  const Object* built_in = objects_.find(kind, object.namespace_name, name);
  return built_in != nullptr ? built_in : objects_.find_custom(object.group, kind, object.namespace_name, name);
}

void Operators::add(const Object& object, const yaml::Node& pattern, const Object* parent, bool has_children) {
  const core::Position position = name_position(object);
  const yaml::Node name = moved_to(yaml::text_node(object.name), position);
  Scope scope = scope_of(object);
  scope["name"] = &name;
  if (has_children) scope["children"] = &name;
  yaml::Node moved_parent;
  if (parent != nullptr) {
    const bool is_in_other_file = parent->field.file() != object.field.file();
    if (is_in_other_file) moved_parent = moved_to(*parent->field.node(), position);
    scope["parent"] = is_in_other_file ? &moved_parent : parent->field.node();
  }
  // A spec that is no mapping would otherwise pass for an empty one.
  std::ignore = object.field["spec"].entries();

  const Reader row = object.field.beside(rows_.emplace_back(fill(pattern, scope, position)));
  counted_.push_back({&object, row});
  for (const Reader& each : row["assumes"].items()) each.not_modelled(each["what"].text(), each["instead"].text());
  if (row["pods"].items().empty() && !row["scales"]) return;
  makers_.insert(&object);
  if (row["replaces"] && parent != nullptr && parent->group.empty()) replacements_[parent] = &object;
  for (const Reader& each : row["through"].items()) controllers_.emplace(object.namespace_name, each.written());
}

std::vector<const Object*> Operators::custom_owners_of(const Object& object) const {
  std::vector<const Object*> owners;
  const yaml::Node* references = object.field["metadata"]["ownerReferences"].node();
  if (references == nullptr) return owners;
  for (const yaml::Node& each : references->items) {
    const std::string version = each.text_of("apiVersion");
    const Object* owner = objects_.find_custom(version.substr(0, version.find('/')), each.text_of("kind"),
                                               object.namespace_name, each.text_of("name"));
    if (owner != nullptr) owners.push_back(owner);
  }
  return owners;
}

// Any owner counts, as Strimzi does not mark its objects as the controllers.
bool Operators::has_made(const Object& object) const {
  if (makers_.empty()) return false;
  if (std::ranges::any_of(custom_owners_of(object), [&](const Object* owner) { return makers_.contains(owner); }))
    return true;
  const auto [kind, name] = controller_of(object);
  const std::string controller = fmt::format("{} {}", kind, name);
  return controllers_.contains({object.namespace_name, controller}) ||
         controllers_.contains({object.namespace_name, controller.substr(0, controller.rfind('-')) + "-*"});
}

const Object* Operators::replacement_of(const Object& object) const {
  const auto found = replacements_.find(&object);
  return found == replacements_.end() ? nullptr : found->second;
}

// The custom objects whose pods are already counted, through listed objects that they own.
std::set<const Object*> Operators::owners_of_listed_pods() const {
  std::vector<const Object*> owned(makers_.begin(), makers_.end());
  for (const Object& object : objects_.all()) {
    if (makes_pods(object.kind) && !has_made(object)) owned.push_back(&object);
  }
  std::set<const Object*> owners;
  while (!owned.empty()) {
    const Object* object = owned.back();
    owned.pop_back();
    for (const Object* owner : custom_owners_of(*object)) {
      if (owners.insert(owner).second) owned.push_back(owner);
    }
  }
  return owners;
}

std::vector<std::string> Operators::name_uncounted() const {
  std::vector<std::pair<const Object*, std::string>> suspects;
  for (const auto& [object, row] : counted_) {
    if (const Reader lack = row["lacks"]) suspects.emplace_back(object, lack.written());
  }
  const auto is_suspect = [](const Object* each) {
    return !is_counted_kind(each->group, each->kind) && may_make_pods(*each) && !has_ended(*each);
  };
  for (const Object& object : objects_.custom()) {
    if (is_suspect(&object) && !has_made(object) && std::ranges::none_of(custom_owners_of(object), is_suspect))
      suspects.emplace_back(&object, "");
  }
  std::vector<std::string> names;
  const std::set<const Object*> owners = suspects.empty() ? std::set<const Object*>() : owners_of_listed_pods();
  for (const auto& [object, lack] : suspects) {
    if (owners.contains(object)) continue;
    const std::string& name =
        names.emplace_back(fmt::format("{} {}/{}", object->kind, object->namespace_name, object->name));
    object->field["kind"].warn("not-modelled",
                               lack.empty() ? fmt::format("{} may make pods, which are not counted", name)
                                            : fmt::format("{} has pods that are not counted: {}", name, lack),
                               lack.empty() ? "also give the workloads that its operator makes" : "");
  }
  return names;
}

}  // namespace azkctl::workload
