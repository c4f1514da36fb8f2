// What Azure or the provider refuses of a change, though the planned state would do for a new cluster.
#pragma once

#include "review/pairs.h"

namespace azkctl::review {

class Refusals {
 public:
  // `path` is in our file. The words are Terraform's already. Nothing is added where the rule is waived.
  void add(const config::Cluster& cluster, std::string rule, const std::string& path, std::string message,
           std::string help, std::string note = {});

  void add(const PoolSide& pool, std::string rule, std::string message, std::string help, std::string note = {}) {
    add(*pool.cluster, std::move(rule), pool.path, std::move(message), std::move(help), std::move(note));
  }

  std::vector<core::Diagnostic> diagnostics;
  std::vector<std::string> unchecked;
};

void check_cluster_change(const ClusterPair& cluster, rules::Date today, Refusals& refusals);
void check_network_change(const ClusterPair& cluster, Refusals& refusals);
void check_pool_changes(const ClusterPair& cluster, Refusals& refusals);

// Checks the addresses for nodes that exist only during a change: surge, a temporary pool, or a replacement.
void check_room(const ClusterPair& cluster, Refusals& refusals);

void check_subnets_in_use(const convert::Shown& plan, std::span<const ClusterPair> clusters, Refusals& refusals);

}  // namespace azkctl::review
