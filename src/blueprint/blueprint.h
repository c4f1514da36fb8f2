// A cluster as a graph of Azure resources. Nothing here has an effect.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "bootstrap/files.h"
#include "catalog/catalog.h"
#include "config/cluster.h"
#include "engine/effect.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

// What the file only points at, or cannot know.
struct Inputs {
  std::string subscription;
  std::optional<std::string> ssh_public_key;
  bootstrap::UserFiles user_files;
  catalog::Catalog catalog;
  std::map<std::string, std::string, core::LessIgnoringCase> role_guids;  // By name, for roles that are not built in.

  // Whether a pool of the file is written as a System pool, or runs as one and has no mode written.
  bool keeps_a_system_pool = false;

  core::Document live_cluster;  // The AKS cluster as Azure has it; null if it is new, or if Azure was not asked.
  std::map<ResourceId, std::string> workspace_regions;  // Of those for logs and metrics, where Azure has told them.
  std::vector<core::Cidr> gateway_ranges;               // Of other people's NAT gateways on the cluster's subnets.

  std::vector<std::string> warnings;  // From gathering these inputs, for the plan to show.
  engine::Effects losses;             // What other people lose whenever the cluster is written.
};

// A tenant's VNet must have been filled in.
Result<engine::Graph> build(const config::Cluster& cluster, const Inputs& inputs);

}  // namespace azkctl::blueprint
