// The service accounts of `workloadIdentities`. They are manifests like the user's own.
#pragma once

#include <vector>

#include "blueprint/site.h"
#include "clients/kube/manifest.h"

namespace azkctl::incluster {

// Adds those accounts and their namespaces that the manifests lack, ahead of whatever may use them.
std::vector<kube::Manifest> with_service_accounts(const config::Cluster& cluster,
                                                  std::vector<kube::Manifest> manifests);

// The identity whose service account this is; empty if it is none's.
ResourceId identity_behind(const blueprint::Site& site, const kube::ObjectName& name);

// `identity` is null while it does not exist.
kube::Manifest with_client_id(kube::Manifest account, const Json& identity);

}  // namespace azkctl::incluster
