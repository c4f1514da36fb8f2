// An AKS cluster's ARM bodies as the keys of our file. What has no key goes to `arm:`.
#pragma once

#include <string>
#include <string_view>

#include "convert/draft.h"
#include "engine/resource.h"

namespace azkctl::convert {

// The bodies hold only settings that differ from Azure's defaults, and any of them may be a gap. The cluster's has
// its `name` and `resourceGroup` too, and a pool's its `name`. A null `identity` is the one that azkctl makes.
void describe_cluster(Draft& draft, Json body, const Place& place, Imported& into);

// After the cluster and its subnets, a System pool first. `subnet` is null unless it is one of those.
void describe_pool(Draft& draft, Json body, const Json& subnet);

// Unless the cluster gets that role anyway. `scope` is as the file has it, and may be one of its subnets.
void describe_role(Draft& draft, bool is_kubelet, const Json& role, const Json& scope, bool is_on_subnet);

// The add-ons' settings, once the keys that have one place in the body are in the draft.
void describe_features(Draft& draft, Json& body);

// `key` is nodeOs, upgrades or releases. `window` is as Azure's maintenanceWindow, and may hold gaps.
void describe_window(Draft& draft, std::string_view key, const Json& window);

// The window that Azure's older `timeInWeek` means; null unless that is four or more consecutive hours on one day.
Json window_of_slots(const Json& time_in_week);

// After `describe_features`. False if the logs go to another workspace than the one for Container Insights.
bool describe_logs(Draft& draft, const Json& workspace, const Json& categories);

// False if it is no single folder of a Git repository's branch or tag. `properties` may hold gaps.
bool describe_flux_source(Draft& draft, const Json& name, const Json& properties);

// The windows, diagnostic settings, metrics and Flux of a live cluster, which `state` must hold.
void describe_live_features(Draft& draft, const ResourceId& cluster, const engine::State& state, const Place& place,
                            Imported& into);

// Takes the identities and the Entra sign-in out of such a body, once the draft has its network.
void describe_identities(Draft& draft, Json& body);

// Adds the entry for a federated credential's subject, and returns its pointer; empty if that is no service account.
// `identity` is null for one that azkctl is to make, and `name` may be empty.
std::string describe_workload(Draft& draft, const std::string& subject, const Json& identity, std::string name);

// `type` may be null.
void describe_role_of(Draft& draft, const std::string& principal, const Json& type, const Json& role,
                      const Json& scope);

// Takes the private DNS zone and the outbound addresses out of a cluster's settings.
void describe_spoke(Draft& draft, Json& cluster);

// Moves a subnet's id from the body to its name at `place` in the draft, if it is one of the file's. In place of
// the id, the body may have the name.
void describe_subnet(Draft& draft, const std::string& place, Json& body, std::string_view pointer);

// `properties` are those of our side.
void describe_peering(Draft& draft, const Json& name, const Json& properties, bool both_sides);

// What a cluster of azkctl's has made in and around its live VNet. The draft lists its subnets by now.
void describe_own_network(Draft& draft, const ResourceId& vnet, const engine::State& state,
                          const engine::Claims& claims);

}  // namespace azkctl::convert
