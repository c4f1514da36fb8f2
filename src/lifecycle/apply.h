// From the file's clusters to the job that makes them so.
#pragma once

#include <span>

#include "catalog/catalog.h"
#include "lifecycle/job.h"
#include "lifecycle/local_files.h"

namespace azkctl::lifecycle {

struct ApplyOptions {
  bool adopt = false;  // Take over the AKS clusters and pools of the file that have no owner.
  bool prune = false;  // Remove the pools, subnets, manifests and add-ons that the file no longer lists.
  bool delete_data = false;
  bool infra_only = false;  // Change nothing in Kubernetes, and go on if it does not answer.
  catalog::Catalog catalog;
  Draining draining;
  std::vector<std::string> roll;  // The pools that are to get fresh nodes.
};

// Only reads. `files` has an element for each target.
Result<Job> plan_apply(const Session& session, std::span<const Target> targets, std::span<const LocalFiles> files,
                       const ApplyOptions& options);

}  // namespace azkctl::lifecycle
