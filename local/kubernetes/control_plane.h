// A real Kubernetes control plane on loopback, without privilege.
#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/core/clock.h"
#include "base/core/json.h"
#include "base/pki/certificate.h"
#include "base/process/child.h"
#include "clients/kube/client.h"
#include "local/azure/cloud.h"
#include "local/kubernetes/programs.h"

namespace azkctl::local::kubernetes {

// In its folder. The API server dials nodes, pods and Services only through whoever listens there.
inline constexpr auto egress_socket = "the-local-cloud-runs-no-containers";

// In its folder too. It speaks TLS as localhost.
inline constexpr auto storage_socket = "etcd-guests:0";

// What differs between control planes. An argument is overridden by one of the same name that they all need.
struct Setup {
  std::vector<std::string> hosts;  // For the API server's certificate.
  std::vector<std::string> api_server;
  std::vector<std::string> controller_manager;
  std::vector<std::string> scheduler;
  std::optional<pki::Identity> storage_authority;  // If set, etcd also admits its clients, at `storage_socket`.
};

// `cluster` is the managedClusters resource.
Setup aks_setup(const Json& cluster);

// JSON is a kubeconfig too.
Json kubeconfig_of(const kube::Access& access);

// Its programs run for as long as it does, and no longer than the thread that started it.
class ControlPlane {
 public:
  // Returns when pods can be made. The folder keeps the data, the keys and the port for the next start. Tokens are
  // signed with its sa.key, and checked with its sa.pub, if it has those.
  static Result<ControlPlane> start(const Programs& programs, const std::filesystem::path& folder, const Setup& setup,
                                    core::Clock& clock, const std::stop_token& stop);

  // Only its etcd, and returns at once.
  static Result<ControlPlane> start_storage(const Programs& programs, const std::filesystem::path& folder,
                                            const Setup& setup);

  const azure::ApiServer& server() const { return server_; }
  kube::Access access() const;

  // Fails if one of the programs has ended.
  Result<> check();

 private:
  ControlPlane(Programs programs, std::filesystem::path folder)
      : programs_(std::move(programs)), folder_(std::move(folder)) {}

  std::string file(std::string_view name) const { return (folder_ / name).string(); }
  Result<> write_files(const Setup& setup);
  Result<> run(const std::filesystem::path& program, std::vector<std::string> arguments);
  std::string account_file(const char* own, const char* otherwise) const;
  Result<> run_storage(const Setup& setup);
  Result<> run_api(const Setup& setup);
  Result<> run_controllers(const Setup& setup);
  Result<> await(const std::string& path, core::Clock& clock, const std::stop_token& stop);

  Programs programs_;
  std::filesystem::path folder_;
  azure::ApiServer server_;
  std::vector<std::pair<std::string, process::Child>> children_;  // By the program's name.
};

}  // namespace azkctl::local::kubernetes
