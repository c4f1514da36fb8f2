// kubeadm's configuration files, in its format v1beta4.
#pragma once

#include <string>

#include "bootstrap/scripts.h"
#include "config/cluster.h"

namespace azkctl::bootstrap {

// The first release of kubeadm that reads the format.
inline constexpr core::Version oldest_kubernetes{1, 31};

// What lets a machine in. It trusts only an API whose authority has that key.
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

// For `kubeadm init`, or with a key for uploading the certificates. It has no version: the machine adds its own.
core::Secret init_file(const config::Cluster& cluster, const config::NodePool& control_plane, const Endpoint& endpoint,
                       const core::Secret& certificate_key = {});

core::Secret join_file(const config::Cluster& cluster, const config::NodePool& pool, const Endpoint& endpoint,
                       const Admission& admission);

}  // namespace azkctl::bootstrap
