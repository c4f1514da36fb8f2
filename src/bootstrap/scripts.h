// The scripts that run on a cluster's machines, with their settings. Nothing here has an effect.
//
// A script's text is the same for every cluster. Settings reach it as environment variables, so no text of the
// user's is ever read as code.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/core/cidr.h"
#include "base/core/clock.h"
#include "base/core/secret.h"
#include "base/core/version.h"
#include "bootstrap/files.h"

namespace azkctl::bootstrap {

// What a machine needs before kubeadm can run on it.
struct Installation {
  core::Version kubernetes;
  std::optional<std::string> package_mirror;
  std::optional<std::string> image_mirror;
  bool has_image_disk = false;
  Files network;  // The part of its setup that it needs to reach the packages.
};

// The firewall rules that keep pods from Azure's WireServer and instance metadata service.
struct Guard {
  bool admits_identity = false;

  // Beside Azure's own addresses: those at which the local cloud stands in for them.
  std::optional<core::Ipv4> other_wire_server;
  std::optional<core::Ipv4> other_metadata;
};

inline constexpr int api_port = 6443;

// The name that machines know the API by, and the load balancer that it stands for.
struct Endpoint {
  std::string name;
  std::string address;
  int port = api_port;
};

// All that makes a machine a node, except its credentials for joining. setup.h and kubeadm.h make the files.
struct Node {
  Installation installation;
  Guard guard;
  Endpoint endpoint;
  Files setup;
  Files of_pool;
  Files of_control_plane;  // None for a worker.
};

struct Script {
  std::string purpose;  // A short name, as "join".
  std::string text;
  std::map<std::string, std::string> settings;  // None is empty, since Azure drops those.
  std::map<std::string, core::Secret> secrets;
};

// A #cloud-config file. It holds no secret.
std::string cloud_init(const Installation& installation);

// Changes when the settings of `cloud_init` do, and not when a release changes its script.
std::string fingerprint(const Installation& installation);

// kubeadm.h writes the files that these take.
Script init(const Node& node, core::Time not_after);
Script join(const Node& node, const core::Secret& kubeadm_file);
Script upload_certificates(const core::Secret& kubeadm_file);

// For a machine that has joined.
Script guard(const Guard& guard);
Script set_up(const Files& setup);
Script rewatch(core::Ipv4 api_service, const Endpoint& endpoint);

Script sign(const std::string& certificate_request, core::Duration lifetime);

// For any machine. `key` is for `pki::aes_ctr`.
Script logs(const std::string& log, const core::Secret& key);

// For a control plane that runs. Each script says what it does; `leaving` and `snapshot_file` may be empty.
Script trim_members(std::span<const std::string> kept, const std::string& leaving);
Script upgrade(const Installation& installation, const std::string& snapshot_file);
Script upgrade_kubelet(const Installation& installation);
Script renew_certificates(int days_left);
Script reconfigure(const Files& of_control_plane);
Script compact();

// For any machine of a control plane, in the order of a restore. `name` is as `backup` prints it.
Script examine();
Script fetch(const Node& node, const std::string& name);
Script backup(std::string_view kind, bool without_majority);
Script leave();
Script restore(const Node& node);

// One file that sets its own variables, for a VM extension, which takes no parameters.
core::Secret self_contained(const Script& script);

}  // namespace azkctl::bootstrap
