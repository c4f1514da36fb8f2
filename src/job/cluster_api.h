// Credentials and a client for one cluster's Kubernetes API.
#pragma once

#include <mutex>
#include <optional>

#include "clients/kube/kubeconfig.h"
#include "job/session.h"

namespace azkctl {

// The group that kubeadm binds to cluster-admin.
inline constexpr auto administrators = "kubeadm:cluster-admins";

// Who a personal certificate is for.
struct Person {
  std::string name;
  std::string group;
  core::Duration lifetime;
};

// Finds the credentials and the route when they are first needed. Safe to use from many threads.
class ClusterApi {
 public:
  ClusterApi(const Session& session, ResourceId cluster) : session_(session), cluster_(std::move(cluster)) {}
  virtual ~ClusterApi() = default;

  // For people, so they name the API's own address. Getting them only reads.
  Result<kube::Credentials> credentials();

  // Like `credentials`, but it may write to get them.
  virtual Result<kube::Credentials> sign_in() { return credentials(); }

  // The same for the local administrator, whom Microsoft Entra ID does not know.
  virtual Result<kube::Credentials> admin_credentials() { return sign_in(); }

  // A new certificate, which azkctl does not keep.
  virtual Result<kube::Credentials> personal_credentials(const Person& person);

  // Through the bastion, for as long as this lives. Returns the server to name in a kubeconfig.
  virtual Result<std::string> open_tunnel();
  virtual bool has_tunnel() { return false; }

  void forget();  // The credentials have changed.

  Result<kube::Client> client();
  Result<kube::Client> probed_client();  // After a brief look at whether the address answers.

  // For a program that this run starts. It may lead through a tunnel that ends with the run.
  Result<core::Secret> kubeconfig();

 protected:
  const Session& session() const { return session_; }

 private:
  struct Route {
    core::Secret kubeconfig;
    kube::Client client;
  };

  virtual Result<core::Secret> fetch_kubeconfig() = 0;
  virtual Result<core::Secret> find_route(const core::Secret& kubeconfig) { return kubeconfig; }
  Result<Route> route();

  const Session& session_;
  ResourceId cluster_;
  std::mutex mutex_;  // Never held during a request.
  std::optional<kube::Credentials> credentials_;
  std::optional<Route> route_;
};

// An address that is not routed from here never answers, so a probe needs a short timeout.
inline constexpr auto probe_timeout = std::chrono::seconds(4);

// Also for a second context of the cluster, whose names end in `suffix`.
kube::Credentials named_after(const ResourceId& cluster, core::Secret kubeconfig, const std::string& suffix = {});

// Whether the error says only that the API cannot be used from this machine.
bool is_out_of_reach(const Error& error);

// Whether the same request to Kubernetes may succeed in a moment.
bool is_transient(const Error& error);

}  // namespace azkctl
