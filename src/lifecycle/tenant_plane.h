// Bringing up a hosted control plane:
//
//   management cluster -> cert-manager -> operator ------> TenantControlPlane -> sign in
//                     \-> namespace -> public Service -/
#pragma once

#include "lifecycle/self_managed.h"

namespace azkctl::lifecycle {

// In place of `add_control_plane`, with the same steps `sign_in_id` and `control_plane_id`.
Result<> add_hosted_control_plane(Job& job, const SharedCluster& cluster);

}  // namespace azkctl::lifecycle
