// What Kubernetes deletes together with an object.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clients/kube/client.h"

namespace azkctl::kube {

// Whether its deletion has begun, and waits for a finalizer or for its containers to end.
bool is_terminating(const Json& object);

// Whether deleting it can delete a disk or a snapshot.
bool is_storage(const Json& object);

// The objects that a namespace or a custom resource definition holds, each with its "kind"; none for any other kind of
// object. Left out is what Kubernetes puts into every namespace, and what a controller has made for another object of
// that namespace, unless it is storage.
Result<std::vector<Json>> contents_of(const Client& client, const Json& holder);

struct OwnedClaim {
  core::Document owner;  // Null if it is gone.
  core::Document claim;
};

// The cluster's claims, by the uid of each object that takes them along: their owners, the owners of those, and so on.
using ClaimsByOwner = std::multimap<std::string, OwnedClaim>;
Result<ClaimsByOwner> claims_by_owner(const Client& client);

}  // namespace azkctl::kube
