#include "local/addons/tenant_operator.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/core/version.h"
#include "base/http/url.h"
#include "base/pki/digest.h"
#include "local/addons/tenant_keys.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::addons {
namespace {

using Flags = std::map<std::string, std::string>;

Json merged(Json base, const Json& more) {
  if (more.is_object()) base.update(more);
  return base;
}

// One TenantControlPlane, with the defaults of the real definitions. The names follow steward's internal/resources.
struct Tenant {
  const TenantOperator& by;
  const Json& object;
  const Json& spec = core::at(object, "/spec");
  const Json& pods = core::at(spec, "/controlPlane/deployment");
  const Json& konnectivity = core::at(spec, "/addons/konnectivity");
  std::string name = core::text_at(object, "/metadata/name");
  std::string namespace_name = core::text_at(object, "/metadata/namespace");
  std::string uid = core::text_at(object, "/metadata/uid");
  std::string version = core::text_at(spec, "/kubernetes/version");
  std::int64_t port = core::integer_at(spec, "/networkProfile/port", 6443);
  std::int64_t replicas = core::integer_at(pods, "/replicas", 2);

  std::string path() const {
    return fmt::format("{}/namespaces/{}/tenantcontrolplanes/{}", by.root(), namespace_name, name);
  }
  std::string path(std::string_view plural, std::string_view suffix = "") const {
    return fmt::format("{}/namespaces/{}/{}/{}{}", plural == "deployments" ? "/apis/apps/v1" : "/api/v1",
                       namespace_name, plural, name, suffix);
  }
  std::string finalizer() const { return "finalizer." + by.group; }
  Json selector() const { return {{by.group + "/name", name}}; }
  std::string range(const std::string& key, const char* fallback) const {
    const std::string written = core::text_at(spec, "/networkProfile/" + key);
    return written.empty() ? fallback : written;
  }

  Json owned(const char* api_version, const char* kind, const std::string& suffix, const Json& more = {}) const {
    const Json owner = {{"apiVersion", by.group + "/v1alpha1"},
                        {"kind", "TenantControlPlane"},
                        {"name", name},
                        {"uid", uid},
                        {"controller", true}};
    return {{"apiVersion", api_version},
            {"kind", kind},
            {"metadata",
             {{"name", name + suffix},
              {"ownerReferences", Json::array({owner})},
              {"labels", merged(selector(), core::at(more, "/labels"))},
              {"annotations", merged(Json::object(), core::at(more, "/annotations"))}}}};
  }
};

// What the real operator's webhook refuses at once.
Result<> admit(const Tenant& tenant) {
  const Result<core::Version> version = core::parse_version(tenant.version);
  if (!version || !version->patch) return fail(fmt::format("'{}' is no version with a patch", tenant.version));
  if (version->minor > tenant.by.newest_minor)
    return fail(fmt::format("this operator runs Kubernetes up to 1.{}", tenant.by.newest_minor));
  std::string store = core::text_at(tenant.spec, "/dataStore");
  if (store.empty()) store = "default";
  if (!tenant.by.api.get(tenant.by.root() + "/datastores/" + store)) return fail("there is no DataStore " + store);
  return {};
}

Json tenant_service(const Tenant& tenant) {
  const Json& wanted = core::at(tenant.spec, "/controlPlane/service");
  Json service = tenant.owned("v1", "Service", "", core::at(wanted, "/additionalMetadata"));
  Json& spec = service["spec"] = {{"type", core::at(wanted, "/serviceType")}, {"selector", tenant.selector()}};
  spec["ports"].push_back({{"name", "kube-apiserver"}, {"port", tenant.port}});
  if (!tenant.konnectivity.is_null())
    spec["ports"].push_back(
        {{"name", "konnectivity-server"}, {"port", core::integer_at(tenant.konnectivity, "/server/port", 8132)}});
  if (const Json& ranges = core::list_at(tenant.spec, "/networkProfile/loadBalancerSourceRanges"); !ranges.empty())
    spec["loadBalancerSourceRanges"] = ranges;
  return service;
}

// An extra argument takes the place of the operator's own of that name.
Json arguments_of(const Tenant& tenant, const std::string& component, Flags flags) {
  for (const Json& each : core::list_at(tenant.pods, "/extraArgs/" + component)) {
    const std::string text = core::text_at(each, "");
    const std::size_t sign = std::min(text.find('='), text.size());
    flags[text.substr(0, sign)] = text.substr(std::min(sign + 1, text.size()));
  }
  Json arguments = Json::array();
  for (const auto& [flag, value] : flags) arguments.push_back(value.empty() ? flag : fmt::format("{}={}", flag, value));
  return arguments;
}

// The names of the Secrets that the API server has mounted, by the folder.
Flags mounts_of(const Tenant& tenant) {
  Flags mounts;
  for (const Json& mount : core::list_at(tenant.pods, "/additionalVolumeMounts/apiServer")) {
    for (const Json& volume : core::list_at(tenant.pods, "/additionalVolumes")) {
      if (core::at(volume, "/name") == core::at(mount, "/name"))
        mounts[core::text_at(mount, "/mountPath")] = core::text_at(volume, "/secret/secretName");
    }
  }
  return mounts;
}

// Kubernetes allows no slash in a Secret's name or keys. Without its Secret a real pod would not start either.
Result<> write_mounts(const Tenant& tenant) {
  for (const auto& [path, name] : mounts_of(tenant)) {
    const Json secret = TRY(
        tenant.by.api.get(fmt::format("/api/v1/namespaces/{}/secrets/{}", tenant.namespace_name, http::escape(name))));
    const std::filesystem::path folder =
        tenant.by.folder / tenant.uid / "secrets" / core::text_at(secret, "/metadata/name");
    for (const auto& [key, value] : core::at(secret, "/data").items()) {
      const std::string content = TRY(pki::from_base64(core::text_at(value, "")));
      if (core::read_file(folder / key) != content) TRY(core::replace_file(folder / key, content));
    }
  }
  return {};
}

Json plan_of(const Tenant& tenant, const std::string& address) {
  const std::string services = tenant.range("serviceCidr", "10.96.0.0/16");
  const std::string pods = tenant.range("podCidr", "10.244.0.0/16");
  const core::Cidr service_range = core::parse_cidr(services).value_or(core::Cidr());
  Json hosts = {"127.0.0.1",
                "localhost",
                address,
                fmt::to_string(service_range.at(1)),
                "kubernetes",
                "kubernetes.default",
                "kubernetes.default.svc",
                fmt::format("{}.{}.svc", tenant.name, tenant.namespace_name)};
  for (const Json& host : core::list_at(tenant.spec, "/networkProfile/certSANs")) hosts.push_back(host);
  std::vector<std::string> plugins;
  for (const Json& each : core::list_at(tenant.spec, "/kubernetes/admissionControllers"))
    plugins.push_back(core::text_at(each, ""));
  Json dns = core::list_at(tenant.spec, "/networkProfile/dnsServiceIPs");
  if (dns.empty()) dns.push_back(fmt::to_string(service_range.at(10)));

  Flags api_server{{"--enable-bootstrap-token-auth", "true"},
                   {"--kubelet-preferred-address-types", "InternalIP,ExternalIP,Hostname"},
                   {"--service-cluster-ip-range", services}};
  if (!plugins.empty()) api_server["--enable-admission-plugins"] = core::join(plugins, ",");
  const Flags controller_manager{{"--allocate-node-cidrs", "true"},
                                 {"--cluster-cidr", pods},
                                 {"--cluster-name", tenant.name},
                                 {"--controllers", "*,bootstrapsigner,tokencleaner"},
                                 {"--service-cluster-ip-range", services}};
  return {{"uid", tenant.uid},
          {"name", tenant.name},
          {"version", tenant.version},
          {"address", address},
          {"port", tenant.port},
          {"hosts", hosts},
          {"pods", pods},
          {"services", services},
          {"dns", dns},
          {"cgroupDriver", core::text_at(tenant.spec, "/kubernetes/kubelet/cgroupfs")},
          {"coreDNS", !core::at(tenant.spec, "/addons/coreDNS").is_null()},
          {"kubeProxy", !core::at(tenant.spec, "/addons/kubeProxy").is_null()},
          {"agentTolerations",
           tenant.konnectivity.is_null() ? Json() : core::list_at(tenant.konnectivity, "/agent/tolerations")},
          {"mounts", mounts_of(tenant)},
          {"apiServer", arguments_of(tenant, "apiServer", api_server)},
          {"controllerManager", arguments_of(tenant, "controllerManager", controller_manager)},
          {"scheduler", arguments_of(tenant, "scheduler", {})}};
}

Json tenant_pod(const Tenant& tenant, const Json& plan) {
  Json pod = {
      {"metadata", {{"labels", merged(tenant.selector(), core::at(tenant.pods, "/podAdditionalMetadata/labels"))}}},
      {"spec", {{"readinessGates", Json::array({{{"conditionType", kubernetes::start_gate}}})}}}};
  pod["metadata"]["labels"][role_label] = "control-plane";
  core::put(pod, plan_pointer, core::dump(plan));
  for (const auto& [key, program] : Flags{{"apiServer", "kube-apiserver"},
                                          {"controllerManager", "kube-controller-manager"},
                                          {"scheduler", "kube-scheduler"}}) {
    pod["spec"]["containers"].push_back(
        {{"name", program},
         {"image", fmt::format("registry.k8s.io/{}:{}", program, tenant.version)},
         {"args", plan.at(key)},
         {"resources", merged(Json::object(), core::at(tenant.pods, "/resources/" + key))}});
  }
  for (const char* key : {"nodeSelector", "tolerations", "affinity"}) {
    if (tenant.pods.contains(key)) pod["spec"][key] = tenant.pods.at(key);
  }
  for (const Json& spread : core::list_at(tenant.pods, "/topologySpreadConstraints"))
    pod["spec"]["topologySpreadConstraints"].push_back(
        merged({{"labelSelector", {{"matchLabels", tenant.selector()}}}}, spread));
  return pod;
}

Json tenant_deployment(const Tenant& tenant, const std::string& address) {
  Json deployment = tenant.owned("apps/v1", "Deployment", "", core::at(tenant.pods, "/additionalMetadata"));
  deployment["metadata"]["labels"][role_label] = "control-plane";
  deployment["spec"] = {{"replicas", tenant.replicas},
                        {"selector", {{"matchLabels", tenant.selector()}}},
                        {"strategy", {{"rollingUpdate", {{"maxSurge", "100%"}, {"maxUnavailable", 0}}}}},
                        {"template", tenant_pod(tenant, plan_of(tenant, address))}};
  return deployment;
}

// As computeStatus in k8s_deployment_resource.go.
std::string state_of(const Tenant& tenant, const Json& deployment) {
  const auto count = [&](const char* key) { return core::integer_at(deployment, fmt::format("/status/{}", key)); };
  const std::string running = core::text_at(tenant.object, "/status/kubernetesResources/version/version");
  if (tenant.replicas == 0) return "Sleeping";
  if (count("readyReplicas") == 0) return "NotReady";
  if (count("observedGeneration") == core::integer_at(deployment, "/metadata/generation") &&
      count("replicas") == tenant.replicas && count("updatedReplicas") == tenant.replicas &&
      count("readyReplicas") == tenant.replicas)
    return "Ready";
  return running.empty() ? "Provisioning" : running != tenant.version ? "Upgrading" : "Unknown";
}

Result<bool> publish_status(const Tenant& tenant, const Json& deployment, const std::string& endpoint) {
  const std::string state = state_of(tenant, deployment);
  const Json place = {{"name", tenant.name}, {"namespace", tenant.namespace_name}};
  Json resources = {
      {"version", {{"status", state}}},
      {"service", merged(place, {{"port", tenant.port}})},
      {"deployment", merged(place, {{"selector", fmt::format("{}/name={}", tenant.by.group, tenant.name)}})}};
  if (state == "Ready") resources["version"]["version"] = tenant.version;
  for (const std::string key : {"replicas", "updatedReplicas", "readyReplicas"})
    resources["deployment"][key] = core::integer_at(deployment, "/status/" + key);
  const Json status = {{"controlPlaneEndpoint", endpoint},
                       {"kubernetesResources", resources},
                       {"certificates", {{"ca", {{"secretName", tenant.name + "-ca"}}}}},
                       {"kubeconfig", {{"admin", {{"secretName", tenant.name + "-admin-kubeconfig"}}}}}};
  Json after = core::at(tenant.object, "/status");
  after.merge_patch(status);
  if (after != core::at(tenant.object, "/status"))
    TRY(tenant.by.api.merge_patch(tenant.path() + "/status", {{"status", status}}));
  return state == "Ready";
}

}  // namespace

Result<bool> TenantOperator::reconcile(const Json& object) const {
  const Tenant tenant{*this, object};
  TRY(kubernetes::set_finalizer(api, tenant.path(), object, tenant.finalizer(), true));
  TRY(admit(tenant));
  const Json service = TRY(api.apply(tenant.path("services"), tenant_service(tenant), "operator"));
  std::string address = core::text_at(tenant.spec, "/networkProfile/address");
  if (address.empty()) {
    const bool is_balanced = core::text_at(service, "/spec/type") == "LoadBalancer";
    address = core::text_at(service, is_balanced ? "/status/loadBalancer/ingress/0/ip" : "/spec/clusterIP");
  }
  if (address.empty()) return false;
  const std::string endpoint = fmt::format("{}:{}", address, tenant.port);
  TRY(publish_keys({api, folder / tenant.uid, tenant.path("secrets"),
                    [&](const std::string& ending) { return tenant.owned("v1", "Secret", ending); },
                    fmt::format("{}.{}.svc:{}", tenant.name, tenant.namespace_name, tenant.port), endpoint}));
  TRY(write_mounts(tenant));
  const Json deployment = TRY(api.apply(tenant.path("deployments"), tenant_deployment(tenant, address), "operator"));
  return publish_status(tenant, deployment, endpoint);
}

// The garbage collector would delete them too, but it learns of a new kind only every half minute.
Result<> TenantOperator::finalize(const Json& object) const {
  const Tenant tenant{*this, object};
  for (const char* plural : {"deployments", "services"}) TRY(api.remove(tenant.path(plural)));
  for (const char* ending : key_secrets) TRY(api.remove(tenant.path("secrets", ending)));
  std::error_code ignored;
  std::filesystem::remove_all(folder / tenant.uid, ignored);
  return kubernetes::set_finalizer(api, tenant.path(), object, tenant.finalizer(), false);
}

}  // namespace azkctl::local::addons
