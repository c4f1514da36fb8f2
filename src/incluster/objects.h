// Looking at, applying and deleting one manifest object at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "clients/kube/contents.h"
#include "clients/kube/discovery.h"
#include "incluster/inventory.h"
#include "job/job.h"

namespace azkctl::incluster {

// One cluster's objects. Each gets an owner label, and one that exists without it is never overwritten or deleted.
// Not thread-safe: the steps inside a cluster run in turn.
class Objects {
 public:
  // Whether they are entered in the inventory, and so pruned once the user's manifests no longer have them.
  enum class Listing { Listed, Unlisted };

  Objects(std::shared_ptr<ClusterApi> api, std::string owner, Listing listing)
      : api_(std::move(api)), owner_(std::move(owner)), listing_(listing) {}

  Result<PlannedAction> examine(const kube::Manifest& manifest);

  Result<bool> has_kind(const kube::ObjectName& name);

  // When azkctl last changed it, by the cluster's clock. Long ago if it is absent.
  Result<core::Time> applied_at(const kube::ObjectName& name);

  // One attempt. Returns what it must wait for, or nothing when the object is as its manifest says.
  Result<std::string> apply(const kube::Manifest& manifest, const engine::Pass& pass);

  // All that the manifests have ever made and that has not been pruned.
  Result<std::vector<Inventory::Entry>> listed();

  Result<kube::ClaimsByOwner> claims();

  // What would be lost with it. Nothing is, if it is gone or no longer ours.
  Result<engine::Effects> losses(const kube::ObjectName& name, const kube::ClaimsByOwner& claims);

  // A Helm release in this namespace; empty if it has none, or is no namespace.
  Result<std::string> release_within(const kube::ObjectName& name);

  Result<> remove(const kube::ObjectName& name, engine::Permit permit);

 private:
  struct Lookup {
    kube::Client client;
    std::optional<kube::Location> location;
    core::Document live;  // Null if absent.
  };

  Result<Lookup> look_up(const kube::ObjectName& name);
  Result<PlannedAction> compare(const kube::Manifest& manifest, const Lookup& lookup);
  Result<kube::Client> connect();
  bool owns(const Json& live) const;
  Json labelled(const kube::Manifest& manifest) const;

  std::shared_ptr<ClusterApi> api_;
  std::string owner_;  // The label's value.
  Listing listing_;
  kube::Discovery discovery_;
  std::optional<Inventory> inventory_;
};

}  // namespace azkctl::incluster
