#include "blueprint/changes.h"

#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/declare.h"
#include "config/changes.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

using config::Way;

// A patch's field is compared as its key's would be, so that writing what is there anyway costs no nodes.
void compare_as_its_key(engine::Field& field, config::ArmBody body) {
  const config::ArmKey* key = config::key_at(body, field.pointer);
  if (key == nullptr) return;
  field.absent_means = key->usual_in_arm();
  if (key->key->shape->kind == config::Shape::Kind::List && !field.compare)
    field.compare = engine::as_set_ignoring_case;
}

void keep_turned_on(engine::Field& field, config::ArmBody body, std::string_view remedy) {
  const config::ArmKey* key = config::key_at(body, field.pointer);
  if (engine::ignoring_case(*field.value, key != nullptr ? key->usual_in_arm() : Json(false)).same)
    refuse_difference(field, std::string(remedy));
}

std::optional<config::Change> change_on_aks(engine::Field& field, config::ArmBody body) {
  const std::optional<config::Change> at_pointer = config::change_at(body, field.pointer);
  const bool is_patched = field.origin.contains(".arm.");
  if (at_pointer && is_patched && at_pointer->way != Way::InPlace) compare_as_its_key(field, body);
  if (at_pointer && !at_pointer->turn_off_remedy.empty()) keep_turned_on(field, body, at_pointer->turn_off_remedy);
  return is_patched ? at_pointer : config::change_of(field.origin, config::Plane::Aks);
}

}  // namespace

void apply_change_table(engine::Graph& graph, config::Plane plane) {
  for (engine::Resource& resource : graph) {
    const bool is_cluster = resource.id.is_a(types::managed_cluster);
    const bool is_of_aks = is_cluster || resource.id.is_a(types::agent_pool);
    for (engine::Field& field : resource.fields) {
      if (field.origin.empty()) continue;
      const std::optional<config::Change> change =
          is_of_aks ? change_on_aks(field, is_cluster ? config::ArmBody::Cluster : config::ArmBody::Pool)
                    : config::change_of(field.origin, plane);
      if (!change) continue;
      if (change->way == Way::Refuse) field.remedy = change->remark;
      if (change->way == Way::Replace) field.node_impact = engine::NodeImpact::Replace;
      // AKS upgrades its control plane without touching a node.
      if (change->way == Way::Roll && !is_cluster) field.node_impact = engine::NodeImpact::Roll;
    }
  }
}

}  // namespace azkctl::blueprint
