// The way into a self-managed cluster.
//
// Its authority's key never leaves the control plane. So the administrator's key is made here, and its certificate is
// signed there by a run command, which anyone with rights on the VMs can send. Both are kept for later runs.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "bootstrap/scripts.h"
#include "lifecycle/cluster_api.h"
#include "lifecycle/tunnel.h"

namespace azkctl::lifecycle {

// Tokens and certificates are renewed, or reported, when they have less than this left.
inline constexpr auto renewal_margin = std::chrono::days(60);

class KubeadmApi final : public ClusterApi {
 public:
  KubeadmApi(const Session& session, const blueprint::Site& site);

  Result<kube::Credentials> sign_in() override;

  // What a machine must know of the cluster to join it.
  struct Facts {
    bootstrap::Endpoint endpoint;
    std::string authority_hash;
    std::string version;
    ResourceId control_plane;  // Its set.
    bool is_private = false;
  };
  Result<Facts> facts();

 private:
  Result<core::Secret> fetch_kubeconfig() override;
  Result<core::Secret> find_way(const core::Secret& kubeconfig) override;
  Result<Hop> bastion();
  Result<http::Connection> have_signed(const Facts& cluster);
  std::filesystem::path kept_file() const;

  Target target_;
  std::mutex mutex_;  // Never held during a request.
  std::optional<Facts> facts_;
  std::vector<std::unique_ptr<Tunnel>> tunnels_;
};

// From the load balancer or its address, which must exist.
Result<bootstrap::Endpoint> read_endpoint(const Session& session, const blueprint::Site& site);

}  // namespace azkctl::lifecycle
