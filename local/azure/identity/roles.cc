#include "local/azure/identity/roles.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/draft.h"
#include "local/azure/identity/directory.h"
#include "local/azure/listing.h"
#include "local/azure/records.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

// By name: https://learn.microsoft.com/azure/role-based-access-control/built-in-roles
const Json& built_in_roles() {
  static const Json roles = Json::parse(
#include "local/azure/identity/roles.json.inc"
  );
  return roles;
}

// The lists are those of the page that names the roles. A role that is not among them permits nothing.
Json permission_of(std::string_view guid) {
  static const Json roles = Json::parse(
#include "local/azure/identity/role_actions.json.inc"
  );
  Json permission;
  for (const char* key : {"actions", "notActions", "dataActions", "notDataActions"}) permission[key] = Json::array();
  for (const auto& [name, lists] : roles.items()) {
    if (built_in_roles().value(name, "") == guid) permission.update(lists);
  }
  return permission;
}

std::string definition_id(std::string_view guid) {
  return fmt::format("{}/providers/Microsoft.Authorization/roleDefinitions/{}", subscription_path(), guid);
}

Json definition_of(const std::string& name, const std::string& guid) {
  return {{"id", definition_id(guid)},
          {"name", guid},
          {"type", "Microsoft.Authorization/roleDefinitions"},
          {"properties",
           {{"roleName", name},
            {"type", "BuiltInRole"},
            {"assignableScopes", Json::array({"/"})},
            {"permissions", Json::array({permission_of(guid)})}}}};
}

bool is_guid(std::string_view text) {
  std::string form(text);
  std::ranges::replace_if(form, [](unsigned char c) { return std::isxdigit(c) != 0; }, '0');
  return form == "00000000-0000-0000-0000-000000000000";
}

bool is_replicated(const Subscription& subscription, const std::string& principal) {
  if (principal == admin_group_id || find_application(&Application::principal, principal) != nullptr) return true;
  const auto replication = subscription.replicated_at.find(principal);
  if (replication != subscription.replicated_at.end() && subscription.now < replication->second) return false;
  return std::ranges::any_of(subscription.store.below(subscription_path()), [&](const core::Document& resource) {
    return core::text_at(*resource, "/identity/principalId") == principal ||
           (resource->contains("location") && core::text_at(*resource, "/properties/principalId") == principal);
  });
}

// A cluster's namespace is a scope, though Azure keeps no record of it.
ResourceId record_of_scope(const ResourceId& id) {
  const ResourceId scope = parse_id(id.scope);
  return scope.is(cluster_type + std::string("/namespaces")) ? parse_id(scope.root) : scope;
}

Answer<> check_scope(const Subscription& subscription, const ResourceId& id) {
  if (!id.group.empty()) TRY(require(subscription, record_of_scope(id)));
  return {};
}

// Without a principalType Azure looks the principal up, and does not find a new one:
// https://learn.microsoft.com/azure/role-based-access-control/role-assignments-rest#new-service-principal
Answer<> check_request(const Subscription& subscription, const Call& call) {
  const std::string principal = core::lower(core::text_at(*call.body, "/properties/principalId"));
  const std::string role = core::lower(parse_id(core::text_at(*call.body, "/properties/roleDefinitionId")).name);
  if (!is_guid(call.id.name)) return refuse("InvalidRoleAssignmentId", "A role assignment's name must be a GUID.");
  if (!is_guid(principal)) return refuse("InvalidPrincipalId", "principalId must be a GUID.");
  if (std::ranges::none_of(built_in_roles(), [&](const Json& guid) { return guid == role; })) {
    return refuse("RoleDefinitionDoesNotExist", fmt::format("There is no role definition '{}'.", role));
  }
  if (core::text_at(*call.body, "/properties/principalType").empty() && !is_replicated(subscription, principal)) {
    return refuse("PrincipalNotFound",
                  fmt::format("The directory has no principal {}. For a new one, send principalType.", principal));
  }
  return {};
}

Json assignment_of(const Subscription& subscription, const ResourceId& id, const Json& given) {
  const std::string record = record_of_scope(id).text;
  const std::string scope =
      id.group.empty() ? subscription_of(id)
                       : core::text_at(*subscription.store.find(record), "/id") + id.scope.substr(record.size());
  Json properties = {
      {"roleDefinitionId", definition_id(core::lower(parse_id(core::text_at(given, "/roleDefinitionId")).name))},
      {"principalId", core::lower(core::text_at(given, "/principalId"))},
      {"scope", scope},
      {"createdBy", principal_id},
      {"updatedBy", principal_id},
      {"createdOn", timestamp(subscription.now)},
      {"updatedOn", timestamp(subscription.now)}};
  for (const auto* key :
       {"condition", "conditionVersion", "delegatedManagedIdentityResourceId", "description", "principalType"}) {
    properties[key] = core::at(given, core::child_pointer("", key));
  }
  put_default(properties, "/principalType", properties["principalId"] == admin_group_id ? "Group" : "ServicePrincipal");
  return {{"id", fmt::format("{}/providers/{}/{}", scope, assignment_type, id.name)},
          {"name", id.name},
          {"type", assignment_type},
          {"properties", properties}};
}

bool grants_the_same(const Json& a, const Json& b) {
  return std::ranges::all_of(std::array{"/properties/scope", "/properties/principalId", "/properties/roleDefinitionId"},
                             [&](const char* pointer) { return core::at(a, pointer) == core::at(b, pointer); });
}

// A star stands for any text, and between two slashes also for no segment at all.
bool matches_action(std::string_view pattern, std::string_view action) {
  const auto star = pattern.find('*');
  if (star == std::string_view::npos) return core::equals_ignoring_case(pattern, action);
  if (!core::equals_ignoring_case(pattern.substr(0, star), action.substr(0, star))) return false;
  for (std::size_t from = pattern.substr(0, star).ends_with('/') ? star - 1 : star; from <= action.size(); ++from) {
    if (matches_action(pattern.substr(star + 1), action.substr(from))) return true;
  }
  return false;
}

bool role_allows(std::string_view guid, std::string_view action, ActionKind kind) {
  const Json permission = permission_of(guid);
  const auto matches = [&](const Json& pattern) { return matches_action(pattern.get<std::string>(), action); };
  const bool on_data = kind == ActionKind::Data;
  return std::ranges::any_of(permission[on_data ? "dataActions" : "actions"], matches) &&
         std::ranges::none_of(permission[on_data ? "notDataActions" : "notActions"], matches);
}

// The GUIDs of the roles that the principal has at the scope, by itself or through its group.
std::vector<std::string> roles_held(const Store& store, std::string_view principal, std::string_view scope) {
  const Application* application = find_application(&Application::principal, principal);
  std::vector<std::string> guids;
  if (application != nullptr && !application->role.empty())
    guids.push_back(built_in_roles().value(std::string(application->role), ""));
  for (const core::Document& assignment : store.below(all_subscriptions, assignment_type)) {
    const std::string holder = core::text_at(*assignment, "/properties/principalId");
    const bool is_held = core::equals_ignoring_case(holder, principal) ||
                         (holder == admin_group_id && application != nullptr && application->is_in_group);
    if (is_held && is_within(scope, core::text_at(*assignment, "/properties/scope")))
      guids.push_back(parse_id(core::text_at(*assignment, "/properties/roleDefinitionId")).name);
  }
  return guids;
}

}  // namespace

bool is_permitted(const Store& store, std::string_view principal, std::string_view action, std::string_view scope) {
  return principal == principal_id ||
         std::ranges::any_of(roles_held(store, principal, scope),
                             [&](const std::string& guid) { return role_allows(guid, action, ActionKind::Control); });
}

bool is_permitted_yet(const Subscription& subscription, const std::string& principal, std::string_view action,
                      std::string_view scope, ActionKind kind) {
  const auto replication = subscription.replicated_at.find(principal);
  if (subscription.options.time_scale > 0 && replication != subscription.replicated_at.end() &&
      subscription.now < replication->second)
    return false;
  return std::ranges::any_of(roles_held(subscription.store, principal, scope),
                             [&](const std::string& guid) { return role_allows(guid, action, kind); });
}

std::string new_principal(Subscription& subscription) {
  const auto seconds = std::max(2L, std::lround(60 * subscription.options.time_scale));
  std::string principal = pki::random_uuid();
  subscription.replicated_at[principal] = subscription.now + std::chrono::seconds(seconds);
  return principal;
}

Answer<> shape_identity(Subscription& subscription, const Draft& draft) {
  core::erase(draft.body, state_pointer);
  core::put(draft.body, "/properties/tenantId", tenant_id);
  if (draft.is_new()) {
    core::put(draft.body, "/properties/clientId", pki::random_uuid());
    core::put(draft.body, "/properties/principalId", new_principal(subscription));
  }
  return {};
}

Answer<> shape_registry(Subscription& /*subscription*/, const Draft& draft) {
  core::put(draft.body, state_pointer, "Succeeded");
  core::put(draft.body, "/properties/loginServer", core::lower(draft.id.name) + ".azurecr.invalid");
  return {};
}

Answer<Reply> get_role_definitions(Subscription& /*subscription*/, const Call& call) {
  const Filter filter = TRY(Filter::parse(call.parameter("$filter"), "rolename type"));
  Json definitions = Json::array();
  for (const auto& [name, guid] : built_in_roles().items()) {
    if (guid == core::lower(call.id.name)) return Reply{.body = definition_of(name, guid)};
    const auto has = [&](const std::string& field, const std::string& value) {
      return core::equals_ignoring_case(value, field == "type" ? "BuiltInRole" : name);
    };
    if (filter.accepts(has)) definitions.push_back(definition_of(name, guid));
  }
  if (call.id.name.empty()) return Reply{.body = Json{{"value", definitions}}};
  return refuse("RoleDefinitionDoesNotExist", fmt::format("There is no role definition '{}'.", call.id.name), 404);
}

Answer<Reply> list_permissions(Subscription& subscription, const Call& call) {
  TRY(check_scope(subscription, call.id));
  Json permissions = Json::array();
  for (const std::string& guid : roles_held(subscription.store, call.caller, call.id.scope))
    permissions.push_back(permission_of(guid));
  return Reply{.body = Json{{"value", permissions}}};
}

// Those at the scope, above it and beneath it; with atScope(), none beneath.
Answer<Reply> list_assignments(Subscription& subscription, const Call& call) {
  TRY(check_scope(subscription, call.id));
  const Filter filter = TRY(Filter::parse(call.parameter("$filter"), "principalid atscope"));
  std::vector<core::Document> assignments = subscription.store.below(all_subscriptions, assignment_type);
  std::erase_if(assignments, [&](const core::Document& assignment) {
    const std::string scope = core::text_at(*assignment, "/properties/scope");
    const bool inherited = is_within(call.id.scope, scope);
    const auto has = [&](const std::string& field, const std::string& value) {
      return field == "atscope" ? inherited
                                : core::lower(value) == core::text_at(*assignment, "/properties/principalId");
    };
    return (!inherited && !is_within(scope, call.id.scope)) || !filter.accepts(has);
  });
  return page_of(subscription, call, assignments);
}

Answer<Reply> get_assignment(Subscription& subscription, const Call& call) {
  TRY(check_scope(subscription, call.id));
  if (subscription.store.contains(call.id.text)) return Reply{.body = subscription.store.find(call.id.text)};
  return refuse("RoleAssignmentNotFound", fmt::format("There is no role assignment '{}'.", call.id.name), 404);
}

Answer<Reply> put_assignment(Subscription& subscription, const Call& call) {
  TRY(check_scope(subscription, call.id));
  TRY(check_request(subscription, call));
  const Json assignment = assignment_of(subscription, call.id, core::at(*call.body, "/properties"));
  for (const core::Document& other : subscription.store.below(all_subscriptions, assignment_type)) {
    const bool same_name = core::equals_ignoring_case(core::text_at(*other, "/name"), call.id.name);
    if (same_name == grants_the_same(*other, assignment)) continue;
    if (same_name) {
      return refuse("RoleAssignmentUpdateNotPermitted", "An assignment's principal, role and scope cannot change.");
    }
    return refuse("RoleAssignmentExists", "The principal has this role at this scope already.", 409);
  }
  const bool is_new = !subscription.store.contains(call.id.text);
  subscription.store.put(call.id.text, assignment);
  return Reply{.status = is_new ? 201 : 200, .body = assignment};
}

Answer<Reply> delete_assignment(Subscription& subscription, const Call& call) {
  TRY(check_scope(subscription, call.id));
  const core::Document assignment = subscription.store.find(call.id.text);
  subscription.store.erase(call.id.text);
  return Reply{.status = assignment->is_null() ? 204 : 200, .body = assignment};
}

void grant(Subscription& subscription, const std::string& scope, const std::string& role,
           const std::string& principal) {
  const ResourceId id = parse_id(fmt::format("{}/providers/{}/{}", scope, assignment_type, pki::random_uuid()));
  const Json properties = {{"principalId", principal},
                           {"roleDefinitionId", definition_id(built_in_roles().value(role, ""))}};
  subscription.store.put(id.text, assignment_of(subscription, id, properties));
}

}  // namespace azkctl::local::azure
