// Stands in for Calico's operator and its calico-node pods: a pod network with no policies.
#pragma once

#include <map>
#include <string>

#include "base/core/cidr.h"
#include "local/addons/cluster.h"

namespace azkctl::local::addons {

struct PodNetwork {
  core::Cidr pool;
  std::string encapsulation;
  bool nat_outgoing = true;
  std::int64_t mtu = 0;

  // Whether Azure delivers a pod's packets between two nodes. It drops IP-in-IP, and what is not addressed to a NIC.
  bool connects(const azure::Machine& from, const azure::Machine& to) const;
};

// An Installation's spec, with the defaults and the checks of tigera/operator. `pod_subnet` is kubeadm's, or empty.
Result<PodNetwork> pod_network_of(const Json& spec, const std::string& pod_subnet);

class Calico {
 public:
  void run(Cluster& cluster);

 private:
  Result<core::Cidr> block_of(const Cluster& cluster, const Json& node, core::Cidr pool);
  Result<> configure(const Cluster& cluster, const Worker& worker, const PodNetwork& network, const std::string& peers);
  void run_nodes(Cluster& cluster, const PodNetwork& network);

  std::map<std::string, core::Cidr> blocks_;  // The addresses for each node's pods, by its name.
};

}  // namespace azkctl::local::addons
