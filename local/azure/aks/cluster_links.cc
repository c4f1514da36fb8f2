#include "local/azure/aks/cluster_links.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/api_server.h"
#include "local/azure/aks/cluster_network.h"
#include "local/azure/aks/node_group.h"
#include "local/azure/identity/roles.h"

namespace azkctl::local::azure {
namespace {

constexpr auto balancer_profile = "/properties/networkProfile/loadBalancerProfile/";
constexpr auto pod_subnet_pointer = "/properties/podSubnetID";
constexpr auto service_links_pointer = "/properties/serviceAssociationLinks";

// Empty unless it is the user's own.
std::string zone_of(const Json& cluster) {
  const std::string zone = core::text_at(cluster, "/properties/apiServerAccessProfile/privateDNSZone");
  return zone.starts_with('/') ? zone : "";
}

std::string network_of(const Json& cluster, const std::vector<core::Document>& pools) {
  return pools.empty() ? "" : parse_id(subnet_id_of(cluster, pools[0]->at("properties"))).root;
}

// https://learn.microsoft.com/azure/aks/private-clusters
Answer<> check_zone(const Store& store, const Json& cluster, const std::string& network) {
  const std::string zone = zone_of(cluster);
  if (zone.empty() || core::text_at(cluster, state_pointer) != "Creating") return {};
  const Json& identities = core::at(cluster, "/identity/userAssignedIdentities");
  if (identities.empty() || !core::flag_at(cluster, "/properties/apiServerAccessProfile/enablePrivateCluster"))
    return refuse("BadRequest",
                  "A private DNS zone of your own needs a private cluster with a user-assigned identity.");
  if (!store.contains(zone)) return refuse("BadRequest", fmt::format("There is no private DNS zone {}.", zone));
  const std::string principal = core::text_at(identities.front(), "/principalId");
  if (!is_permitted(store, principal, "Microsoft.Network/privateDnsZones/A/write", zone))
    return refuse("CustomPrivateDNSZoneMissingPermissionError",
                  fmt::format("The cluster's identity may not write to {}.", zone));
  if (store.contains(network) && !is_within(network, node_group_of(cluster)) &&
      !is_permitted(store, principal, "Microsoft.Network/virtualNetworks/join/action", network))
    return refuse("LinkedAuthorizationFailed",
                  fmt::format("The cluster's identity may not link {} to the zone.", network), 403);
  return {};
}

// https://learn.microsoft.com/azure/aks/configure-azure-cni-dynamic-ip-allocation
Answer<> check_pod_subnets(const Store& store, const Json& cluster, const std::vector<core::Document>& pools) {
  const auto has_one = [](const core::Document& pool) { return !core::text_at(*pool, pod_subnet_pointer).empty(); };
  if (std::ranges::none_of(pools, has_one)) return {};
  if (!pods_use_node_subnet(cluster) || !std::ranges::all_of(pools, has_one))
    return refuse("InvalidParameter", "Pod subnets need Azure CNI without overlay, and then every pool has one.");
  for (const core::Document& pool : pools) {
    const std::string subnet = core::text_at(*pool, pod_subnet_pointer);
    if (!store.contains(subnet) || !is_within(subnet, network_of(cluster, pools)))
      return refuse("SubnetNotFound", fmt::format("The cluster's virtual network has no subnet {}.", subnet));
    const auto has_nodes_there = [&](const core::Document& other) {
      return core::equals_ignoring_case(core::text_at(*other, "/properties/vnetSubnetID"), subnet);
    };
    if (std::ranges::any_of(pools, has_nodes_there))
      return refuse("SubnetIsDelegated", fmt::format("{} is for pods, and cannot hold nodes.", subnet));
  }
  return {};
}

// AKS delegates a pod subnet to itself: github.com/MicrosoftDocs/azure-docs/issues/103167. It also links
// itself to an API server's subnet.
void follow_delegated_subnets(Store& store) {
  std::set<std::string> used;
  for (const core::Document& cluster : store.below(subscription_path(), cluster_type))
    used.insert(core::lower(core::text_at(*cluster, api_subnet_pointer)));
  for (const core::Document& pool : store.below(subscription_path(), pool_type))
    used.insert(core::lower(core::text_at(*pool, pod_subnet_pointer)));
  for (const core::Document& subnet : store.below(subscription_path(), subnet_type)) {
    const std::string id = core::text_at(*subnet, "/id");
    const bool is_linked = !core::list_at(*subnet, service_links_pointer).empty();
    if (used.contains(core::lower(id)) == is_linked) continue;
    if (is_linked) {
      store.unset(id, service_links_pointer);
      continue;
    }
    store.set(
        id, service_links_pointer,
        Json::array({{{"name", "AzureKubernetesService"}, {"properties", {{"linkedResourceType", cluster_type}}}}}));
    if (!core::list_at(*subnet, "/properties/delegations").empty()) continue;
    store.set(id, "/properties/delegations",
              Json::array({{{"name", "aks-delegation"}, {"properties", {{"serviceName", cluster_type}}}}}));
  }
}

}  // namespace

Answer<> shape_outbound_source(const Draft& draft) {
  constexpr std::array sources{"managedOutboundIPs", "outboundIPs", "outboundIPPrefixes"};
  const auto is_given = [&](const char* key) {
    return !core::at(draft.request, std::string(balancer_profile) + key).empty();
  };
  if (std::ranges::none_of(sources, is_given)) return {};
  if (is_given(sources[0]) && (is_given(sources[1]) || is_given(sources[2])))
    return refuse("InvalidLoadBalancerProfile", "Outbound addresses are either managed or your own.");
  for (const char* key : sources) {
    if (!is_given(key)) core::erase(draft.body, std::string(balancer_profile) + key);
  }
  return {};
}

Answer<> check_cluster_links(const Subscription& subscription, const Json& cluster) {
  const Store& store = subscription.store;
  for (const char* list : {"outboundIPs/publicIPs", "outboundIPPrefixes/publicIPPrefixes"}) {
    for (const Json& link : core::list_at(cluster, std::string(balancer_profile) + list)) {
      if (const std::string id = core::text_at(link, "/id"); !store.contains(id))
        return refuse("InvalidResourceReference", fmt::format("There is no outbound address {}.", id));
    }
  }
  const std::vector<core::Document> pools = store.below(core::text_at(cluster, "/id"), pool_type);
  TRY(check_zone(store, cluster, network_of(cluster, pools)));
  return check_pod_subnets(store, cluster, pools);
}

void follow_cluster_links(Subscription& subscription, const Json& cluster) {
  Store& store = subscription.store;
  if (pods_use_node_subnet(cluster) || has_vnet_integration(cluster)) follow_delegated_subnets(store);
  const std::string zone = zone_of(cluster);
  const std::string network =
      zone.empty() ? "" : network_of(cluster, store.below(core::text_at(cluster, "/id"), pool_type));
  if (network.empty() || !store.contains(zone)) return;
  const auto is_link = [&](const std::string& user) { return is_within(user, zone); };
  if (std::ranges::any_of(store.users_of(network), is_link)) return;
  const std::string id =
      fmt::format("{}/virtualNetworkLinks/{}", zone, core::text_at(cluster, "/properties/resourceUID"));
  store.put(id, {{"id", id},
                 {"name", parse_id(id).name},
                 {"type", zone_link_type},
                 {"location", "global"},
                 {"properties", {{"provisioningState", "Succeeded"}, {"virtualNetwork", {{"id", network}}}}}});
}

void release_virtual_network(Subscription& subscription, const Json& network) {
  for (const std::string& user : subscription.store.users_of(core::text_at(network, "/id"))) {
    if (parse_id(user).is(zone_link_type)) subscription.store.erase(user);
  }
}

}  // namespace azkctl::local::azure
