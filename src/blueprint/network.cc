#include "blueprint/network.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "blueprint/spoke.h"
#include "config/defaults.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

bool makes_subnets(const Site& site) {
  return std::ranges::any_of(config::subnets(site.cluster),
                             [](const config::Subnet& each) { return each.cidr.has_value(); });
}

bool makes_gateway(const Site& site) {
  return !site.vnet.empty() && makes_subnets(site) &&
         config::outbound_type(site.cluster) == config::OutboundType::NatGateway;
}

// The gateway comes last.
engine::Graph nat_gateway(const Site& site) {
  engine::Resource gateway = located(site, gateway_id(site), "NAT gateway");
  engine::Graph graph;
  std::vector<ResourceId> addresses = own_addresses(site, types::public_ip);
  const std::vector<ResourceId> prefixes = own_addresses(site, types::public_ip_prefix);
  const int count = site.cluster.network.outbound.addresses.empty() ? config::outbound_ips(site.cluster) : 0;
  for (int number = 1; number <= count; ++number) {
    graph.push_back(public_address(site, fmt::format("{}-{}", gateway.id.name(), number)));
    addresses.push_back(graph.back().id);
  }
  gateway.needs.append_range(addresses);
  gateway.needs.append_range(prefixes);
  gateway.fields.push_back(creation_field("/sku/name", "Standard"));
  gateway.fields.push_back(
      compared(mutable_field("/properties/publicIpAddresses", links_to(addresses)), engine::as_set_ignoring_case));
  gateway.fields.push_back(
      compared(optional_field("/properties/publicIpPrefixes", links_to(prefixes)), engine::as_set_ignoring_case));
  graph.push_back(std::move(gateway));
  return graph;
}

// Subnets are written one by one and never in this body, because a VNet's PUT deletes those that its list leaves out.
engine::Resource new_vnet(const Site& site) {
  engine::Resource vnet = located(site, site.vnet, "VNet");
  const std::optional<config::Vnet>& written = site.cluster.network.vnet;
  Json ranges = Json::array({fmt::to_string(*config::vnet(site.cluster)->cidr)});
  if (written && written->ipv6_cidr) ranges.push_back(*written->ipv6_cidr);
  constexpr auto pointer = "/properties/addressSpace/addressPrefixes";
  vnet.origin = "spec.network.vnet";
  vnet.fields.push_back(written && (written->cidr || written->ipv6_cidr) ? mutable_field(pointer, ranges)
                                                                         : creation_field(pointer, ranges));
  vnet.fields.back().origin = vnet.origin + ".cidr";
  const config::Vnet described = *config::vnet(site.cluster);
  Json servers;
  for (const core::Ipv4 server : described.dns_servers) servers.push_back(fmt::to_string(server));
  vnet.fields.push_back(optional_field("/properties/dhcpOptions/dnsServers", servers));
  vnet.exclusion = site.vnet.text();
  return vnet;
}

// An existing VNet's tags are not ours to write, and neither may the group's be. An identity that holds no role costs
// nothing and can carry the claims on our subnets.
engine::Resource subnet_claim_holder(const Site& site) {
  return located(site, site.group.provided(types::identity, site.cluster.name + "-subnet-claims"), "identity");
}

// Azure has one range in one field, and two in another.
engine::Field range_field(const Site& site, const config::Subnet& subnet, const std::string& path) {
  const std::string range = fmt::to_string(*subnet.cidr);
  if (subnet.ipv6_cidr)
    return fixed_field("/properties/addressPrefixes", Json::array({range, *subnet.ipv6_cidr}), true,
                       path + ".ipv6Cidr");
  engine::Field field =
      fixed_field("/properties/addressPrefix", range, !site.cluster.network.subnets.empty(), path + ".cidr");
  field.read_from = "/properties/addressPrefixes/0";
  return field;
}

// learn.microsoft.com/azure/aks/api-server-vnet-integration.
engine::Field delegation_field() {
  return compared(mutable_field("/properties/delegations",
                                Json::array({named_item("aks", {{"serviceName", types::managed_cluster}})})),
                  [](const Json& wanted, const Json& live) {
                    constexpr auto service = "/0/properties/serviceName";
                    return engine::ignoring_case(core::at(wanted, service), core::at(live, service));
                  });
}

// A gateway takes all of its subnets' traffic, whatever the cluster's outbound type. Someone else's stays.
engine::Field without_own_gateway(const Site& site) {
  return compared(mutable_field(gateway_pointer, nullptr), [own = gateway_id(site)](const Json&, const Json& live) {
    return engine::Verdict{ResourceId(core::text_at(live, "/id")) != own};
  });
}

engine::Resource new_subnet(const Site& site, const config::Subnet& subnet, std::size_t index, const ResourceId& holder,
                            const ResourceId& gateway) {
  engine::Resource resource{.id = site.subnet(subnet.name),
                            .label = "subnet " + subnet.name,
                            .owner = site.owner,
                            .origin = config::item_path("spec.network.subnets", index),
                            .mark = engine::Mark::Claim,
                            .holder = holder,
                            .needs = {site.vnet, holder},
                            .exclusion = site.vnet.text()};
  resource.fields.push_back(range_field(site, subnet, resource.origin));
  const auto& integration = site.cluster.control_plane.aks.vnet_integration;
  const bool is_of_api = integration && integration->subnet == subnet.name;
  if (is_of_api) resource.fields.push_back(delegation_field());
  // What kubenet or a policy has attached stays, unless the file names one, or has named one before.
  const auto attach = [&](const char* pointer, const std::optional<std::string>& word, const ResourceId& otherwise) {
    const ResourceId id = word ? linked(site, *word) : otherwise;
    const Json link = id.empty() ? Json() : Json{{"id", id.text()}};
    resource.fields.push_back(word || id.empty() ? optional_field(pointer, link) : mutable_field(pointer, link));
    if (!id.empty()) resource.needs.push_back(id);
  };
  if (!gateway.empty() && !is_of_api) attach(gateway_pointer, {}, gateway);
  if (gateway.empty() && site.cluster.plane == config::Plane::Aks) resource.fields.push_back(without_own_gateway(site));
  attach("/properties/routeTable", subnet.route_table, site.route_table);
  attach("/properties/networkSecurityGroup", subnet.security_group, {});
  return resource;
}

}  // namespace

ResourceId gateway_id(const Site& site) { return site.group.provided(types::nat_gateway, site.cluster.name + "-nat"); }

std::vector<ResourceId> gateway_addresses(const Site& site) {
  if (!makes_gateway(site)) return {};
  std::vector<ResourceId> addresses = nat_gateway(site).back().needs;
  std::erase(addresses, site.group);
  return addresses;
}

engine::Reference address_reference(const ResourceId& address) {
  return {.target = address,
          .sources = {address.is_a(types::public_ip_prefix) ? "/properties/ipPrefix" : "/properties/ipAddress"},
          .placeholder = fmt::format("(the address of {})", address.name())};
}

engine::Graph network(const Site& site) {
  if (site.vnet.empty()) return {};
  const bool existing = config::vnet(site.cluster)->existing;
  const std::vector<config::Subnet> subnets = config::subnets(site.cluster);

  engine::Graph graph = makes_gateway(site) ? nat_gateway(site) : engine::Graph();
  const ResourceId gateway = graph.empty() ? ResourceId() : graph.back().id;
  if (existing) graph.push_back(borrowed(site, site.vnet, "VNet"));
  if (!site.route_table.empty()) graph.push_back(borrowed(site, site.route_table, "route table"));

  engine::Resource holder = existing ? subnet_claim_holder(site) : new_vnet(site);
  engine::Graph children;
  for (std::size_t i = 0; i < subnets.size(); ++i) {
    const config::Subnet& subnet = subnets[i];
    children.push_back(subnet.cidr ? new_subnet(site, subnet, i, holder.id, gateway)
                                   : borrowed(site, site.subnet(subnet.name), "subnet"));
    if (subnet.cidr) holder.claims[children.back().id] = {};
  }
  if (makes_subnets(site)) graph.push_back(std::move(holder));
  graph.append_range(children);
  return graph;
}

}  // namespace azkctl::blueprint
