// Access to the API of a cluster whose machines azkctl joins itself, wherever its control plane runs.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "bootstrap/scripts.h"
#include "job/cluster_api.h"
#include "planes/machines/access/tunnel.h"

namespace azkctl::planes {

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

  Result<std::string> open_tunnel() override;
  bool has_tunnel() override;

  // After a change to the control plane: an upgrade, and one that may have moved its addresses.
  void forget_facts();
  virtual void refresh() { forget_facts(); }

 protected:
  const Target& target() const { return target_; }

  Result<core::Secret> find_route(const core::Secret& kubeconfig) override;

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

}  // namespace azkctl::planes
