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
  constexpr Change contains_subnets = in_place("the new range must still contain every subnet");
  return object<Vnet>({
      row("name", &Vnet::name, name(), {"The VNet's name.", "NAME-vnet"}),
      row("cidr", &Vnet::cidr, cidr(),
          {.meaning = "The address space of a new VNet.", .fallback = "10.224.0.0/12", .change = {contains_subnets}}),
      row("ipv6Cidr", &Vnet::ipv6_cidr, ipv6_cidr(),
          {.meaning = "The IPv6 address space of a new VNet, for dualStack.",
           .planes = only_aks,
           .change = {contains_subnets}}),
      row("existing", &Vnet::existing, boolean(), {"The VNet exists already. azkctl never changes or deletes it."}),
      row("resourceGroup", &Vnet::resource_group, name(),
          {"The resource group of an existing VNet.", "the cluster's resource group"}),
      row("routeTable", &Vnet::route_table, name(),
          {"The route table of an existing VNet, in the VNet's resource group."}),
      row("dnsServers", &Vnet::dns_servers, list(address()),
          {.meaning = "The DNS servers of a new VNet.",
           .fallback = "Azure DNS",
           .change = {in_place("running nodes get the new servers when they restart, or with `azkctl roll`; deleting "
                               "the line restores Azure DNS")}}),
  });
}

Codec<Subnet> subnet_table() {
  constexpr Change needs_new_subnet = refused("add a subnet with that range and move the pools to it");
  constexpr Change detaches = in_place("deleting the line detaches the resource from the subnet");
  return object<Subnet>({
      row("name", &Subnet::name, name(),
          {.meaning = "The subnet's name.",
           .required = true,
           .change = {in_place(
               "a new name creates a new subnet; a subnet that you remove from the file stays until `--prune`")}}),
      row("cidr", &Subnet::cidr, cidr(),
          {.meaning = "The subnet's range. Leave it out for an existing subnet, which azkctl never changes.",
           .change = {needs_new_subnet}}),
      row("ipv6Cidr", &Subnet::ipv6_cidr, ipv6_cidr(),
          {.meaning = "The subnet's IPv6 range, a /64.", .planes = only_aks, .change = {needs_new_subnet}}),
      row("routeTable", &Subnet::route_table, name_or_id(),
          {.meaning = "The subnet's route table: an entry of resources, or an id.",
           .fallback = "vnet.routeTable",
           .change = {detaches}}),
      row("securityGroup", &Subnet::security_group, name_or_id(),
          {.meaning = "The subnet's network security group: an entry of resources, or an id.", .change = {detaches}}),
  });
}

ArmPlace in_network(std::string_view path, std::string_view argument, std::vector<std::string_view> words = {}) {
  return {.path = fmt::format("networkProfile/{}", path),
          .azurerm = fmt::format("network_profile.{}", argument),
          .words = std::move(words)};
}

// These depend on each other, and on what the live cluster has.
ArmPlace by_hand(ArmPlace place) {
  place.by_hand = true;
  return place;
}

Codec<Outbound> outbound_table() {
  return object<Outbound>({
      row("type", &Outbound::type, choice<OutboundType>(),
          {.meaning = "The egress type: how nodes reach the internet.",
           .fallback = "LoadBalancer; outside AKS, NatGateway on new subnets",
           .usual = "LoadBalancer",
           .change = {in_place("the egress addresses change, and open connections break", only_aks),
                      refused(second_cluster, outside_aks)},
           .arm = by_hand(
               in_network("outboundType", "outbound_type",
                          {"loadBalancer", "managedNATGateway|userAssignedNATGateway", "userDefinedRouting"}))}),
      row("ips", &Outbound::ips, integer(1),
          {.meaning = "The number of public IP addresses for egress.",
           .usual = "1",
           .change = {in_place("deleting the line restores the default of one address")},
           .arm = by_hand(in_network("loadBalancerProfile/managedOutboundIPs/count",
                                     "load_balancer_profile.managed_outbound_ip_count"))}),
      row("addresses", &Outbound::addresses, list(name_or_id()),
          {.meaning =
               "Your own public IP addresses or prefixes for egress, instead of ips: entries of resources, or ids.",
           .change = {in_place("open connections break; deleting the line restores the default of one address")}}),
      row("portsPerNode", &Outbound::ports_per_node, integer(0),
          {.meaning = "The load balancer's outbound (SNAT) ports for each node; 0 lets Azure choose.",
           .usual = "0",
           .change = {in_place("deleting the line lets Azure choose again")},
           .arm = by_hand(in_network("loadBalancerProfile/allocatedOutboundPorts",
                                     "load_balancer_profile.outbound_ports_allocated"))}),
  });
}

Codec<Peering> peering_table() {
  return object<Peering>({
      row("name", &Peering::name, name(),
          {.meaning = "The name of the peering in the cluster's VNet.",
           .required = true,
           .change = {refused("remove the peering from the file, run `apply`, and add it again")}}),
      row("vnet", &Peering::vnet, azure_id(types::vnet),
          {.meaning = "The other VNet, in any subscription.",
           .required = true,
           .change = {refused("also give the peering a new name")}}),
      row("bothSides", &Peering::both_sides, boolean(),
          {"Whether azkctl also creates and deletes the peering in the other VNet."}),
      row("allowForwardedTraffic", &Peering::allow_forwarded_traffic, boolean(),
          {"Allows traffic that a firewall or router in the other VNet forwards."}),
      row("useRemoteGateways", &Peering::use_remote_gateways, boolean(),
          {"Uses the other VNet's VPN or ExpressRoute gateway."}),
  });
}

std::vector<Row<Network>> pod_network_rows() {
  const auto dual_stack = object<DualStack>({
      row("podCidr", &DualStack::pod_cidr, ipv6_cidr(), {"The pods' IPv6 range.", "chosen by AKS"}),
      row("serviceCidr", &DualStack::service_cidr, ipv6_cidr(),
          {"The Services' IPv6 range, up to a /108.", "chosen by AKS"}),
      row("outboundIps", &DualStack::outbound_ips, integer(0, 100),
          {.meaning = "The number of the load balancer's public IPv6 addresses for egress.",
           .usual = "1",
           .change = {in_place("deleting the line restores the default of one address")},
           .arm = in_network("loadBalancerProfile/managedOutboundIPs/countIPv6",
                             "load_balancer_profile.managed_outbound_ipv6_count")}),
  });
  return {
      row("plugin", &Network::plugin, choice<Plugin>(),
          {.meaning = "The network plugin (CNI). On AKS, any value except Calico; outside AKS, Calico or None.",
           .fallback = "AzureOverlay on AKS, otherwise Calico",
           .change = {reimages("only from Kubenet or Azure to AzureOverlay"), refused(second_cluster, outside_aks)},
           .arm = by_hand(in_network("networkPlugin", "network_plugin", {"azure", "azure", "kubenet", "", "none"}))}),
      row("policy", &Network::policy, choice<Policy>(),
          {.meaning = "The engine that enforces network policies.",
           .fallback = "None, or Cilium with dataplane: Cilium",
           .usual = "None",
           .planes = only_aks,
           .change = {reimages("only to or from None, or to Cilium; deleting the line keeps the value")},
           .arm = by_hand(in_network("networkPolicy", "network_policy", {"none", "azure", "calico", "cilium"}))}),
      row("dataplane", &Network::dataplane, choice<Dataplane>(),
          {.meaning = "The dataplane that carries Service traffic.",
           .usual = "Azure",
           .planes = only_aks,
           .change = {{.way = Way::Reimage,
                       .remark = "only to Cilium; deleting the line keeps the value",
                       .turn_off_remedy = second_cluster}},
           .arm = by_hand(in_network("networkDataplane", "network_data_plane network_profile.ebpf_data_plane",
                                     {"azure", "cilium"}))}),
      row("podCidr", &Network::pod_cidr, cidr(),
          {.meaning = "The range of pod addresses, unless pods take their addresses from a subnet.",
           .fallback = "10.244.0.0/16",
           .change = {in_place("only with AzureOverlay, and to a range that contains the old range", only_aks),
                      refused(second_cluster, outside_aks)},
           .arm = {.path = "networkProfile/podCidr", .azurerm = "network_profile.pod_cidr", .omitted = Omitted::Kept}}),
      row("serviceCidr", &Network::service_cidr, cidr(),
          {.meaning = "The range of Service addresses.",
           .fallback = "10.0.0.0/16 on AKS, otherwise 10.96.0.0/16",
           .change = {refused("add a ServiceCIDR object as a manifest, or build a second cluster")},
           .arm = in_network("serviceCidr", "service_cidr")}),
      row("dnsServiceIP", &Network::dns_service_ip, address(),
          {.meaning = "The cluster DNS Service's address.",
           .fallback = "the tenth address of serviceCidr",
           .change = {refused()},
           .arm = in_network("dnsServiceIP", "dns_service_ip")}),
      row("dualStack", &Network::dual_stack, dual_stack,
          {.meaning = "IPv6 in addition to IPv4, for nodes, pods and Services. `{}` turns it on.",
           .fallback = "IPv4 only",
           .planes = only_aks,
           .change = {refused()},
           .arm = in_network("ipFamilies", "ip_versions", {R"(["IPv4"])", R"(["IPv4","IPv6"]|["IPv6","IPv4"])"})}),
  };
}

}  // namespace

Codec<Network> network_table() {
  return object<Network>(joined<Network>(
      {row("vnet", &Network::vnet, vnet_table(),
           {.meaning = "The virtual network.",
            .fallback = "without vnet and subnets, AKS manages its own VNet",
            .change = {refused()}}),
       row("subnets", &Network::subnets, list(subnet_table()),
           {"The subnets. The first is the default.", "one subnet named nodes, at the start of the VNet"})},
      pod_network_rows(),
      std::vector{
          row("outbound", &Network::outbound, outbound_table(), {"Egress: traffic from the cluster to the internet."}),
          row("peerings", &Network::peerings, list(peering_table()),
              {.meaning = "Other VNets, such as a hub, that a new VNet is peered with.",
               .planes = unless_hosted,
               .change = {in_place(
                   "a peering that you remove from the file is deleted, in both VNets if azkctl created both sides")}}),
          row("privateDnsZone", &Network::private_dns_zone, name_or_id(),
              {.meaning = "The private DNS zone for a private API server's name: System, None, an entry of resources, "
                          "or a zone's id.",
               .usual = "System",
               .planes = only_aks,
               .change = {refused()},
               .arm = {.path = "apiServerAccessProfile/privateDNSZone",
                       .azurerm = "private_dns_zone_id",
                       .by_hand = true}})}));
}

Codec<ArmResource> resource_table() {
  return object<ArmResource>({
      row("name", &ArmResource::name, name(),
          {.meaning = "The resource's name in Azure, without the name of its parent.", .required = true}),
      row("type", &ArmResource::type, scalar<std::string>({.noun = "a resource type"}, parse_resource_type),
          {.meaning = "The resource type, as Microsoft.Network/routeTables/routes.", .required = true}),
      row("apiVersion", &ArmResource::api_version, scalar<std::string>({.noun = "an api-version"}, parse_api_version),
          {.meaning = "The version of Azure's API that the body is written for.", .required = true}),
      row("parent", &ArmResource::parent, name_or_id(),
          {"The parent of the resource: another entry, Cluster, VNet, VNet/SUBNET, NodeResourceGroup, or an id.",
           "the cluster's resource group"}),
      row("body", &ArmResource::body, free_form(),
          {"The resource's ARM body. `$id(NAME)` at the start of a string becomes the id of NAME, which is written as "
           "for `parent`."}),
  });
}

}  // namespace azkctl::config
