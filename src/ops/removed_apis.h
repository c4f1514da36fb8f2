// The APIs that a cluster's version has removed, or that its upgrade removes, and who still uses them.
#pragma once

#include "incluster/local_files.h"
#include "job/job.h"
#include "rules/lifecycle/manifests.h"

namespace azkctl::ops {

rules::ManifestObject as_written(const kube::Manifest& manifest);

// Of its control plane. Nothing if the cluster does not exist.
std::optional<core::Version> running_version(const blueprint::Site& site, const engine::State& state);

// Whether the job's steps so far take the control plane to a later minor. `site` has its live values.
bool raises_minor(const Job& job, const blueprint::Site& site);

// An outage for each manifest whose API that version lacks.
engine::Effects removed_apis_in(std::span<const kube::Manifest> manifests, const core::Version& version);

struct ApiUse {
  engine::Effects outages;
  std::vector<std::string> warnings;  // Of what could not be read.
};

// By a running cluster's Helm releases and clients.
ApiUse removed_apis_in_use(const Session& session, ClusterApi& api, const std::string& cluster,
                           const core::Version& from, const core::Version& to);

// Refuses the manifests whose API is gone already. If the job raises the minor, it gives that step an outage for each
// API in use that goes, and warns of what it could not read. Otherwise it asks Kubernetes nothing.
Result<> add_removed_apis(Job& job, const Session& session, const blueprint::Site& site,
                          const incluster::LocalFiles& files);

}  // namespace azkctl::ops
