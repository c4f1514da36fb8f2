// The rows of the field table for `network` and `resources`.

#include <cctype>

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

// These go into the path and the query of a request.
bool is_plain_word(std::string_view word) {
  return !word.empty() && std::isalnum(static_cast<unsigned char>(word[0])) != 0 &&
         std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '-'; });
}

Result<std::string> parse_resource_type(std::string_view written) {
  const auto parts = core::split(written, '/');
  const auto is_kind = [](std::string_view part) {
    return is_plain_word(part) && !core::equals_ignoring_case(part, "providers");
  };
  if (parts.size() >= 2 && parts[0].contains('.') && std::ranges::all_of(parts, is_kind)) return std::string(written);
  return fail(fmt::format("'{}' is not a resource type", written),
              "write it as Microsoft.Network/routeTables, with its version as apiVersion");
}

Result<std::string> parse_api_version(std::string_view written) {
  if (is_plain_word(written) && std::isdigit(static_cast<unsigned char>(written[0])) != 0) return std::string(written);
  return fail(fmt::format("'{}' is not an api-version", written), "write it as 2024-03-01");
}

Codec<Vnet> vnet_table() {
  return object<Vnet>({
      row("name", &Vnet::name, name(), {"The VNet's name.", "NAME-vnet"}),
      row("cidr", &Vnet::cidr, cidr(), {"The address space of a new VNet.", "10.224.0.0/12"}),
      row("existing", &Vnet::existing, boolean(),
          {"The VNet is someone else's: it is never changed or deleted.", "false"}),
      row("resourceGroup", &Vnet::resource_group, name(), {"The group of an existing VNet.", "the cluster's"}),
      row("routeTable", &Vnet::route_table, name(), {"The route table of an existing VNet, in its group."}),
      row("dnsServers", &Vnet::dns_servers, list(address()), {"The DNS servers of a new VNet.", "Azure's"}),
  });
}

Codec<Subnet> subnet_table() {
  return object<Subnet>({
      row("name", &Subnet::name, name(), {.meaning = "The subnet's name.", .required = true}),
      row("cidr", &Subnet::cidr, cidr(), {"Its range. Without one the subnet exists already, and is never written."}),
      row("routeTable", &Subnet::route_table, name_or_id(),
          {"Its route table: an entry of resources, or an id.", "vnet.routeTable"}),
      row("securityGroup", &Subnet::security_group, name_or_id(),
          {"Its network security group: an entry of resources, or an id."}),
  });
}

Codec<Outbound> outbound_table() {
  return object<Outbound>({
      row("type", &Outbound::type, choice<OutboundType>(),
          {"How nodes reach the internet.", "LoadBalancer; outside AKS, NatGateway on new subnets"}),
      row("ips", &Outbound::ips, integer(1), {"Public addresses for outbound traffic.", "1"}),
      row("addresses", &Outbound::addresses, list(name_or_id()),
          {"Your own public addresses or prefixes, in place of ips: entries of resources, or ids."}),
      row("portsPerNode", &Outbound::ports_per_node, integer(0),
          {"Outbound ports of the load balancer for each node; 0 lets Azure choose.", "0"}),
  });
}

Codec<Peering> peering_table() {
  return object<Peering>({
      row("name", &Peering::name, name(), {.meaning = "The name of our side.", .required = true}),
      row("vnet", &Peering::vnet, azure_id(types::vnet),
          {.meaning = "The other VNet, in any subscription.", .required = true}),
      row("bothSides", &Peering::both_sides, boolean(),
          {"Whether azkctl also makes, and removes, the side in the other VNet.", "true"}),
      row("allowForwardedTraffic", &Peering::allow_forwarded_traffic, boolean(),
          {"Lets in what a firewall or router there forwards.", "true"}),
      row("useRemoteGateways", &Peering::use_remote_gateways, boolean(),
          {"Uses the other VNet's VPN or ExpressRoute gateway.", "false"}),
  });
}

}  // namespace

Codec<Network> network_table() {
  return object<Network>({
      row("vnet", &Network::vnet, vnet_table(),
          {"The virtual network.", "without vnet and subnets, AKS manages its own"}),
      row("subnets", &Network::subnets, list(subnet_table()),
          {"The subnets. The first is the default.", "nodes, at the start of the VNet"}),
      row("plugin", &Network::plugin, choice<Plugin>(),
          {"The pod network. On AKS any but Calico; otherwise Calico or None.", "AzureOverlay on AKS, else Calico"}),
      row("policy", &Network::policy, choice<Policy>(),
          {.meaning = "What enforces network policies.",
           .fallback = "None; Cilium with that dataplane",
           .planes = only_aks}),
      row("dataplane", &Network::dataplane, choice<Dataplane>(),
          {.meaning = "What carries Service traffic.", .fallback = "Azure", .planes = only_aks}),
      row("podCidr", &Network::pod_cidr, cidr(),
          {"Pod addresses, unless pods take them from the subnet.", "10.244.0.0/16"}),
      row("serviceCidr", &Network::service_cidr, cidr(),
          {"Service addresses.", "10.0.0.0/16 on AKS, else 10.96.0.0/16"}),
      row("dnsServiceIP", &Network::dns_service_ip, address(),
          {"The cluster DNS Service's address.", "the service range's tenth"}),
      row("outbound", &Network::outbound, outbound_table(), {"Traffic to the internet."}),
      row("peerings", &Network::peerings, list(peering_table()),
          {.meaning = "Other VNets, such as a hub, that a new VNet is peered with.", .planes = {.hosted = false}}),
      row("privateDnsZone", &Network::private_dns_zone, name_or_id(),
          {.meaning = "Where a private API server's name is kept: System, None, an entry of resources, or a zone's id.",
           .fallback = "System",
           .planes = only_aks}),
  });
}

Codec<ArmResource> resource_table() {
  return object<ArmResource>({
      row("name", &ArmResource::name, name(),
          {.meaning = "Its name in Azure, without its parent's.", .required = true}),
      row("type", &ArmResource::type, scalar<std::string>({.noun = "a resource type"}, parse_resource_type),
          {.meaning = "As Microsoft.Network/routeTables/routes.", .required = true}),
      row("apiVersion", &ArmResource::api_version, scalar<std::string>({.noun = "an api-version"}, parse_api_version),
          {.meaning = "The version of Azure's API that the body is written for.", .required = true}),
      row("parent", &ArmResource::parent, name_or_id(),
          {"What holds it: another entry, Cluster, VNet, VNet/SUBNET, NodeResourceGroup, or an id.",
           "the cluster's group"}),
      row("body", &ArmResource::body, free_form(),
          {"Its ARM body. `$id(NAME)` at the start of a text is the id of what `parent` could name."}),
  });
}

}  // namespace azkctl::config
