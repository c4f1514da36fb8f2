#include "local/addons/cloud_controller.h"

#include <nlohmann/json.hpp>

#include "local/addons/balancer.h"
#include "local/kubernetes/load_balancers.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::addons {
namespace {

// cmd/cloud-controller-manager/app/controllermanager.go prefers the file, and reads a Secret only to reload it.
Result<std::string> controllers_config(const Cluster& cluster, const Worker& worker) {
  if (const std::string file = worker.flag("cloud-config"); !file.empty()) return cluster.read_file(worker, file);
  const std::string secret = worker.flag("cloud-config-secret-name");
  if (secret.empty() || worker.flag("enable-dynamic-reloading") != "true")
    return fail("no azure.json: set cloudConfig, or both cloudConfigSecretName and enableDynamicReloading");
  return cluster.read_secret("kube-system", secret);
}

// It asks Azure for the region's zones as it starts, so it needs a token then.
Result<Provider> start_provider(const Cluster& cluster, const Worker& worker, const std::string& text) {
  const CloudConfig config = TRY(parse_cloud_config(text));
  const Caller caller(cluster.cloud, worker.host, config);
  TRY(caller.check_token());
  return Provider{.caller = caller, .config = config, .cluster_name = worker.flag("cluster-name")};
}

std::vector<Backend> backends_of(const Cluster& cluster, const CloudConfig& config) {
  std::vector<Backend> backends;
  for (const auto& [name, node] : cluster.nodes) {
    const auto machine = cluster.machines.find(name);
    if (machine == cluster.machines.end() || core::text_at(*node, "/spec/providerID").empty()) continue;
    const Json& labels = core::at(*node, "/metadata/labels");
    backends.push_back(
        {.machine = machine->second,
         .excluded = labels.contains("node.kubernetes.io/exclude-from-external-load-balancers") ||
                     (config.excludes_control_planes && labels.contains("node-role.kubernetes.io/control-plane"))});
  }
  return backends;
}

Result<> sync_service(const Cluster& cluster, const Provider& provider, const Json& service,
                      std::span<const Backend> backends) {
  const std::string path = kubernetes::path_of("services", service);
  if (!kubernetes::wants_balancer(service)) {
    TRY(delete_balancer(provider, service));
    return kubernetes::set_finalizer(cluster.api, path, service, kubernetes::balancer_finalizer, false);
  }
  TRY(kubernetes::set_finalizer(cluster.api, path, service, kubernetes::balancer_finalizer, true));
  return kubernetes::show_address(cluster.api, service, TRY(ensure_balancer(provider, service, backends)));
}

// Like the real one, this looks at Azure only when a Service, the nodes or the configuration have changed.
void sync_services(Cluster& cluster, const Provider& provider, std::string inputs) {
  const std::vector<Backend> backends = backends_of(cluster, provider.config);
  for (const Backend& backend : backends) inputs += backend.machine.uid + (backend.excluded ? "-" : "+");
  for (const auto& [name, document] : cluster.services) {
    const Json& service = *document;
    if (!kubernetes::wants_balancer(service) && !kubernetes::has_finalizer(service, kubernetes::balancer_finalizer))
      continue;
    const Json state = {inputs, core::at(service, "/spec"), core::at(service, "/metadata/annotations"),
                        kubernetes::is_being_deleted(service)};
    cluster.reconcile(service, "SyncLoadBalancerFailed", core::dump(state),
                      [&] { return sync_service(cluster, provider, service, backends); });
  }
}

// Only a Node that is not Ready is looked up.
void delete_lost_nodes(Cluster& cluster, const Provider& provider) {
  constexpr std::string_view scheme = "azure://";
  for (const auto& [name, node] : cluster.nodes) {
    const std::string id = core::text_at(*node, "/spec/providerID");
    if (kubernetes::is_ready(*node) || !id.starts_with(scheme)) continue;
    cluster.reconcile(*node, "DeletingNodeFailed", std::to_string(cluster.cloud.revision()), [&]() -> Result<> {
      if (!TRY(provider.caller.find(id.substr(scheme.size())))->is_null()) return {};
      return cluster.api.remove(kubernetes::path_of("nodes", *node));
    });
  }
}

}  // namespace

void run_cloud_controller(Cluster& cluster) {
  bool has_leader = false;
  for (const Worker& worker : cluster.workers("cloud-controller-manager")) {
    const Result<std::string> text = controllers_config(cluster, worker);
    const Result<Provider> provider =
        text.and_then(std::bind_front(start_provider, std::cref(cluster), std::cref(worker)));
    if (!cluster.stays_running(worker, provider.transform([](const Provider&) {})) || std::exchange(has_leader, true))
      continue;
    cluster.renew_lease(worker, "cloud-controller-manager");
    sync_services(cluster, *provider, worker.container_id() + *text);
    delete_lost_nodes(cluster, *provider);
  }
}

}  // namespace azkctl::local::addons
