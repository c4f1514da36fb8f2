#include "blueprint/spoke.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/pki/digest.h"
#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

engine::Resource peering_side(const Site& site, const ResourceId& from, const std::string& name, const ResourceId& to,
                              const std::string& origin) {
  engine::Resource side = claimed(site, from.child("virtualNetworkPeerings", name), "peering");
  side.origin = origin;
  side.label += " of " + from.name();
  side.rank = rank_of(Stage::BeforeCluster);
  side.exclusion = from.text();
  side.needs.push_back(to);
  side.fields = {fixed_field(remote_vnet_pointer, to.text(), true, origin + ".vnet"),
                 mutable_field("/properties/allowVirtualNetworkAccess", true)};
  return side;
}

// Spokes of one name in other groups and subscriptions share a hub. A peering's name has up to 80 characters.
std::string name_in_hub(const ResourceId& vnet) {
  return fmt::format("{}-{}", vnet.name().substr(0, 71), pki::short_hash(core::lower(vnet.text()), 4));
}

}  // namespace

engine::Graph peerings(const Site& site) {
  engine::Graph graph;
  const std::vector<config::Peering>& written = site.cluster.network.peerings;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const config::Peering& peering = written[i];
    const std::string origin = config::item_path("spec.network.peerings", i);
    const ResourceId hub(peering.vnet);
    engine::Resource ours = peering_side(site, site.vnet, peering.name, hub, origin);
    ours.rank += 1;
    ours.fields.push_back(mutable_field("/properties/allowForwardedTraffic", peering.allow_forwarded_traffic));
    ours.fields.push_back(mutable_field("/properties/useRemoteGateways", peering.use_remote_gateways));
    if (peering.both_sides) {
      if (!is_entry(site, hub)) graph.push_back(borrowed(site, hub, "VNet"));
      engine::Resource theirs = peering_side(site, hub, name_in_hub(site.vnet), site.vnet, origin);
      // It is written before our side, which may still be using the gateways, so the offer is never taken back.
      constexpr auto transit = "/properties/allowGatewayTransit";
      theirs.fields.push_back(peering.use_remote_gateways ? mutable_field(transit, true)
                                                          : creation_field(transit, false));
      // Azure refuses to peer with a VNet while one of its subnets is being written.
      for (const config::Subnet& subnet : config::subnets(site.cluster))
        theirs.needs.push_back(site.subnet(subnet.name));
      ours.needs.push_back(theirs.id);
      graph.push_back(std::move(theirs));
    }
    graph.push_back(std::move(ours));
  }
  return graph;
}

engine::Graph borrowed_network(const Site& site) {
  engine::Graph graph;
  const auto borrow = [&](const std::optional<std::string>& word, const char* noun) {
    const ResourceId id = word ? linked(site, *word) : ResourceId();
    if (!id.empty() && id != site.route_table && !is_entry(site, id) &&
        !std::ranges::contains(graph, id, &engine::Resource::id))
      graph.push_back(borrowed(site, id, noun));
  };
  for (const config::Subnet& subnet : site.cluster.network.subnets) {
    borrow(subnet.route_table, "route table");
    borrow(subnet.security_group, "security group");
  }
  for (const std::string& address : site.cluster.network.outbound.addresses) borrow(address, "address");
  // With manageRoles: false, the caller needs no right on the zone, not even to read it.
  if (site.cluster.manage_roles) borrow(config::own_dns_zone(site.cluster), "private DNS zone");
  return graph;
}

std::vector<ResourceId> own_addresses(const Site& site, std::string_view type) {
  std::vector<ResourceId> ids;
  for (const std::string& word : site.cluster.network.outbound.addresses) {
    if (const ResourceId id = linked(site, word); id.is_a(type)) ids.push_back(id);
  }
  return ids;
}

Json links_to(const std::vector<ResourceId>& ids) {
  Json links = Json::array();
  for (const ResourceId& id : ids) links.push_back({{"id", id.text()}});
  return links;
}

// AKS writes the API server's record into the zone and links the VNet to it:
// learn.microsoft.com/azure/aks/private-clusters. Each change of its load balancer joins the outbound addresses anew:
// learn.microsoft.com/azure/aks/configure-load-balancer-standard.
std::vector<std::pair<std::string, ResourceId>> network_roles(const Site& site) {
  constexpr auto contributor = "Network Contributor";
  const config::Cluster& cluster = site.cluster;
  std::vector<std::pair<std::string, ResourceId>> roles;
  if (const std::optional<std::string> zone = config::own_dns_zone(cluster)) {
    roles.emplace_back("Private DNS Zone Contributor", linked(site, *zone));
    roles.emplace_back(contributor, site.vnet);
  }
  for (const config::Subnet& subnet : cluster.network.subnets) {
    if (subnet.route_table && config::plugin(cluster) == config::Plugin::Kubenet)
      roles.emplace_back(contributor, linked(site, *subnet.route_table));
  }
  if (config::outbound_type(cluster) == config::OutboundType::LoadBalancer) {
    for (const std::string& address : cluster.network.outbound.addresses)
      roles.emplace_back(contributor, linked(site, address));
  }
  std::erase_if(roles, [](const auto& role) { return role.second.empty(); });
  return roles;
}

}  // namespace azkctl::blueprint
