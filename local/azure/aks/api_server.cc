#include "local/azure/aks/api_server.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/aks/cluster_access.h"
#include "local/azure/aks/cluster_network.h"
#include "local/azure/draft.h"
#include "local/azure/identity/roles.h"
#include "local/azure/network/network.h"

namespace azkctl::local::azure {
namespace {

constexpr auto access_pointer = "/properties/apiServerAccessProfile";

bool is_private_cluster(const Json& cluster) {
  return core::flag_at(core::at(cluster, access_pointer), "/enablePrivateCluster");
}

std::string private_zone_of(const Json& cluster) {
  return core::lower(core::text_at(core::at(cluster, access_pointer), "/privateDNSZone"));
}

// https://learn.microsoft.com/azure/aks/api-server-authorized-ip-ranges#limitations
Answer<> shape_authorized_ranges(Json& properties) {
  const Json& ranges = core::list_at(properties, "/apiServerAccessProfile/authorizedIPRanges");
  const bool is_private = core::flag_at(properties, "/apiServerAccessProfile/enablePrivateCluster");
  if (ranges.size() > (is_private ? 0 : 200)) {
    return refuse("InvalidParameter", "A public cluster has up to 200 authorized ranges, and a private one none.");
  }
  for (const Json& range : ranges) {
    if (parse_address_or_range(core::text_at(range, ""))) continue;
    return refuse("InvalidParameter", fmt::format("The authorized range {} is no IPv4 range.", core::dump(range)));
  }
  if (ranges.empty()) core::erase(properties, "/apiServerAccessProfile/authorizedIPRanges");
  if (is_private) {
    put_default(properties, "/apiServerAccessProfile/privateDNSZone", "system");
    put_default(properties, "/apiServerAccessProfile/enablePrivateClusterPublicFQDN", true);
  }
  return {};
}

// https://learn.microsoft.com/azure/aks/private-clusters and
// https://learn.microsoft.com/azure/aks/api-server-vnet-integration
Answer<> shape_privacy(const Draft& draft) {
  const bool is_private = is_private_cluster(draft.body);
  if (!draft.is_new() && is_private != is_private_cluster(draft.before) && !has_vnet_integration(draft.before))
    return refuse("PropertyChangeNotAllowed", "enablePrivateCluster changes only with API server VNet integration.");
  Json& properties = draft.body["properties"];
  if (!is_private) {
    properties.erase("privateFQDN");
    return {};
  }
  const std::string zone = private_zone_of(draft.body);
  if (is_private_cluster(draft.before) && zone != private_zone_of(draft.before) && zone != "none")
    return refuse("PropertyChangeNotAllowed", "privateDNSZone changes only to none.");
  // The zone holds 15, and AKS adds to the cluster's: https://github.com/Azure/AKS/issues/3038.
  if (zone == "system" && core::at(draft.body, "/tags").size() > 14)
    return refuse("BadRequest", "The cluster's private DNS zone cannot hold so many tags.");
  const std::string fqdn = core::text_at(properties, "/fqdn");
  properties["privateFQDN"] = fmt::format("{}.privatelink.{}.azmk8s.invalid", core::split(fqdn, '.')[0],
                                          core::text_at(draft.body, "/location"));
  return {};
}

Answer<> check_api_subnet(const Subscription& subscription, const Draft& draft, const std::string& id) {
  const core::Document subnet = subscription.store.find(id);
  const std::string network = parse_id(own_subnet_of(subscription.store, draft)).root;
  if (subnet->is_null() || !parse_id(id).is(subnet_type) || (!network.empty() && !is_within(id, network)))
    return refuse("SubnetNotFound", fmt::format("The cluster's virtual network has no subnet {}.", id));
  if (const auto range = range_of(*subnet); !range || range->prefix > 28)
    return refuse("InvalidParameter", "The API server's subnet must be a /28 at least.");
  const auto is_to_aks = [](const Json& delegation) {
    return core::equals_ignoring_case(core::text_at(delegation, "/properties/serviceName"), cluster_type);
  };
  if (std::ranges::none_of(core::list_at(*subnet, "/properties/delegations"), is_to_aks))
    return refuse("InvalidParameter", fmt::format("The API server's subnet must be delegated to {}.", cluster_type));
  // The Azure CLI's tests retry on this code while a role does not hold yet.
  const std::string principal = cluster_principal(draft.body);
  if (is_permitted_yet(subscription, principal, subnet_type + std::string("/joinLoadBalancer/action"), id)) return {};
  return refuse("ResourceMissingPermissionError",
                fmt::format("The cluster's identity {} needs Network Contributor on {}.", principal, id));
}

// https://learn.microsoft.com/azure/aks/api-server-vnet-integration. When subnetId is required is from the API's
// description, and the empty one from the recorded tests of Azure/azure-cli.
Answer<> shape_vnet_integration(const Subscription& subscription, const Draft& draft) {
  const std::string subnet = core::text_at(draft.body, api_subnet_pointer);
  if (!has_vnet_integration(draft.body)) {
    if (has_vnet_integration(draft.before))
      return refuse("PropertyChangeNotAllowed", "API server VNet integration stays on once it is on.");
    return subnet.empty() ? Answer<>() : refuse("InvalidParameter", "subnetId needs enableVnetIntegration.");
  }
  put_default(draft.body, access_pointer + std::string("/enablePrivateCluster"), false);
  put_default(draft.body, api_subnet_pointer, "");
  if (has_vnet_integration(draft.before)) return {};
  if (!subnet.empty()) return check_api_subnet(subscription, draft, subnet);
  if (draft.is_new() && own_subnet_of(subscription.store, draft).empty()) return {};
  return refuse("InvalidParameter", "VNet integration needs subnetId, unless AKS makes the network of a new cluster.");
}

}  // namespace

Answer<> shape_api_server(Subscription& subscription, const Draft& draft) {
  TRY(shape_authorized_ranges(draft.body["properties"]));
  TRY(shape_privacy(draft));
  return shape_vnet_integration(subscription, draft);
}

Answer<> check_api_subnet_is_apart(const Json& cluster, std::span<const core::Document> pools) {
  const std::string subnet = core::text_at(cluster, api_subnet_pointer);
  const auto lies_there = [&](const core::Document& pool) {
    return core::equals_ignoring_case(core::text_at(*pool, "/properties/vnetSubnetID"), subnet) ||
           core::equals_ignoring_case(core::text_at(*pool, "/properties/podSubnetID"), subnet);
  };
  if (subnet.empty() || std::ranges::none_of(pools, lies_there)) return {};
  return refuse("SubnetIsDelegated", fmt::format("{} is for the API server, and cannot hold nodes or pods.", subnet));
}

bool has_vnet_integration(const Json& cluster) {
  return core::flag_at(core::at(cluster, access_pointer), "/enableVnetIntegration");
}

}  // namespace azkctl::local::azure
