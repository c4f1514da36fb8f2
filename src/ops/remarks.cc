#include "ops/remarks.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "clients/arm/api.h"
#include "engine/ownership.h"

namespace azkctl::ops {
namespace {

// Empty if the change is harmless.
std::string_view warning_about(const engine::FieldChange& change) {
  if (change.pointer == core::child_pointer("/tags", marks::protection_tag) && change.to->is_null())
    return "the deletion protection is lifted";
  if (change.pointer.ends_with("/adminGroupObjectIDs") && change.to->empty())
    return "it loses its last admin group; without local accounts or a role, nobody can then administer it";
  // learn.microsoft.com/azure/aks/use-kms-etcd-encryption.
  if ((change.pointer.ends_with("/azureKeyVaultKms/keyId") && !change.from->empty()) ||
      (change.pointer.ends_with("/azureKeyVaultKms/enabled") && *change.to == false))
    return "keep the old key until every Secret has been written again; without it the API server stops";
  if (change.pointer.ends_with("/enableVnetIntegration") && *change.to == true)
    return "VNet integration takes effect only after `azkctl stop` and `azkctl start`, so run both right after this "
           "change";
  if (change.pointer.ends_with("CSIDriver/enabled") && *change.to == false)
    return "pods can no longer mount the volumes of a storage driver that is off";
  if (change.pointer.ends_with("/networkPolicy") && *change.to == "none")
    return "no NetworkPolicy is enforced any more";
  if (change.pointer.ends_with("/outboundType"))
    return "its outbound addresses change and open connections break; others' firewalls must admit the new ones";
  if (core::lower(change.pointer).ends_with("/azurekeyvaultsecretsprovider/enabled") && *change.to == false)
    return "AKS refuses to turn keyVaultSecrets off while a SecretProviderClass exists";
  // learn.microsoft.com/azure/aks/managed-identity-overview.
  if (change.pointer == "/identity/userAssignedIdentities") {
    return "AKS may use the old identity for some hours yet, without the roles that azkctl gave it; until then, "
           "changes to load balancers and routes can fail";
  }
  return {};
}

}  // namespace

void estimate_durations(engine::Plan& plan) {
  std::set<ResourceId> carried;
  for (engine::Step& step : plan.steps) {
    if (step.action == engine::Action::Create && step.id.is_a(types::managed_cluster)) {
      const Json body = engine::creation_body(step.resource);
      for (const Json& pool : core::list_at(body, "/properties/agentPoolProfiles"))
        carried.insert(step.id.child("agentPools", core::text_at(pool, "/name")));
    }
    if (carried.contains(step.id)) {
      step.reason = "it is made with the cluster";
    } else {
      step.usual = arm::usual_duration(step.id, step.action);
    }
  }
}

void add_remarks(Job& job) {
  for (engine::Step& step : job.steps) {
    const engine::ClusterScope scope(job, step.resource.owner);
    const bool has_fixed_name = step.id.is_a(types::maintenance_window) || step.id.is_a(types::collection_association);
    if (has_fixed_name && step.action == engine::Action::Refuse && job.state.contains(step.id) &&
        engine::owner_of(step.resource, body_in(job.state, step.id), job.state).identity != step.resource.owner)
      step.reason =
          "Azure allows only this name, and a resource with it exists that is not this cluster's; delete that "
          "resource, or leave its key out of the file";
    if (step.id.is_a(types::managed_cluster) && engine::is_stopped(body_in(job.state, step.id)))
      job.notes.add(fmt::format("{} is stopped; `azkctl start` starts it", step.resource.label));
    if (step.action != engine::Action::Update) continue;
    for (const engine::FieldChange& change : step.fields) {
      if (const std::string_view warning = warning_about(change); !warning.empty())
        job.warnings.add(fmt::format("{}: {}", step.resource.label, warning));
    }
  }
}

void drop_what_follows_refusals(Job& job) {
  const engine::State& state = job.state;
  std::vector<ResourceId> refused_whole;
  for (const engine::Step& step : job.steps) {
    const bool refused = step.action == engine::Action::Refuse;
    if (refused && (!state.contains(step.id) ||
                    !engine::ownership_conflict(step.resource, body_in(state, step.id), state).empty()))
      refused_whole.push_back(step.id);
  }
  job.steps.erase_if([&](const engine::Step& step) { return std::ranges::contains(refused_whole, step.id.parent()); });
}

}  // namespace azkctl::ops
