// All the clusters that a login can read, and how they stand to a file.
#pragma once

#include <span>

#include "catalog/retirements.h"
#include "incluster/local_files.h"
#include "job/job.h"

namespace azkctl::ops {

enum class Drift { NotCompared, None, Changes, Refused, Unknown, NotInFile, NotCreated };

struct ListedCluster {
  Target target;
  bool is_ours = false;
  std::string state;
  std::string version;
  std::string support_ends;  // A day or a month. Empty if unknown.
  const catalog::Retirement* next_retirement = nullptr;
  int nodes = 0;
  double monthly = 0;  // With the nodes that it has now.
  std::vector<std::string> unpriced;
  Drift drift = Drift::NotCompared;
  int changes = 0;
};

struct Listing {
  std::vector<ListedCluster> clusters;  // By subscription and name.
  std::vector<Error> errors;            // What could not be read.
};

Result<Listing> list_clusters(const Session& session, std::span<const std::string> subscriptions,
                              const catalog::Catalog& catalog);

// Plans those of the targets that exist, and adds the others. `files` has an element for each target.
Result<> compare_with_file(Listing& listing, const Session& session, std::span<const Target> targets,
                           std::span<const incluster::LocalFiles> files, const catalog::Catalog& catalog);

}  // namespace azkctl::ops
