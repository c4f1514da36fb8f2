#include "local/addons/tenant_setup.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "base/process/run.h"

namespace azkctl::local::addons {
namespace {

Result<std::string> run_kubeadm(const TenantSetup& setup, std::vector<std::string> arguments) {
  const process::Output output =
      TRY(process::run({.program = setup.kubeadm, .arguments = std::move(arguments), .folder = setup.folder}, "",
                       std::chrono::minutes(1), setup.clock, setup.stop));
  if (!output.succeeded) return fail("kubeadm: " + core::printable(core::trim(output.errors)));
  return output.text;
}

std::string endpoint_in(const Json& plan) {
  return fmt::format("{}:{}", core::text_at(plan, "/address"), core::integer_at(plan, "/port"));
}

// The version is kubeadm's own, as the mirrors hold no other kube-proxy. kubeadm insists on making a token.
std::string kubeadm_file(const Json& plan, std::string_view version) {
  const Json init = {
      {"apiVersion", "kubeadm.k8s.io/v1beta4"},
      {"kind", "InitConfiguration"},
      {"bootstrapTokens", Json::array({{{"ttl", "1s"}}})},
      {"localAPIEndpoint", {{"advertiseAddress", plan.at("address")}, {"bindPort", plan.at("port")}}},
      {"nodeRegistration", {{"name", "hosted"}, {"criSocket", "unix:///run/containerd/containerd.sock"}}}};
  const Json cluster = {{"apiVersion", "kubeadm.k8s.io/v1beta4"},
                        {"kind", "ClusterConfiguration"},
                        {"clusterName", plan.at("name")},
                        {"kubernetesVersion", version},
                        {"controlPlaneEndpoint", endpoint_in(plan)},
                        {"networking", {{"podSubnet", plan.at("pods")}, {"serviceSubnet", plan.at("services")}}}};
  // The operators fill in the defaults of the Kubernetes that they were built with, whatever the tenant runs:
  // github.com/butlerdotdev/steward/blob/v0.4.0/internal/kubeadm/uploadconfig.go.
  const Json kubelet = {{"apiVersion", "kubelet.config.k8s.io/v1beta1"},
                        {"kind", "KubeletConfiguration"},
                        {"crashLoopBackOff", {{"maxContainerRestartPeriod", "5m0s"}}},
                        {"imagePullCredentialsVerificationPolicy", "NeverVerifyPreloadedImages"},
                        {"cgroupDriver", plan.at("cgroupDriver")},
                        {"clusterDNS", plan.at("dns")}};
  return fmt::format("{}\n---\n{}\n---\n{}\n", core::dump(init), core::dump(cluster), core::dump(kubelet));
}

Json konnectivity_agent(const Json& tolerations) {
  const Json labels = {{"k8s-app", "konnectivity-agent"}};
  const Json container = {{"name", "agent"}, {"image", "registry.k8s.io/kas-network-proxy/proxy-agent"}};
  const Json pod = {
      {"containers", Json::array({container})}, {"terminationGracePeriodSeconds", 1}, {"tolerations", tolerations}};
  return {
      {"apiVersion", "apps/v1"},
      {"kind", "DaemonSet"},
      {"spec",
       {{"selector", {{"matchLabels", labels}}}, {"template", {{"metadata", {{"labels", labels}}}, {"spec", pod}}}}}};
}

// By path. The API server listens on loopback, so what it would say of its own address is written for it.
std::map<std::string, Json> own_objects(const Json& plan) {
  std::map<std::string, Json> objects;
  objects["/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/kubeadm:cluster-admins"] = {
      {"apiVersion", "rbac.authorization.k8s.io/v1"},
      {"kind", "ClusterRoleBinding"},
      {"roleRef", {{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "ClusterRole"}, {"name", "cluster-admin"}}},
      {"subjects", Json::array({{{"kind", "Group"}, {"name", "kubeadm:cluster-admins"}}})}};
  objects["/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes"] = {
      {"apiVersion", "discovery.k8s.io/v1"},
      {"kind", "EndpointSlice"},
      {"metadata", {{"labels", {{"kubernetes.io/service-name", "kubernetes"}}}}},
      {"addressType", "IPv4"},
      {"endpoints", Json::array({{{"addresses", Json::array({plan.at("address")})}}})},
      {"ports", Json::array({{{"name", "https"}, {"port", plan.at("port")}}})}};
  if (const Json& tolerations = core::at(plan, "/agentTolerations"); !tolerations.is_null())
    objects["/apis/apps/v1/namespaces/kube-system/daemonsets/konnectivity-agent"] = konnectivity_agent(tolerations);
  return objects;
}

}  // namespace

Result<> set_up_tenant(const TenantSetup& setup, const Json& plan) {
  constexpr auto cluster_info = "/api/v1/namespaces/kube-public/configmaps/cluster-info";
  const kube::Client api = kube::connect(setup.access, setup.stop);
  const std::string version = TRY(run_kubeadm(setup, {"version", "--output=short"}));
  TRY(core::replace_file(setup.folder / "kubeadm.yaml", kubeadm_file(plan, core::trim(version))));
  std::vector<std::vector<std::string>> phases{{"upload-config", "all"}};
  // The phase bootstrap-token runs only once: it would point cluster-info at loopback again.
  if (!api.get("/apis/rbac.authorization.k8s.io/v1/namespaces/kube-public/rolebindings/"
               "kubeadm:bootstrap-signer-clusterinfo"))
    phases.push_back({"bootstrap-token", "--skip-token-print"});
  if (core::flag_at(plan, "/coreDNS")) phases.push_back({"addon", "coredns"});
  if (core::flag_at(plan, "/kubeProxy")) phases.push_back({"addon", "kube-proxy"});
  for (std::vector<std::string>& arguments : phases) {
    arguments.insert(arguments.begin(), {"init", "phase"});
    arguments.insert(arguments.end(), {"--config=kubeadm.yaml", "--kubeconfig=kubeconfig"});
    TRY(run_kubeadm(setup, arguments));
  }

  const Json server = {{"server", "https://" + endpoint_in(plan)},
                       {"certificate-authority-data", pki::base64(setup.access.connection.ca_pem)}};
  const Json published = {
      {"apiVersion", "v1"}, {"kind", "Config"}, {"clusters", Json::array({{{"name", ""}, {"cluster", server}}})}};
  TRY(api.merge_patch(cluster_info, {{"data", {{"kubeconfig", core::dump(published)}}}}));
  for (auto& [path, object] : own_objects(plan)) {
    object["metadata"]["name"] = path.substr(path.rfind('/') + 1);
    TRY(api.apply(path, object, "operator"));
  }
  return {};
}

}  // namespace azkctl::local::addons
