// Finding clusters without a file: ours of all kinds by their marks, and anyone's AKS.
#pragma once

#include <span>

#include "job/session.h"

namespace azkctl::planes {

struct FoundCluster {
  Target target;  // It has only the name, the group, the region and the kind.
  bool is_ours = false;
  std::string state;        // As `status` has it.
  engine::State resources;  // What `Plane::running` reads, and what costs money in its network.
};

struct ClusterSearch {
  std::vector<FoundCluster> clusters;
  std::vector<Error> gaps;  // A list that could not be read, at most one for each subscription.
};

// It reads a few lists of each whole subscription, and nothing cluster by cluster.
Result<ClusterSearch> find_clusters(const Session& session, std::span<const std::string> subscriptions);

}  // namespace azkctl::planes
