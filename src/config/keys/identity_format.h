// The parts of the field table that say who a cluster is, who gets into it, and who has which role.
#pragma once

#include "config/cluster.h"
#include "config/codec.h"

namespace azkctl::config {

Codec<Entra> entra_table();
Codec<Identities> identities_table();
Codec<WorkloadIdentity> workload_identity_table();
Codec<RoleAssignment> role_assignment_table();
Codec<std::string> registry_id();

}  // namespace azkctl::config
