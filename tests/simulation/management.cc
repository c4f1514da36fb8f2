#include "tests/simulation/management.h"

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/resource_id.h"
#include "base/pki/digest.h"
#include "blueprint/machines/tenant_objects.h"
#include "clients/kube/kubeconfig.h"

namespace azkctl::simulation {
namespace {

// Made once, because a certificate holds the real time, and one seed must give the same requests twice.
const std::array tenant_authorities{pki::make_authority("shop"), pki::make_authority("shop")};

const std::string tenant_pods = "/apis/apps/v1/namespaces/shop/deployments/shop";

http::Response served_in_namespaces(std::initializer_list<std::string> kinds) {
  Json resources = Json::array();
  for (const std::string& kind : kinds)
    resources.push_back({{"name", core::lower(kind) + "s"}, {"kind", kind}, {"namespaced", true}, {"verbs", {"list"}}});
  return {200, {}, core::dump({{"resources", resources}})};
}

http::Response served_groups() {
  const Json group{{"name", "steward.butlerlabs.dev"},
                   {"preferredVersion", {{"groupVersion", "steward.butlerlabs.dev/v1alpha1"}}}};
  return {200, {}, core::dump({{"groups", Json::array({group})}})};
}

}  // namespace

Management::Management(local::azure::Cloud& cloud, core::Clock& clock, Kubernetes& tenant, Guests& guests)
    : cluster(cloud, clock), cloud_(cloud), clock_(clock), tenant_(tenant), guests_(guests) {
  tenant_.is_hosted = true;
}

Result<http::Response> Management::serve(const http::Request& request) {
  cluster.follow_cloud();
  const std::string target = request.url.substr(request.url.find('/', std::string_view("https://").size()));
  const std::string path = target.substr(0, target.find('?'));
  const auto items = [](const Json& list) { return http::Response{200, {}, core::dump({{"items", list}})}; };
  if (!cluster.is_up) return cluster.serve(request);
  if (path == "/apis") return served_groups();
  if (path == "/api/v1") return served_in_namespaces({"Service", "ServiceAccount", "ConfigMap"});
  if (path == "/apis/rbac.authorization.k8s.io/v1") return served_in_namespaces({"Role", "RoleBinding"});
  if (path == "/apis/batch/v1") return served_in_namespaces({"CronJob"});
  if (path == steward_root) return served_in_namespaces({"TenantControlPlane"});
  const Json store{{"metadata", {{"name", "default"}}},
                   {"spec", {{"driver", driver}, {"endpoints", {"etcd.example:2379"}}, {"tlsConfig", Json::object()}}}};
  if (path == steward_root + "/datastores") return items(Json::array({store}));
  if (path == steward_root + "/datastores/default" && !cluster.objects.contains(path))
    return http::Response{200, {}, core::dump(store)};
  if (path == steward_root + "/tenantcontrolplanes") return items(in_all_namespaces("tenantcontrolplanes"));
  if (path != "/apis/apps/v1/deployments") return cluster.serve(request);
  Json installed = Json::array();
  for (const char* name : {"cert-manager", "steward"}) {
    installed.push_back({{"status", {{"readyReplicas", 1}}}});
    core::put(installed.back(), "/spec/template/metadata/labels/app.kubernetes.io~1name", name);
  }
  return items(installed);
}

Json Management::in_all_namespaces(const std::string& plural) const {
  Json found = Json::array();
  for (const auto& [path, object] : cluster.objects) {
    if (path.contains("/" + plural + "/")) found.push_back(object);
  }
  return found;
}

Json Management::plane() const {
  return cluster.objects.contains(plane_path) ? cluster.objects.at(plane_path) : Json();
}

void Management::step() {
  cluster.follow_cloud();
  follow_public_service();
  run_jobs();
  if (cluster.objects.contains(plane_path)) {
    operate(cluster.objects[plane_path]);
    return;
  }
  if (std::exchange(spec_, nullptr).is_null()) return;
  cluster.objects.erase(tenant_pods);
  for (const char* secret : {"ca", "admin-kubeconfig"})
    cluster.objects.erase(tenant_namespace + "/secrets/shop-" + secret);
  tenant_.is_up = false;
  tenant_.objects.clear();
}

void Management::lose(const std::string& path) {
  std::erase_if(cluster.objects, [&](const auto& each) { return each.first.contains(path); });
  step();
}

void Management::follow_public_service() {
  const auto service = cluster.objects.find(tenant_namespace + "/services/shop-public");
  if (service == cluster.objects.end()) {
    if (!address_id_.empty()) std::ignore = cloud_.remove(std::exchange(address_id_, ""));
    return;
  }
  if (!address_id_.empty()) return;
  const core::Document managed = cloud_.resources(std::string(types::managed_cluster)).at(0);
  const ResourceId group = ResourceId(core::text_at(*managed, "/id"))
                               .subscription()
                               .child(types::group, core::text_at(*managed, "/properties/nodeResourceGroup"));
  Json body{{"location", "eastus2"}};
  body["properties"]["dnsSettings"]["domainNameLabel"] =
      service->second["metadata"]["annotations"]["service.beta.kubernetes.io/azure-dns-label-name"];
  address_id_ = group.provided(types::public_ip, "kubernetes-shop").text();
  body["tags"]["k8s-azure-service"] = "shop/shop-public";
  const core::Document address = cloud_.put(address_id_, body).value();
  service->second["status"]["loadBalancer"]["ingress"][0]["ip"] = core::at(*address, "/properties/ipAddress");
}

// As with Steward, the status still describes the old spec for the first seconds after a change.
void Management::operate(Json& plane) {
  using namespace std::chrono_literals;
  const Json& pods = plane["spec"]["controlPlane"]["deployment"];
  if (std::exchange(spec_, plane["spec"]) != plane["spec"]) rolled_out_ = clock_.now() + 90s;
  if (clock_.now() < rolled_out_ - 80s) return;
  Json& deployment = cluster.objects[tenant_pods];
  deployment["metadata"] = {{"annotations", pods["additionalMetadata"]["annotations"]}};
  deployment["spec"]["replicas"] = pods["replicas"];
  publish_keys(plane);
  tenant_.is_up &= pods["replicas"] != 0;
  const bool is_done = pods_fit && pods["replicas"] != 0 && clock_.now() >= rolled_out_;
  for (const char* count : {"replicas", "updatedReplicas", "readyReplicas"})
    deployment["status"][count] = is_done ? pods["replicas"] : Json(0);
  Json& resources = plane["status"]["kubernetesResources"];
  resources["deployment"] = deployment["status"];
  resources["version"]["status"] = is_done ? "Ready" : "NotReady";
  if (is_done) publish_ready(plane);
  if (pods_fit) return;
  cluster.objects[tenant_namespace + "/events/unplaced"] = {
      {"involvedObject", {{"kind", "Pod"}, {"name", "shop-6d5-x"}}},
      {"reason", "FailedScheduling"},
      {"message", "2 Insufficient cpu"}};
}

// The operator keeps a CA Secret that exists already.
void Management::publish_keys(Json& plane) {
  if (plane["status"].contains("kubeconfig")) return;
  Json& kept = cluster.objects[tenant_namespace + "/secrets/shop-ca"];
  if (kept.is_null()) {
    const pki::Identity& made = tenant_authorities.at(authorities_++);
    kept = {{"metadata", {{"name", "shop-ca"}}},
            {"data", {{"ca.crt", pki::base64(made.certificate)}, {"ca.key", pki::base64(made.key.reveal())}}}};
  }
  for (const std::string name : {"shop-front-proxy-ca-certificate", "shop-sa-certificate"})
    cluster.objects.try_emplace(fmt::format("{}/secrets/{}", tenant_namespace, name),
                                Json{{"metadata", {{"name", name}}}, {"data", kept["data"]}});
  const auto part = [&](const char* key) { return pki::from_base64(kept["data"][key].get<std::string>()).value(); };
  std::string address = core::text_at(plane, blueprint::internal_address_pointer);
  if (address.empty()) address = fmt::format("10.224.0.{}", 9 + addresses_++);
  plane["status"]["controlPlaneEndpoint"] = address + ":6443";
  plane["status"]["kubeconfig"]["admin"]["secretName"] = "shop-admin-kubeconfig";
  const kube::Access admin{fmt::format("https://{}:6443", address),
                           {.ca_pem = part("ca.crt"),
                            .client_certificate_pem = part("ca.crt"),
                            .client_key_pem = core::Secret(part("ca.key"))}};
  cluster.objects[tenant_namespace + "/secrets/shop-admin-kubeconfig"]["data"]["admin.conf"] =
      pki::base64(kube::write_kubeconfig(admin).reveal());
}

void Management::publish_ready(Json& plane) {
  const std::string version = plane["spec"]["kubernetes"]["version"];
  if (versions.empty() || versions.back() != version) versions.push_back(version);
  guests_.hosted_api_server = core::parse_version(version).value();
  plane["status"]["kubernetesResources"]["version"]["version"] = version;
  if (std::exchange(tenant_.is_up, true)) return;
  for (const char* name : {"kube-system/configmaps/kubeadm-config", "kube-system/configmaps/kubelet-config",
                           "kube-public/configmaps/cluster-info"})
    tenant_.objects[fmt::format("/api/v1/namespaces/{}", name)] = Json::object();
}

}  // namespace azkctl::simulation
