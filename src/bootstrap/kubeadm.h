// kubeadm's configuration files, in its format v1beta4.
#pragma once

#include <string>

#include "bootstrap/api_server.h"
#include "bootstrap/scripts.h"
#include "config/cluster.h"

namespace azkctl::bootstrap {

// The first release of kubeadm that reads the format.
inline constexpr core::Version oldest_kubernetes{1, 31};

// The credentials with which a machine joins. It trusts only an API server whose CA key has `authority_hash`.
struct Admission {
  core::Secret token;
  std::string authority_hash;
  core::Secret certificate_key;  // With it, the machine becomes a control plane.
};

// The labels that a pool's nodes carry: the file's, and the few of azkctl's own.
config::TextMap node_labels(const config::NodePool& pool);
Json node_taints(const config::NodePool& pool);

// The value of the label that says which guard a machine has.
std::string guard_name(const config::NodePool& pool);

// A new cluster's ClusterConfiguration, without a version: each machine adds its own.
Json cluster_configuration(const config::Cluster& cluster, const Endpoint& endpoint);

// Its parts that can change: apiServer, controllerManager and scheduler. Until Secrets are written encrypted, the API
// server also takes any kubelet's certificate, as the workers may not have signed ones yet.
Json program_settings(const config::Cluster& cluster, const Endpoint& endpoint, Encryption stage);
Encryption encryption_in(const Json& configuration);

// `hashes` are further labels for the Node. With a key, the file is for uploading the certificates.
core::Secret init_file(const config::Cluster& cluster, const config::NodePool& control_plane, const Json& configuration,
                       const config::TextMap& hashes = {}, const core::Secret& certificate_key = {});

core::Secret join_file(const config::Cluster& cluster, const config::NodePool& pool, const Endpoint& endpoint,
                       const Admission& admission, const config::TextMap& hashes = {});

// For plane_files.sh.
Files plane_files(const core::Secret& init_file, const UserFiles& user_files);

}  // namespace azkctl::bootstrap
