// Azure keeps one assignment of a role to an identity. So a second cluster that uses the same identity relies on the
// assignment that the first cluster owns.
#pragma once

#include "job/job.h"

namespace azkctl::resources {

class SharedRoles {
 public:
  explicit SharedRoles(const Session& session) : session_(session) {}

  // Turns the deletion of such an assignment into a note. With --delete-data, only if a cluster of the job lists the
  // role.
  Result<> keep(Job& job, const blueprint::Site& site);

 private:
  Result<std::span<const core::Document>> clusters_in(const ResourceId& subscription);

  const Session& session_;
  std::map<ResourceId, std::vector<core::Document>> clusters_;  // Listed once for all the clusters of a file.
};

}  // namespace azkctl::resources
