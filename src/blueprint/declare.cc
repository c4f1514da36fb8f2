#include "blueprint/declare.h"

#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "engine/compare.h"

namespace azkctl::blueprint {

using engine::Field;
using engine::UpdatePolicy;

engine::Resource located(const Site& site, const ResourceId& id, const std::string& noun) {
  return {.id = id,
          .label = noun + " " + id.name(),
          .owner = site.owner,
          .fields = {fixed_field("/location", site.cluster.location, true, "spec.location")},
          .tags = {site.cluster.tags.begin(), site.cluster.tags.end()},
          .needs = {site.group}};
}

engine::Resource public_address(const Site& site, const std::string& name) {
  engine::Resource address = located(site, site.group.provided(types::public_ip, name), "address");
  address.fields.push_back(creation_field("/sku/name", "Standard"));
  address.fields.push_back(creation_field("/properties/publicIPAllocationMethod", "Static"));
  return address;
}

engine::Resource borrowed(const Site& site, const ResourceId& id, const std::string& noun) {
  return {.id = id, .label = noun + " " + id.name(), .owner = site.owner, .ownership = engine::Ownership::Borrowed};
}

Field mutable_field(std::string pointer, Json value, std::string origin) {
  return {.pointer = std::move(pointer), .value = std::move(value), .origin = std::move(origin)};
}

Field undoable_field(std::string pointer, Json value, bool written, std::string origin) {
  return {.pointer = std::move(pointer),
          .value = std::move(value),
          .update_policy = written ? UpdatePolicy::Undoable : UpdatePolicy::Fallback,
          .origin = std::move(origin)};
}

Field optional_field(std::string pointer, const Json& value) {
  return undoable_field(std::move(pointer), value.empty() ? Json() : value, !value.empty(), {});
}

Field fixed_field(std::string pointer, Json value, bool written, std::string origin) {
  return {.pointer = std::move(pointer),
          .value = std::move(value),
          .update_policy = written ? UpdatePolicy::Fixed : UpdatePolicy::AtCreation,
          .origin = std::move(origin)};
}

Field creation_field(std::string pointer, Json value) {
  return fixed_field(std::move(pointer), std::move(value), false, {});
}

Field shared_list(std::string pointer, Json items) {
  return {.pointer = std::move(pointer),
          .value = std::move(items),
          .compare = engine::as_set_ignoring_case,
          .own_prefix = "azkctl-"};
}

Json named_item(const std::string& name, Json properties) {
  return {{"name", name}, {"properties", std::move(properties)}};
}

Field compared(Field field, engine::Comparison comparison) {
  field.compare = std::move(comparison);
  return field;
}

Field absent_as(Field field, Json value) {
  field.absent_means = std::move(value);
  return field;
}

}  // namespace azkctl::blueprint
