#include "resources/unmanaged_roles.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/roles.h"
#include "clients/arm/api.h"

namespace azkctl::resources {
namespace {

// Owner and Contributor allow all that these do. They have no data actions, so they cover no other role.
constexpr auto lesser_roles = config::words("AcrPull", "Contributor", "Disk Snapshot Contributor",
                                            "DNS Zone Contributor", "Managed Identity Operator", "Network Contributor",
                                            "Private DNS Zone Contributor", "Reader", "Virtual Machine Contributor");

bool is_granted(const engine::Resource& role, const engine::State& state) {
  const Json wanted = engine::creation_body(role);
  const bool is_lesser = std::ranges::contains(lesser_roles, blueprint::role_name(role_guid_of(wanted)));
  return std::ranges::any_of(state, [&](const auto& entry) {
    if (!entry.first.is_a(types::role_assignment)) return false;
    const Json& other = *entry.second;
    const std::string name = blueprint::role_name(role_guid_of(other));
    return principal_of(other) == principal_of(wanted) && reaches(other, role.id.parent()) &&
           (role_guid_of(other) == role_guid_of(wanted) || (is_lesser && (name == "Owner" || name == "Contributor")));
  });
}

// Quoting the scope is safe, because the file format allows no quote in one.
std::string granting_command(const engine::Resource& role) {
  const Json body = engine::creation_body(role);
  const std::string type = core::text_at(body, "/properties/principalType");
  return fmt::format("az role assignment create --assignee-object-id {}{}{} --role {} --scope '{}'",
                     core::text_at(body, "/properties/principalId"), type.empty() ? "" : " --assignee-principal-type ",
                     type, role_guid_of(body), role.id.parent());
}

Result<> confirm_grant(const Work& work) {
  engine::State sources;
  for (const engine::Reference& reference : work.step.resource.references)
    sources[reference.target] = work.driver.known(reference.target);
  const std::optional<engine::Resource> role = engine::resolve(work.step.resource, sources);
  if (!role) return fail("Azure reports no object id for the identity that needs this role");
  const Result<engine::State> present = assignments_at(work.session, role->id.parent());
  if (present && is_granted(*role, *present)) return {};
  if (!present && present.error().code != "AuthorizationFailed") return std::unexpected(present.error());
  return fail(
      present ? "the role assignment is missing, and manageRoles is false"
              : "this login is not allowed to read the role assignment; if the assignment exists, waive missing-grant",
      "have someone run: " + granting_command(*role), left_undone);
}

bool is_machine(const engine::Step& step) { return step.id.is_a(types::vm) || step.id.is_a(types::scale_set); }

// The steps that fail without the cluster's roles, in a way that is slow or impossible to repair.
bool needs_roles_first(const engine::Step& step) {
  if (step.action == engine::Action::Create) return is_machine(step) || step.id.is_a(types::managed_cluster);
  return step.id.is_a(types::managed_cluster) && step.changes_within("/identity");
}

void keep_dropped_roles(Job& job, const blueprint::Site& site) {
  std::vector<ResourceId> going;
  for (const engine::Step& step : job.steps) {
    if (step.action == engine::Action::Delete && !step.id.is_a(types::role_assignment)) going.push_back(step.id);
  }
  job.steps.erase_if([&](const engine::Step& step) {
    if (step.action != engine::Action::Delete || !step.id.is_a(types::role_assignment) ||
        step.resource.owner != site.owner)
      return false;
    if (std::ranges::none_of(going, [&](const ResourceId& scope) { return step.id.lies_within(scope); })) {
      job.notes.add(fmt::format("{} stays, as manageRoles is false: az role assignment delete --ids '{}'",
                                step.resource.label, step.id));
    }
    return true;
  });
}

// Returns those that are missing.
StepIds confirm_instead_of_granting(Job& job, const blueprint::Site& site) {
  StepIds missing;
  for (engine::Step& step : job.steps) {
    if (!step.is_change() || !step.id.is_a(types::role_assignment) || step.resource.owner != site.owner) continue;
    const std::optional<engine::Resource> role = engine::resolve(step.resource, job.state);
    step = {.resource = step.resource, .id = step.id};
    if (role && is_granted(*role, job.state)) continue;
    step.action = engine::Action::Confirm;
    step.phase = Phase::Aside;
    step.task = confirm_grant;
    missing.push_back(step.key());
    job.warnings.add(
        fmt::format("{} is someone else's to grant: {}", step.resource.label,
                    role ? granting_command(*role) : "`apply` prints the command once the identity exists"));
  }
  return missing;
}

}  // namespace

void leave_roles_to_others(Job& job, const blueprint::Site& site) {
  if (site.cluster.manage_roles) return;
  keep_dropped_roles(job, site);
  const bool is_waived = std::ranges::any_of(
      site.cluster.waive, [](const std::string& rule) { return core::equals_ignoring_case(rule, "missing-grant"); });
  const auto is_held = [&](const engine::Step& step) {
    return step.resource.owner == site.owner && needs_roles_first(step) && !is_waived;
  };
  for (const StepId& role : confirm_instead_of_granting(job, site)) {
    job.steps.release(role, is_held);
    if (!std::ranges::contains(job.steps.at(role).resource.references, site.identity, &engine::Reference::target))
      continue;
    // The controllers on the cluster's own machines sign in with that identity.
    for (const engine::Step& step : job.steps | std::views::filter(is_held)) {
      if (is_machine(step) && step.resource.rank == 0) job.steps.order({role}, step.key());
    }
  }
}

Result<engine::State> assignments_at(const Session& session, const ResourceId& scope) {
  const std::vector<core::Document> listed = TRY(session.arm.list(arm::list_path(scope, types::role_assignment)));
  engine::State assignments;
  for (const core::Document& each : listed) assignments[ResourceId(core::text_at(*each, "/id"))] = each;
  return assignments;
}

// A list shows only those management groups that hold what was asked about.
bool reaches(const Json& assignment, const ResourceId& place) {
  const std::string scope = core::text_at(assignment, "/properties/scope");
  return !core::lower(scope).starts_with("/subscriptions/") || place.lies_within(ResourceId(scope));
}

std::string principal_of(const Json& assignment) {
  return core::lower(core::text_at(assignment, "/properties/principalId"));
}

std::string role_guid_of(const Json& assignment) {
  return core::lower(ResourceId(core::text_at(assignment, "/properties/roleDefinitionId")).name());
}

}  // namespace azkctl::resources
