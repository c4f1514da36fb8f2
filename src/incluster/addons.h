// The steps that keep the add-ons' Helm releases true to the file.
#pragma once

#include <vector>

#include "incluster/object_losses.h"
#include "incluster/steps.h"

namespace azkctl::incluster {

// One cluster's. Each gets an owner label, and one that exists without it is never touched.
struct Releases {
  const Session& session;
  std::shared_ptr<ClusterApi> api;
  std::string owner;       // The label's value.
  ObjectChoice is_pruned;  // The manifests' objects that this run deletes. May be empty.
};

Result<engine::Step> release_step(const Releases& releases, const blueprint::Site& site, const helm::Release& release,
                                  const std::optional<PlannedAction>& api_unreachable);
Result<> converge_release(const Work& work, const Releases& releases, const helm::Release& release);

// The Secrets in which Helm keeps the revisions that have these labels. An empty namespace means all namespaces.
Result<Json> list_release_secrets(const kube::Client& client, const std::string& namespace_name,
                                  const std::string& selector);

struct InstalledRelease {
  std::string name;
  std::string namespace_name;
  std::string status;  // Of its latest revision, as "deployed".
  std::int64_t revision = 0;
  core::Time changed;
};
Result<std::vector<InstalledRelease>> installed_releases(const kube::Client& client, const std::string& owner);

// Anyone's, each at the revision that is deployed, even if a later one has failed.
Result<std::vector<InstalledRelease>> deployed_releases(const kube::Client& client);

// The user's own, after the manifests.
Result<> add_addons(Job& job, const Cluster& cluster, const std::vector<helm::Release>& wanted, bool prune,
                    ObjectChoice is_pruned);

}  // namespace azkctl::incluster
