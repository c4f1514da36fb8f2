// A tenant's namespace in its management cluster, and its public Service. Both come before its control plane, whose
// certificate must cover the public address.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "blueprint/machines/tenant_objects.h"
#include "incluster/objects.h"
#include "planes/hosted/home.h"
#include "planes/machines/self_managed.h"

namespace azkctl::planes {

// What one tenant's steps in its management cluster share. They run in turn.
struct Hosting {
  Hosting(Job& job, SharedCluster tenant);

  // Waits as `Work::wait_until` does. What may be the cause goes into the progress, and into the error.
  Result<> await(const Work& work, core::Duration timeout, const std::function<Result<std::string>()>& attempt) const;

  // Whether the tenant's steps made this object.
  bool owns(const Json& object) const;

  // Like `objects->examine`, but a webhook that is away makes it Unknown.
  Result<PlannedAction> examine(const Json& object) const;
  Result<std::string> apply(const Work& work, const Json& object) const;

  SharedCluster cluster;
  Home home;
  std::shared_ptr<ClusterApi> api;  // The management cluster's, as the next two.
  std::shared_ptr<incluster::Objects> objects;
  std::optional<PlannedAction> api_unreachable;
};

// Returns the id of the last step.
Result<StepId> add_tenant_endpoint(Job& job, const std::shared_ptr<const Hosting>& hosting);

// Sets the public name and address. False while the Service has none, or not yet its DNS label.
Result<bool> read_public_endpoint(const Hosting& hosting, const Json& management, blueprint::PlaneInputs& inputs);

}  // namespace azkctl::planes
