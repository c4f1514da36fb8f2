// Stands in for kubernetes-sigs/azuredisk-csi-driver with its provisioner and attacher, and starts its node plugin.
#pragma once

#include <map>
#include <string>

#include "local/addons/cloud_config.h"
#include "local/addons/cluster.h"

namespace azkctl::local::addons {

class DiskDriver {
 public:
  void run(Cluster& cluster);

 private:
  Result<CloudConfig> config_of(const Cluster& cluster, const Worker& worker);
  void run_plugins(Cluster& cluster);

  std::map<std::string, CloudConfig> configs_;  // By container id: the real driver reads it only as it starts.
  std::map<std::string, Worker> plugins_;       // By the node's name.
};

}  // namespace azkctl::local::addons
