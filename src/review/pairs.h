// Each cluster and pool of a plan, with its two sides put together.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "review/differences.h"

namespace azkctl::review {

// A pool on one side of the plan.
struct PoolSide {
  const config::Cluster* cluster = nullptr;
  const config::NodePool* pool = nullptr;
  std::string path;     // In our file.
  std::string address;  // Of its resource, or of its block in the cluster's.
  hcl::Value arguments;
  std::optional<core::Cidr> subnet_range;  // Also of a subnet that the plan only reads, or that clusters share.

  const config::NodePool* operator->() const { return pool; }
  std::string at(std::string_view key) const { return path + "." + std::string(key); }
  bool knows(std::string_view key) const { return !cluster->source.is_broken(at(key)); }
};

struct PoolPair {
  std::optional<PoolSide> before;
  std::optional<PoolSide> after;
  bool is_inline = false;   // It is a part of the cluster's resource, as `default_node_pool`.
  std::string api_version;  // Empty for azurerm.
  convert::ResourceChange planned;
  Differences differences;
  PoolChange change;

  const PoolSide& latest() const { return after ? *after : *before; }
  bool is_azurerm() const { return api_version.empty(); }
  bool is_updated() const { return before && after && planned.action == convert::Action::Update; }
  const Difference* difference_in(std::string_view argument) const;
};

struct ClusterPair {
  std::string address;

  // Null on a side where it does not exist. A cluster that is made elsewhere has no resources.
  const convert::Instance* old_resource = nullptr;
  const convert::Instance* new_resource = nullptr;
  const config::Cluster* before = nullptr;
  const config::Cluster* after = nullptr;

  hcl::Value id;
  convert::ResourceChange planned;
  Differences differences;
  std::vector<PoolPair> pools;
  std::set<std::string> pools_elsewhere;  // Of a cluster that is made elsewhere, all that its data source lists.

  bool is_elsewhere() const { return old_resource == nullptr && new_resource == nullptr; }
  bool is_azurerm() const;
  bool is_updated() const { return before != nullptr && after != nullptr && planned.action == convert::Action::Update; }
  bool stays() const { return planned.action == convert::Action::Keep || planned.action == convert::Action::Update; }

  // Of the control plane. None if it is not known.
  std::optional<core::Version> running_version() const;
  std::optional<Upgrade> upgrade() const;
};

struct Pairs {
  std::vector<ClusterPair> clusters;
  std::vector<std::string> unread;  // The addresses of what changes AKS, and is in none of them.
};

// They point into the plan. Each pool's `change` is left to `predict_pool_changes`.
Pairs pair_up(const Plan& plan);

bool is_replacement(convert::Action action);

}  // namespace azkctl::review
