// Azure's replies as the facts that the live rules judge.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "rules/live/facts.h"

namespace azkctl::rules {

// A body is null if its resource does not exist.
LiveCluster live_cluster_from(const Json& managed_cluster);
LiveVnet live_vnet_from(const Json& vnet, std::span<const core::Document> subnet_usages);
RouteTable route_table_from(const Json& table);

ByName<Quota> quotas_from(std::span<const core::Document> usages);
std::vector<OfferedVersion> versions_from(const Json& reply);

// Whether one of the caller's roles has the action among its `actions` and not among its `notActions`.
bool permits(std::span<const core::Document> permissions, std::string_view action);

}  // namespace azkctl::rules
