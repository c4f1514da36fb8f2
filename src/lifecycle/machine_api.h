// The way into a cluster whose machines azkctl joins itself, wherever its control plane runs.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "bootstrap/scripts.h"
#include "lifecycle/cluster_api.h"
#include "lifecycle/tunnel.h"

namespace azkctl::lifecycle {

// Tokens and certificates are renewed, or reported, when they have less than this left.
inline constexpr auto renewal_margin = std::chrono::days(60);

// An address that is not routed from here swallows packets, so a try must be brief.
inline constexpr auto probe_timeout = std::chrono::seconds(4);

// An internal API is tried directly, and then through the bastion.
class MachineApi : public ClusterApi {
 public:
  MachineApi(const Session& session, const blueprint::Site& site);

  // What a machine must know of the cluster to join it.
  struct Facts {
    bootstrap::Endpoint endpoint;
    std::string authority_hash;
    std::string version;
    ResourceId control_plane;  // Its set, if it has one.
    bool is_private = false;
  };
  Result<Facts> facts();

  // After a change to the control plane, such as an upgrade.
  void forget_facts();

 protected:
  const Target& target() const { return target_; }

  Result<core::Secret> find_way(const core::Secret& kubeconfig) override;

 private:
  virtual Result<Facts> read_facts() = 0;
  Result<Hop> bastion();

  Target target_;
  std::mutex mutex_;  // Never held during a request.
  std::optional<Facts> facts_;
  std::vector<std::unique_ptr<Tunnel>> tunnels_;
};

// As https://ADDRESS:PORT.
std::string server_at(const std::string& address, int port);

}  // namespace azkctl::lifecycle
