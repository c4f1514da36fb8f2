// The field table: the one description of the file format. Its larger parts have files of their own.
#pragma once

#include <vector>

#include "config/cluster.h"
#include "config/codec.h"

namespace azkctl::config {

const Codec<Cluster>& cluster_codec();

Codec<Entra> entra_table();
Codec<Identities> identities_table();
Codec<WorkloadIdentity> workload_identity_table();
Codec<RoleAssignment> role_assignment_table();
Codec<std::string> registry_id();

Codec<Network> network_table();
Codec<ArmResource> resource_table();

// The rows of `controlPlane.aks`, with these put in before the last.
std::vector<Row<Aks>> with_feature_rows(std::vector<Row<Aks>> rows);

}  // namespace azkctl::config
