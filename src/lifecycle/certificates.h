// A kubeadm control plane's certificates last a year. A tag has their end, so that it shows also once the API is down.
#pragma once

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

inline constexpr auto certificate_lifetime = std::chrono::days(365);

// The step that renews them near their end. It needs no API. Returns its id.
ResourceId add_certificate_renewal(Job& job, const SharedCluster& cluster, std::vector<ResourceId> after);

}  // namespace azkctl::lifecycle
