// Whether the etcd that holds tenants' data has a majority. A control plane's pods can stay Ready without one.
#pragma once

#include "planes/health.h"
#include "planes/hosted/home.h"

namespace azkctl::planes {

// Null if there is none.
Result<Json> find_store(const kube::Client& management, config::Operator kind, const std::string& name);

// The StatefulSet of a datastore's etcd. Null if that does not run in the management cluster.
Result<Json> datastore_members(const kube::Client& management, config::Operator kind, const std::string& name);

// Both look only at an etcd that runs in the management cluster, and note it if they lack the rights.

// For a tenant. `plane` is its TenantControlPlane.
Result<> examine_datastore_of(const kube::Client& management, const Home& home, const Json& plane, Health& health);

// For a management cluster: those that a tenant uses.
Result<> examine_datastores(const kube::Client& management, Health& health);

}  // namespace azkctl::planes
