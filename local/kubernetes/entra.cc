#include "local/kubernetes/entra.h"

#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/http/url.h"
#include "local/azure/aks/cluster_access.h"
#include "local/azure/identity/directory.h"
#include "local/azure/identity/login.h"

namespace azkctl::local::kubernetes {
namespace {

constexpr auto rbac_root = "/apis/rbac.authorization.k8s.io/v1";
constexpr auto binding_label = "local.azkctl.io/entra";

// Azure Kubernetes Service RBAC Cluster Admin, Admin, Writer and Reader.
constexpr auto nearest_roles = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b", "cluster-admin"},
    {"3498e952-d568-435e-9b2c-8d77e338d7f7", "admin"},
    {"a7ffa36f-339b-4b5c-8bdf-e2c188b2c0eb", "edit"},
    {"7f6c6a51-bcf8-42ba-9220-52d62157d7db", "view"},
});

std::string binding_path(const std::string& namespace_name, const std::string& name) {
  return namespace_name.empty()
             ? fmt::format("{}/clusterrolebindings/{}", rbac_root, name)
             : fmt::format("{}/namespaces/{}/rolebindings/{}", rbac_root, http::escape(namespace_name), name);
}

void add_binding(Json& bindings, const std::string& namespace_name, const std::string& name, std::string_view role,
                 Json subjects) {
  bindings[binding_path(namespace_name, name)] = {
      {"apiVersion", "rbac.authorization.k8s.io/v1"},
      {"kind", namespace_name.empty() ? "ClusterRoleBinding" : "RoleBinding"},
      {"metadata", {{"name", name}, {"labels", {{binding_label, "true"}}}}},
      {"roleRef", {{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "ClusterRole"}, {"name", role}}},
      {"subjects", std::move(subjects)}};
}

Json subject_of(const char* kind, const Json& name) {
  return {{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", kind}, {"name", name}};
}

void add_assignment(Json& bindings, const std::string& cluster, const Json& assignment) {
  const std::string scope = core::text_at(assignment, "/properties/scope");
  const bool is_namespace = azure::is_within(scope, cluster + "/namespaces");
  const std::string guid = azure::parse_id(core::text_at(assignment, "/properties/roleDefinitionId")).name;
  const Json& principal = core::at(assignment, "/properties/principalId");
  for (const auto& [role, nearest] : nearest_roles) {
    if (role != guid || (!is_namespace && !azure::is_within(cluster, scope))) continue;
    add_binding(bindings, is_namespace ? azure::parse_id(scope).name : "",
                "azure-" + core::lower(core::text_at(assignment, "/name")), nearest,
                Json::array({subject_of("User", principal), subject_of("Group", principal)}));
  }
}

Json wanted_bindings(azure::Cloud& cloud, const Json& cluster) {
  Json bindings = Json::object();
  Json groups = Json::array();
  for (const Json& group : core::list_at(cluster, "/properties/aadProfile/adminGroupObjectIDs"))
    groups.push_back(subject_of("Group", group));
  if (!groups.empty()) add_binding(bindings, "", "aks-cluster-admin-binding-aad", "cluster-admin", groups);
  if (!core::flag_at(cluster, "/properties/aadProfile/enableAzureRBAC")) return bindings;
  for (const core::Document& assignment : cloud.resources(azure::assignment_type))
    add_assignment(bindings, core::text_at(cluster, "/id"), *assignment);
  return bindings;
}

}  // namespace

Result<std::string> Entra::prepare() {
  TRY(write_configuration(azure::uses_entra(*cloud_.get(id_))));
  return "--authentication-config=" + file_.string();
}

Result<> Entra::step(const kube::Client& api, core::Time now) {
  const std::uint64_t revision = cloud_.revision();
  if (revision == seen_revision_ || now < due_) return {};
  const core::Document cluster = cloud_.get(id_);
  Result<> done;
  if (azure::uses_entra(*cluster)) done = bind(api, *cluster);
  if (azure::uses_entra(*cluster) && !is_on_) TRY(write_configuration(true));
  if (done) {
    seen_revision_ = revision;
    return {};
  }
  due_ = now + std::chrono::seconds(1);
  return done.error().code == "NotFound" ? Result<>() : done;  // A role may be for a namespace that is yet to come.
}

Result<> Entra::write_configuration(bool is_on) {
  const Json issuer = {{"url", azure::token_issuer(login_.url)},
                       {"certificateAuthority", login_.authority},
                       {"audiences", Json::array({azure::aks_server_id})}};
  const Json claims = {{"username", {{"claim", "oid"}, {"prefix", ""}}},
                       {"groups", {{"claim", "groups"}, {"prefix", ""}}}};
  Json authenticators = Json::array();
  if (is_on) authenticators.push_back({{"issuer", issuer}, {"claimMappings", claims}});
  TRY(core::replace_file(file_, core::dump({{"apiVersion", "apiserver.config.k8s.io/v1beta1"},
                                            {"kind", "AuthenticationConfiguration"},
                                            {"jwt", authenticators}})));
  is_on_ = is_on;
  return {};
}

Result<> Entra::bind(const kube::Client& api, const Json& cluster) {
  const Json wanted = wanted_bindings(cloud_, cluster);
  if (wanted == *bound_) return {};
  bound_ = {};
  for (const char* plural : {"clusterrolebindings", "rolebindings"}) {
    const Json present =
        TRY(api.list(fmt::format("{}/{}?labelSelector={}", rbac_root, plural, http::escape(binding_label))));
    for (const Json& each : present) {
      const std::string path =
          binding_path(core::text_at(each, "/metadata/namespace"), core::text_at(each, "/metadata/name"));
      if (!wanted.contains(path)) TRY(api.remove(path));
    }
  }
  Result<> done;
  for (const auto& [path, binding] : wanted.items()) {
    if (const Result<Json> applied = api.apply(path, binding, "aks"); !applied) done = std::unexpected(applied.error());
  }
  if (done) bound_ = wanted;
  return done;
}

}  // namespace azkctl::local::kubernetes
