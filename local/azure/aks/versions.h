// Which Kubernetes versions AKS accepts, and what it makes of them.
#pragma once

#include <string>

#include "base/core/version.h"
#include "local/azure/call.h"
#include "local/azure/subscription.h"

namespace azkctl::local::azure {

// The patch version that `asked` stands for. A minor stands for `current` if it covers that, else for its newest.
Answer<core::Version> resolve_version(const std::string& asked, const std::string& current);

// A version that the cloud has stored, or 0.0 if there is none at the pointer.
core::Version version_at(const Json& resource, std::string_view pointer);

Answer<Reply> list_kubernetes_versions(Subscription& subscription, const Call& call);

// Those that a pool of the cluster may run. Terraform asks before it sends one.
Answer<Reply> list_pool_versions(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
