#include "local/kubernetes/control_plane.h"

#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/pki/digest.h"
#include "local/azure/aks/cluster_access.h"
#include "local/kubernetes/loopback.h"
#include "local/kubernetes/objects.h"

namespace azkctl::local::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view egress_configuration =
#include "local/kubernetes/egress.yaml.inc"
    ;

// Sockets in the cluster's folder, which only its owner can enter. etcd wants their names to look like HOST:PORT.
constexpr auto client_socket = "etcd-clients:0";
constexpr auto peer_socket = "etcd-peers:0";

}  // namespace

Json kubeconfig_of(const kube::Access& access) {
  const Json cluster = {{"server", access.server},
                        {"certificate-authority-data", pki::base64(access.connection.ca_pem)}};
  const http::Connection& tls = access.connection;
  const Json user = !access.token.empty() ? Json{{"token", access.token.reveal()}}
                                          : Json{{"client-certificate-data", pki::base64(tls.client_certificate_pem)},
                                                 {"client-key-data", pki::base64(tls.client_key_pem.reveal())}};
  return {{"apiVersion", "v1"},
          {"kind", "Config"},
          {"current-context", "local"},
          {"clusters", Json::array({{{"name", "local"}, {"cluster", cluster}}})},
          {"users", Json::array({{{"name", "local"}, {"user", user}}})},
          {"contexts", Json::array({{{"name", "local"}, {"context", {{"cluster", "local"}, {"user", "local"}}}}})}};
}

Setup aks_setup(const Json& cluster) {
  const std::string name = core::text_at(cluster, "/properties/fqdn");
  Setup setup{
      .hosts = {"127.0.0.1", "localhost", name},
      .api_server = {"--anonymous-auth=false", "--service-account-issuer=" + azure::issuer_of(cluster),
                     "--service-account-issuer=https://" + name,
                     "--service-cluster-ip-range=" + core::text_at(cluster, "/properties/networkProfile/serviceCidr")}};
  if (std::string host = core::text_at(cluster, "/properties/privateFQDN"); !host.empty())
    setup.hosts.push_back(std::move(host));
  return setup;
}

Result<ControlPlane> ControlPlane::start(const Programs& programs, const std::filesystem::path& folder,
                                         const Setup& setup, core::Clock& clock, const std::stop_token& stop) {
  ControlPlane plane = TRY(start_storage(programs, folder, setup));
  TRY(plane.run_api(setup));
  // Controllers that start before the API serves back off for seconds.
  TRY(plane.await("/api/v1/namespaces/default/services/kubernetes", clock, stop));
  TRY(plane.run_controllers(setup));
  // Pods are refused until their namespace has this account.
  TRY(plane.await("/api/v1/namespaces/default/serviceaccounts/default", clock, stop));
  return plane;
}

Result<ControlPlane> ControlPlane::start_storage(const Programs& programs, const std::filesystem::path& folder,
                                                 const Setup& setup) {
  ControlPlane plane(programs, folder);
  TRY(plane.write_files(setup));
  TRY(plane.run_storage(setup));
  return plane;
}

kube::Access ControlPlane::access() const {
  return {.server = fmt::format("https://127.0.0.1:{}", server_.port),
          .connection = {.ca_pem = server_.authority},
          .token = server_.token};
}

Result<> ControlPlane::check() {
  for (auto& [name, child] : children_) {
    if (child.running()) continue;
    const std::string log = file(name + ".log");
    return fail(fmt::format("{} ended: {}", name, process::last_log_line(log)), "see " + log);
  }
  return {};
}

Result<> ControlPlane::write_files(const Setup& setup) {
  const pki::Identity authority = TRY(keep_authority(folder_, "ca"));
  const pki::Identity serving = TRY(pki::issue(authority, {.name = "apiserver", .hosts = setup.hosts}));
  const pki::Identity client = TRY(pki::issue(authority, {.name = "masterclient", .organization = "system:masters"}));
  const int port = TRY(keep_port(folder_));
  server_ = {.port = port,
             .authority = authority.certificate,
             .client_certificate = client.certificate,
             .client_key = client.key,
             .token = core::Secret(pki::hex(pki::sha256("token" + authority.key.reveal())))};

  TRY(core::replace_file(file("apiserver.pem"), serving.certificate + serving.key.reveal()));
  TRY(core::replace_file(file("client.pem"), client.certificate + client.key.reveal()));
  TRY(core::replace_file(file("tokens.csv"), server_.token.reveal() + ",masterclient,masterclient,system:masters\n"));
  TRY(core::replace_file(file("egress.yaml"), egress_configuration));
  return core::replace_file(file("kubeconfig"), core::dump(kubeconfig_of(access())));
}

Result<> ControlPlane::run(const std::filesystem::path& program, std::vector<std::string> arguments) {
  const std::string name = program.filename();
  process::Child child = TRY(process::Child::start({.program = program,
                                                    .arguments = std::move(arguments),
                                                    .folder = folder_,
                                                    .log = file(name + ".log"),
                                                    .shared_descriptor = programs_.shared_descriptor},
                                                   process::Role::Worker));
  children_.emplace_back(name, std::move(child));
  return {};
}

std::string ControlPlane::account_file(const char* own, const char* otherwise) const {
  std::error_code ignored;
  return file(std::filesystem::exists(file(own), ignored) ? own : otherwise);
}

// etcd syncs each write, so killing it loses nothing.
Result<> ControlPlane::run_storage(const Setup& setup) {
  std::error_code ignored;
  for (const auto* socket : {client_socket, peer_socket, storage_socket})
    std::filesystem::remove(file(socket), ignored);
  const std::string peers = fmt::format("unix://{}", peer_socket);
  std::string clients = fmt::format("unix://{}", client_socket);
  std::vector<std::string> arguments{"--data-dir=" + file("etcd"),
                                     "--logger=zap",
                                     "--log-level=warn",
                                     "--advertise-client-urls=" + clients,
                                     "--listen-peer-urls=" + peers,
                                     "--initial-advertise-peer-urls=" + peers,
                                     "--initial-cluster=default=" + peers,
                                     "--heartbeat-interval=20",
                                     "--election-timeout=100"};
  if (const auto& authority = setup.storage_authority) {
    const pki::Identity serving = TRY(pki::issue(*authority, {.name = "etcd", .hosts = {"localhost"}}));
    TRY(core::replace_file(file("etcd.pem"), serving.certificate + serving.key.reveal()));
    TRY(core::replace_file(file("etcd-ca.crt"), authority->certificate));
    clients += fmt::format(",unixs://{}", storage_socket);
    arguments.insert(arguments.end(), {"--cert-file=etcd.pem", "--key-file=etcd.pem", "--trusted-ca-file=etcd-ca.crt",
                                       "--client-cert-auth", "--enable-grpc-gateway=false"});
  }
  arguments.push_back("--listen-client-urls=" + clients);
  return run(programs_.etcd, std::move(arguments));
}

// A loopback advertise address is accepted only without an endpoint reconciler.
Result<> ControlPlane::run_api(const Setup& setup) {
  std::vector<std::string> arguments = setup.api_server;
  arguments.insert(
      arguments.end(),
      {"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
       fmt::format("--secure-port={}", server_.port), fmt::format("--etcd-servers=unix://{}", client_socket),
       "--egress-selector-config-file=" + file("egress.yaml"), "--tls-cert-file=" + file("apiserver.pem"),
       "--tls-private-key-file=" + file("apiserver.pem"), "--client-ca-file=" + file("ca.crt"),
       "--token-auth-file=" + file("tokens.csv"), "--authorization-mode=Node,RBAC",
       "--service-account-key-file=" + account_file("sa.pub", "ca.crt"),
       "--service-account-signing-key-file=" + account_file("sa.key", "ca.key"),
       "--kubelet-client-certificate=" + file("client.pem"), "--kubelet-client-key=" + file("client.pem"),
       "--allow-privileged"});
  return run(programs_.api_server, std::move(arguments));
}

// They get no port, as the default ones would clash between clusters, and a client rate at which pods bind at once.
Result<> ControlPlane::run_controllers(const Setup& setup) {
  std::vector<std::string> arguments{"--kubeconfig=" + file("kubeconfig"), "--secure-port=0", "--leader-elect=false",
                                     "--kube-api-qps=2000", "--kube-api-burst=4000"};
  // A pod whose wake-up the scheduler misses would otherwise wait five minutes for its next try.
  std::vector<std::string> of_scheduler = arguments;
  of_scheduler.emplace_back("--pod-max-in-unschedulable-pods-duration=5s");
  of_scheduler.insert_range(of_scheduler.begin(), setup.scheduler);
  TRY(run(programs_.scheduler, std::move(of_scheduler)));
  arguments.insert(
      arguments.end(),
      {"--root-ca-file=" + file("ca.crt"), "--service-account-private-key-file=" + account_file("sa.key", "ca.key"),
       "--cluster-signing-cert-file=" + file("ca.crt"), "--cluster-signing-key-file=" + file("ca.key"),
       "--flex-volume-plugin-dir=" + file("flex")});  // It makes this folder, by default under /usr.
  arguments.insert_range(arguments.begin(), setup.controller_manager);
  return run(programs_.controller_manager, std::move(arguments));
}

Result<> ControlPlane::await(const std::string& path, core::Clock& clock, const std::stop_token& stop) {
  // An API server without etcd accepts connections and answers none, so each try is short.
  const auto transport = http::make_curl_transport(access().connection);
  const http::Request probe{
      .url = access().server + path, .headers = {{"Authorization", "Bearer " + server_.token.reveal()}}, .timeout = 2s};
  const core::Time deadline = clock.now() + 3min;
  while (!transport->send(probe, stop).value_or(http::Response()).ok()) {
    TRY(check());
    if (clock.now() > deadline)
      return fail("Kubernetes did not start in three minutes", "see the logs in " + folder_.string());
    if (!clock.sleep_for(100ms, stop)) return core::interrupted();
  }
  return {};
}

}  // namespace azkctl::local::kubernetes
