#include "blueprint/declare.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/aks/network_changes.h"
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

void refuse_difference(Field& field, std::string reason) {
  field.compare = [reason = std::move(reason), compare = field.compare ? field.compare : engine::ignoring_case](
                      const Json& wanted, const Json& live) {
    return compare(wanted, live).same ? engine::Verdict() : engine::Verdict{false, reason};
  };
}

Field absent_as(Field field, Json value) {
  field.absent_means = std::move(value);
  return field;
}

namespace {

engine::Verdict judge_version(const core::Version& wanted, bool is_floor, const Json& live) {
  const Result<core::Version> running = core::parse_version(core::text_at(live, ""));
  if (!running) return {false};
  if (wanted.covers(*running) || (is_floor && wanted < *running)) return {true};
  return {false, wanted < *running ? downgrade_refusal : ""};
}

}  // namespace

engine::Field version_field(const config::Cluster& cluster, const core::Version& wanted, std::string pointer,
                            std::string running_pointer, std::string origin) {
  const bool is_floor = cluster.control_plane.aks.upgrade_channel != config::UpgradeChannel::None;
  return {
      .pointer = std::move(pointer),
      .value = Json(fmt::to_string(wanted)),
      .compare = [wanted, is_floor](const Json&, const Json& live) { return judge_version(wanted, is_floor, live); },
      .origin = std::move(origin),
      .read_from = std::move(running_pointer),
      .turn = std::to_underlying(Turn::Version)};
}

}  // namespace azkctl::blueprint
