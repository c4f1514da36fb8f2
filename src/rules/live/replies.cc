#include "rules/live/replies.h"

#include <fnmatch.h>
#include <nlohmann/json.hpp>

#include "base/core/resource_id.h"

namespace azkctl::rules {
namespace {

// Azure gives one range as text and several as a list. IPv6 ranges and service tags are left out.
std::vector<core::Cidr> ranges_in(const Json& value) {
  std::vector<core::Cidr> ranges;
  for (const Json& each : value) {
    if (const auto range = core::parse_cidr(core::text_at(each, ""))) ranges.push_back(*range);
  }
  return ranges;
}

std::optional<core::Version> version_in(const Json& body, std::string_view pointer) {
  const auto version = core::parse_version(core::text_at(body, pointer));
  return version ? std::optional(*version) : std::nullopt;
}

LiveSubnet live_subnet_from(const Json& properties) {
  LiveSubnet subnet{.ranges = ranges_in(core::at(properties, "/addressPrefixes")),
                    .addresses_used = std::ssize(core::list_at(properties, "/ipConfigurations")),
                    .route_table = core::text_at(properties, "/routeTable/id"),
                    .has_nat_gateway = !core::text_at(properties, "/natGateway/id").empty()};
  if (subnet.ranges.empty()) subnet.ranges = ranges_in(core::at(properties, "/addressPrefix"));
  return subnet;
}

}  // namespace

LiveCluster live_cluster_from(const Json& managed_cluster) {
  LiveCluster cluster{.exists = !managed_cluster.is_null(),
                      .version = version_in(managed_cluster, "/properties/currentKubernetesVersion")};
  for (const Json& pool : core::list_at(managed_cluster, "/properties/agentPoolProfiles")) {
    cluster.pools[core::text_at(pool, "/name")] = {.vm_size = core::text_at(pool, "/vmSize"),
                                                   .nodes = static_cast<int>(core::integer_at(pool, "/count")),
                                                   .max_pods = static_cast<int>(core::integer_at(pool, "/maxPods")),
                                                   .version = version_in(pool, "/currentOrchestratorVersion"),
                                                   .spot = core::text_at(pool, "/scaleSetPriority") == "Spot",
                                                   .subnet = ResourceId(core::text_at(pool, "/vnetSubnetID")).name()};
  }
  return cluster;
}

LiveVnet live_vnet_from(const Json& vnet, std::span<const core::Document> subnet_usages) {
  LiveVnet live{.exists = !vnet.is_null(),
                .location = core::text_at(vnet, "/location"),
                .ranges = ranges_in(core::at(vnet, "/properties/addressSpace/addressPrefixes"))};
  for (const Json& subnet : core::list_at(vnet, "/properties/subnets")) {
    live.subnets[core::text_at(subnet, "/name")] = live_subnet_from(core::at(subnet, "/properties"));
  }
  for (const core::Document& usage : subnet_usages) {
    const auto subnet = live.subnets.find(ResourceId(core::text_at(*usage, "/id")).name());
    const Json& used = core::at(*usage, "/currentValue");
    // A gateway's subnet reports -1.
    if (subnet != live.subnets.end() && used.is_number() && used >= 0) used.get_to(subnet->second.addresses_used);
  }
  for (const Json& peering : core::list_at(vnet, "/properties/virtualNetworkPeerings")) {
    for (const core::Cidr range : ranges_in(core::at(peering, "/properties/remoteAddressSpace/addressPrefixes"))) {
      live.peerings.push_back({core::text_at(peering, "/name"), range});
    }
  }
  return live;
}

RouteTable route_table_from(const Json& table) {
  RouteTable live{.exists = !table.is_null(),
                  .learns_routes = !core::flag_at(table, "/properties/disableBgpRoutePropagation")};
  for (const Json& route : core::list_at(table, "/properties/routes")) {
    for (const core::Cidr range : ranges_in(core::at(route, "/properties/addressPrefix"))) {
      live.routes.push_back({core::text_at(route, "/name"), range, core::text_at(route, "/properties/nextHopType")});
    }
  }
  return live;
}

ByName<Quota> quotas_from(std::span<const core::Document> usages) {
  ByName<Quota> quotas;
  for (const core::Document& usage : usages) {
    quotas[core::text_at(*usage, "/name/value")] = {core::integer_at(*usage, "/currentValue"),
                                                    core::integer_at(*usage, "/limit", -1)};
  }
  return quotas;
}

std::vector<OfferedVersion> versions_from(const Json& reply) {
  std::vector<OfferedVersion> versions;
  for (const Json& minor : core::list_at(reply, "/values")) {
    const Json& plans = core::list_at(minor, "/capabilities/supportPlan");
    const bool long_term_only = plans == Json::array({"AKSLongTermSupport"});
    for (const auto& patch : core::at(minor, "/patchVersions").items()) {
      if (const auto version = core::parse_version(patch.key())) versions.push_back({*version, long_term_only});
    }
  }
  return versions;
}

bool permits(std::span<const core::Document> permissions, std::string_view action) {
  const auto matches = [wanted = core::lower(action)](const Json& pattern) {
    return ::fnmatch(core::lower(core::text_at(pattern, "")).c_str(), wanted.c_str(), 0) == 0;
  };
  return std::ranges::any_of(permissions, [&](const core::Document& role) {
    return std::ranges::any_of(core::list_at(*role, "/actions"), matches) &&
           std::ranges::none_of(core::list_at(*role, "/notActions"), matches);
  });
}

}  // namespace azkctl::rules
