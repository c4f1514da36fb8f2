// What the stand-ins for one cluster's kubelets and Azure controllers work on.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/core/cidr.h"
#include "base/core/clock.h"
#include "base/core/json.h"
#include "clients/kube/client.h"
#include "local/azure/cloud.h"

namespace azkctl::local::kubernetes {

// The addresses of nodes and pods. They are only shown: nothing listens on one, and nothing dials one.
class Addresses {
 public:
  Result<std::string> take(core::Cidr range);
  void note(std::string_view address);
  void give_back(std::string_view address);

 private:
  std::set<core::Ipv4> taken_;
  std::map<core::Cidr, std::uint64_t> next_index_;
};

struct Machine {
  std::string address;
  core::Cidr pod_range;
  std::string zone;  // As eastus2-1, or empty.
  std::string pool;
  core::Time lease_due;
};

struct Site {
  azure::Cloud& cloud;
  core::Clock& clock;
  kube::Client api;
  core::Document cluster;                   // The managedClusters resource, as last read.
  std::map<std::string, Machine> machines;  // By the node's name.
  Addresses addresses;

  std::string now() const;

  // The location and tags of a resource that a controller makes: the cluster's, and `own_tags`.
  Json new_resource(const Json& own_tags) const;
};

// As a Site holds it: each pool's profile also has its deleted instances, and its `rollout`.
Json read_cluster(azure::Cloud& cloud, const std::string& id);

}  // namespace azkctl::local::kubernetes
