#include "blueprint/machines/tenant_backups.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "blueprint/machines/tenant_objects.h"
#include "config/tenants.h"

namespace azkctl::blueprint {
namespace {

constexpr auto exchange_audience = "api://AzureADTokenExchange";

// Any number but root's will do.
constexpr int backup_user = 65532;

std::string namespaced_path(const config::Cluster& tenant, std::string_view root, std::string_view plural,
                            const std::string& name) {
  return fmt::format("{}/namespaces/{}/{}/{}", root, config::tenant_namespace(tenant), plural, name);
}

// The operator writes these two: internal/resources/datastore in Steward and in Kamaji.
std::string datastore_certificate(const config::Cluster& tenant) { return tenant.name + "-datastore-certificate"; }
std::string datastore_settings(const config::Cluster& tenant) { return tenant.name + "-datastore-config"; }

Json program_files(const config::Cluster& tenant, const BackupInputs& inputs) {
  const auto secret = std::bind_front(namespaced_path, std::cref(tenant), "/api/v1", "secrets");
  const std::string root = operator_root(tenant.control_plane.hosted->operator_kind);
  Json settings{{"container", inputs.place.container},
                {"folder", inputs.place.folder},
                {"lists", inputs.place.lists},
                {"login", inputs.token_url},
                {"clientId", inputs.client_id},
                {"endpoints", inputs.endpoints},
                {"paths",
                 {{"plane", namespaced_path(tenant, root, "tenantcontrolplanes", tenant.name)},
                  {"service", namespaced_path(tenant, "/api/v1", "services", public_service_name(tenant))},
                  {"authority", secret(identity_secrets(tenant).front())},
                  {"certificate", secret(datastore_certificate(tenant))},
                  {"storage", secret(datastore_settings(tenant))},
                  {"handover", secret(handover_secret(tenant))}}}};
  for (const std::string& name : identity_secrets(tenant)) settings["secrets"].push_back(secret(name));
  Json files = bootstrap::tenant_backup_programs();
  files["settings.json"] = core::dump(settings, 2);
  return files;
}

Json backup_rules(const config::Cluster& tenant) {
  const auto rule = [](const char* verb, std::string_view group, const char* plural, std::vector<std::string> names) {
    return Json{{"verbs", Json::array({verb})},
                {"apiGroups", Json::array({group})},
                {"resources", Json::array({plural})},
                {"resourceNames", names}};
  };
  std::vector<std::string> secrets = identity_secrets(tenant);
  secrets.append_range(std::array{datastore_certificate(tenant), datastore_settings(tenant)});
  return {rule("get", "", "secrets", secrets), rule("patch", "", "secrets", {handover_secret(tenant)}),
          rule("get", "", "services", {public_service_name(tenant)}),
          rule("get", api_group(tenant.control_plane.hosted->operator_kind), "tenantcontrolplanes", {tenant.name})};
}

// Microsoft's image has Python, curl with HTTP/2 and openssl, and every AKS cluster reaches its registry.
Json backup_container_spec(const config::Cluster& tenant) {
  Json container{{"name", "backup"},
                 {"image", tenant.mirrors.images.value_or("mcr.microsoft.com") + "/azurelinux/base/python:3.12"},
                 {"command", {"python3", "-B", "programs/tenant.py"}},
                 {"args", {"backup", "hourly"}},
                 {"env", Json::array({{{"name", "PATIENCE"}, {"value", "300"}}})},
                 {"workingDir", "/azkctl"},
                 {"terminationMessagePath", "/azkctl/result"},
                 {"terminationMessagePolicy", "FallbackToLogsOnError"},
                 {"resources", {{"requests", {{"cpu", "10m"}, {"memory", "64Mi"}}}}},
                 {"securityContext",
                  {{"allowPrivilegeEscalation", false},
                   {"readOnlyRootFilesystem", true},
                   {"capabilities", {{"drop", Json::array({"ALL"})}}}}}};
  for (const std::string name : {"programs", "login", "work"})
    container["volumeMounts"].push_back({{"name", name}, {"mountPath", "/azkctl/" + name}});
  return container;
}

// It meets the Pod Security Standard `restricted`.
Json backup_pod(const config::Cluster& tenant) {
  const Json login{{{"serviceAccountToken", {{"path", "azure"}, {"audience", exchange_audience}}}},
                   {{"serviceAccountToken", {{"path", "token"}}}},
                   {{"configMap", {{"name", "kube-root-ca.crt"}}}}};
  const Json spec{{"serviceAccountName", backup_name(tenant)},
                  {"automountServiceAccountToken", false},
                  {"restartPolicy", "Never"},
                  {"nodeSelector", {{"kubernetes.io/os", "linux"}}},
                  {"securityContext",
                   {{"runAsNonRoot", true},
                    {"runAsUser", backup_user},
                    {"fsGroup", backup_user},
                    {"seccompProfile", {{"type", "RuntimeDefault"}}}}},
                  {"containers", Json::array({backup_container_spec(tenant)})},
                  {"volumes",
                   {{{"name", "programs"}, {"configMap", {{"name", backup_name(tenant)}}}},
                    {{"name", "login"}, {"projected", {{"sources", login}}}},
                    {{"name", "work"}, {"emptyDir", Json::object()}}}}};
  return {{"metadata", {{"labels", {{"app.kubernetes.io/name", "azkctl-backup"}}}}}, {"spec", spec}};
}

// Each tenant has a minute of its own, so that they do not all read the datastore at once.
Json backup_schedule(const Site& site) {
  const Json job{{"backoffLimit", 2}, {"activeDeadlineSeconds", 45 * 60}, {"template", backup_pod(site.cluster)}};
  return {{"schedule", fmt::format("{} * * * *", static_cast<unsigned char>(pki::sha256(site.owner)[0]) % 60)},
          {"concurrencyPolicy", "Forbid"},
          {"startingDeadlineSeconds", 50 * 60},
          {"successfulJobsHistoryLimit", 0},
          {"jobTemplate", {{"spec", job}}}};
}

}  // namespace

// A CronJob's name has 52 characters at most.
std::string backup_name(const config::Cluster& tenant) {
  return fmt::format("{:.29}-backup-{}", tenant.name, pki::short_hash(tenant.name, 4));
}

std::vector<std::string> backup_paths(const config::Cluster& tenant) {
  constexpr auto rbac = "/apis/rbac.authorization.k8s.io/v1";
  std::vector<std::string> paths;
  for (const auto& [root, plural] : {std::pair{"/api/v1", "serviceaccounts"},
                                     {rbac, "roles"},
                                     {rbac, "rolebindings"},
                                     {"/api/v1", "configmaps"},
                                     {"/apis/batch/v1", "cronjobs"}})
    paths.push_back(namespaced_path(tenant, root, plural, backup_name(tenant)));
  return paths;
}

// The operator takes over those that it finds, and issues all other certificates from them.
std::vector<std::string> identity_secrets(const config::Cluster& tenant) {
  return {tenant.name + "-ca", tenant.name + "-front-proxy-ca-certificate", tenant.name + "-sa-certificate",
          key_secret(tenant)};
}

std::string handover_secret(const config::Cluster& tenant) { return own_secret_prefix(tenant) + "restore"; }

std::vector<Json> backup_objects(const Site& site, const BackupInputs& inputs) {
  const config::Cluster& tenant = site.cluster;
  const Json place{{"name", backup_name(tenant)}, {"namespace", config::tenant_namespace(tenant)}};
  const auto object = [&](const char* api_version, const char* kind, Json content) {
    content.update({{"apiVersion", api_version}, {"kind", kind}, {"metadata", place}});
    return content;
  };
  Json account = place;
  account["kind"] = "ServiceAccount";
  const Json role{{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "Role"}, {"name", backup_name(tenant)}};
  return {
      object("v1", "ServiceAccount", Json::object()),
      object("rbac.authorization.k8s.io/v1", "Role", {{"rules", backup_rules(tenant)}}),
      object("rbac.authorization.k8s.io/v1", "RoleBinding", {{"roleRef", role}, {"subjects", Json::array({account})}}),
      object("v1", "ConfigMap", {{"data", program_files(tenant, inputs)}}),
      object("batch/v1", "CronJob", {{"spec", backup_schedule(site)}})};
}

Json backup_credential(const config::Cluster& tenant, const std::string& issuer) {
  const std::string subject =
      fmt::format("system:serviceaccount:{}:{}", config::tenant_namespace(tenant), backup_name(tenant));
  return {{"properties", {{"issuer", issuer}, {"subject", subject}, {"audiences", Json::array({exchange_audience})}}}};
}

}  // namespace azkctl::blueprint
