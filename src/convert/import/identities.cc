// An imported cluster's identities, Entra sign-in and workloads as the keys of our file.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "convert/import/aks_file.h"

namespace azkctl::convert {
namespace {

void complete_entra(Draft& draft, Json& body) {
  const Json& entra = draft.at("/controlPlane/aks/entra");
  // Azure defaults to the subscription's tenant, which is nearly always what an unknown tenant_id stands for.
  if (!entra.is_null() && is_gap(core::at(body, "/properties/aadProfile/tenantID")))
    take(body, "/properties/aadProfile/tenantID");
  // Such a cluster has its administrators in bindings of its own.
  if (entra == Json{{"disableLocalAccounts", true}}) draft.set(draft.next_item("/waive"), "no-administrator");
}

void describe_own_identities(Draft& draft, Json& body) {
  const bool gets_one_by_default =
      draft.at("/network/plugin") == "Kubenet" && draft.at("/network/vnet/existing") == true;
  const Json assigned = core::at(body, "/identity/userAssignedIdentities");
  const bool is_named = is_gap(assigned) || (assigned.is_object() && assigned.size() == 1);
  const bool is_azkctls = body.contains("identity") && body["identity"].is_null();
  const bool has_kubelet = !core::at(body, "/properties/identityProfile/kubeletidentity/resourceId").is_null() &&
                           (is_named || core::at(body, "/identity").is_null());
  if (is_named || has_kubelet || (is_azkctls && !gets_one_by_default)) {
    draft.set("/identity/cluster", is_gap(assigned) ? assigned : Json(is_named ? assigned.begin().key() : "Create"));
    body["identity"] = nullptr;
  }
  if (has_kubelet)
    draft.set("/identity/kubelet", take(body, "/properties/identityProfile/kubeletidentity")["resourceId"]);
}

}  // namespace

void describe_identities(Draft& draft, Json& body) {
  describe_own_identities(draft, body);
  complete_entra(draft, body);
  if (core::at(body, "/properties/securityProfile/workloadIdentity/enabled") != true) return;
  take(body, "/properties/securityProfile/workloadIdentity/enabled");
  take(body, "/properties/oidcIssuerProfile/enabled");
  draft.set("/workloadIdentities", Json::array());
}

std::string describe_workload(Draft& draft, const std::string& subject, const Json& identity, std::string name) {
  const std::vector<std::string_view> parts = core::split(subject, ':');
  if (parts.size() != 4 || !subject.starts_with("system:serviceaccount:") || parts[3] == "default") return {};
  if (name.empty()) name = parts[3];
  std::ranges::replace(name, '.', '-');
  const Json& earlier = draft.at("/workloadIdentities");
  if (std::ranges::any_of(earlier, [&](const Json& each) { return each["name"] == name; }))
    name += fmt::format("-{}", earlier.size() + 1);

  Json entry{{"name", name}};
  if (parts[2] != "default") entry["namespace"] = parts[2];
  if (parts[3] != name) entry["serviceAccount"] = parts[3];
  if (!identity.is_null()) entry["identity"] = identity;
  std::string pointer = draft.next_item("/workloadIdentities");
  draft.set(pointer, std::move(entry));
  return pointer;
}

void describe_role_of(Draft& draft, const std::string& principal, const Json& type, const Json& role,
                      const Json& scope) {
  Json entry{{"principal", principal}, {"role", role}, {"scope", scope}};
  if (type == "User" || type == "Group" || type == "ServicePrincipal") entry["principalType"] = type;
  draft.set(draft.next_item("/roleAssignments"), std::move(entry));
}

}  // namespace azkctl::convert
