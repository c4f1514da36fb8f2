// What a self-managed cluster was made with and Azure does not know of, such as its version and its ranges. Tags on
// the machines' sets record it, so that a change can be refused and an omitted line keeps its value.
#pragma once

#include <vector>

#include "blueprint/machines/machine_group.h"
#include "engine/resource.h"

namespace azkctl::blueprint {

std::vector<engine::Field> creation_settings(const Site& site, const MachineGroup& group);

// The tags for the network, which a tenant has too.
std::vector<engine::Field> network_tags(const config::Cluster& cluster);

// Fills in the omitted version and network keys from those tags.
void keep_cluster_settings(config::Cluster& cluster, const Json& set);

// What has the cluster's own tags: its control plane's set, or a tenant's identity. Null if there is none.
const Json& creation_record(const Site& site, const engine::State& state);

// The cluster with what its live machines were made with in place of omitted fields.
config::Cluster with_creation_settings(const Site& site, const engine::State& state);

// The set of ours that has the pool's name, of whichever kind; null if there is none.
const Json& live_set(const Site& site, std::string_view pool, const engine::State& state);

// The same for the pool's temporary pool.
const Json& live_temporary_pool_set(const Site& site, std::string_view pool, const engine::State& state);

// Fills in the group's part of `cluster`, which is a copy of the site's.
void inherit_from_machines(config::Cluster& cluster, const Site& site, const MachineGroup& group,
                           const engine::State& state);

}  // namespace azkctl::blueprint
