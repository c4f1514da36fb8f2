#include "lifecycle/operations.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "arm/api.h"
#include "blueprint/protection.h"
#include "core/azure_types.h"
#include "core/marks.h"
#include "engine/ownership.h"
#include "lifecycle/power.h"

namespace azkctl::lifecycle {
namespace {

// Empty if the change is harmless. The changes of channel that reimage:
// learn.microsoft.com/azure/aks/auto-upgrade-node-os-image.
std::string_view hidden_harm(const engine::FieldChange& change) {
  if (change.path == fmt::format("tags.{}", marks::protection_tag) && change.to->is_null())
    return "the deletion protection is lifted";
  if (change.path.ends_with(".adminGroupObjectIDs") && change.to->empty())
    return "it loses its last admin group; without local accounts or a role, nobody can then administer it";
  if (change.path.ends_with(".nodeOSUpgradeChannel") &&
      (*change.to == "Unmanaged" || (*change.from == "Unmanaged" && *change.to == "None")))
    return "AKS reimages every node for this change of nodeOsChannel";
  if (core::lower(change.path).ends_with(".azurekeyvaultsecretsprovider.enabled") && *change.to == false)
    return "AKS refuses to turn keyVaultSecrets off while a SecretProviderClass exists";
  // learn.microsoft.com/azure/aks/managed-identity-overview.
  if (change.path == "identity.userAssignedIdentities") {
    return "AKS may use the old identity for some hours yet, without the roles that azkctl gave it; until then, "
           "changes "
           "to load balancers and routes can fail";
  }
  return {};
}

}  // namespace

Result<> gather_operations(const Session& session, const blueprint::Site& site, const engine::State& state,
                           blueprint::Inputs& inputs) {
  if (site.cluster.plane != config::Plane::Aks) return {};
  if (const auto live = state.find(site.id); live != state.end()) inputs.live_cluster = live->second;
  const std::optional<config::Monitoring>& monitoring = site.cluster.control_plane.aks.operations.monitoring;
  if (!monitoring || !monitoring->container_insights) return {};
  const core::Document workspace = TRY(session.arm.get(arm::path_of(ResourceId(monitoring->workspace))));
  if (!workspace->is_null()) inputs.workspace_region = core::text_at(*workspace, "/location");
  return {};
}

void remark_on_operations(Job& job) {
  for (engine::Step& step : job.plan.steps) {
    const bool has_fixed_name = step.id.is_a(types::maintenance_window) || step.id.is_a(types::collection_association);
    if (has_fixed_name && step.action == engine::Action::Refuse && job.state.contains(step.id) &&
        engine::owner_of(step.resource, body_in(job.state, step.id), job.state).identity != step.resource.owner)
      step.reason = "one exists that is not this cluster's, and its name is fixed; delete it, or leave its key out";
    if (step.id.is_a(types::managed_cluster) && is_stopped(body_in(job.state, step.id)))
      job.plan.notes.push_back(fmt::format("{} is stopped; `azkctl start` starts it", step.resource.label));
    if (step.action != engine::Action::Update) continue;
    for (const engine::FieldChange& change : step.fields) {
      if (const std::string_view harm = hidden_harm(change); !harm.empty())
        job.plan.warnings.push_back(fmt::format("{}: {}", step.resource.label, harm));
    }
  }
}

Result<engine::State> read_operations(const Session& session, const ResourceId& cluster) {
  engine::State state;
  for (const std::string_view type : {types::maintenance_window, types::diagnostic_setting}) {
    const auto items = session.arm.list(arm::list_path(cluster, type));
    // AKS's own roles give no right to read Azure Monitor's settings.
    if (!items && items.error().code == "AuthorizationFailed" && type == types::diagnostic_setting) continue;
    if (!items) return std::unexpected(items.error());
    for (const core::Document& item : *items) state[ResourceId(core::text_at(*item, "/id"))] = item;
  }
  return state;
}

}  // namespace azkctl::lifecycle
