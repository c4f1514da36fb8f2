#include "blueprint/machines/security_groups.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/declare.h"
#include "blueprint/machines/load_balancers.h"
#include "blueprint/network.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

constexpr int ssh_port = 22;

// Azure's own rules let in the whole VNet, with its peers and gateways. The cloud controller's start at priority 500,
// so a Service on port 22 still comes before our refusal.
struct Firewall {
  const Site& site;
  engine::Resource resource;
  Json rules = Json::array();

  void add(const std::string& name, int priority, const char* access, int port,
           const std::vector<std::string>& sources) {
    if (sources.empty()) return;
    // Only the singular takes a service tag.
    const bool is_one = sources.size() == 1;
    rules.push_back(named_item("azkctl-" + name, {{"priority", priority},
                                                  {"direction", "Inbound"},
                                                  {"access", access},
                                                  {"protocol", "Tcp"},
                                                  {"sourceAddressPrefix", is_one ? Json(sources[0]) : Json()},
                                                  {"sourceAddressPrefixes", is_one ? Json::array() : Json(sources)},
                                                  {"sourcePortRange", "*"},
                                                  {"destinationAddressPrefix", "*"},
                                                  {"destinationPortRange", std::to_string(port)}}));
    if (!is_one) rules.back()["properties"].erase("sourceAddressPrefix");
  }

  // A placeholder for an address that another resource has only once it exists.
  std::string address_of(const ResourceId& id, std::vector<std::string> pointers) {
    resource.references.push_back(
        {.target = id, .sources = std::move(pointers), .placeholder = fmt::format("(the address of {})", id.name())});
    return resource.references.back().placeholder;
  }
};

std::vector<std::string> as_text(const std::vector<core::Cidr>& ranges) {
  std::set<std::string> texts;
  for (const core::Cidr range : ranges) texts.insert(fmt::to_string(range));
  return {texts.begin(), texts.end()};
}

// Nodes reach a public API from their egress addresses, so those are let in too. Azure refuses a rule whose ranges
// overlap, so they have one of their own.
void guard_api(Firewall& firewall) {
  const Site& site = firewall.site;
  const std::vector<std::string> ranges = as_text(site.cluster.control_plane.authorized_ranges);
  const bool is_private = config::is_private(site.cluster);
  if (ranges.empty()) {
    if (!is_private) firewall.add("api", 200, "Allow", bootstrap::api_port, {"Internet"});
    return;
  }
  std::vector<std::string> nodes;
  if (is_private) {
    for (const config::Subnet& subnet : config::subnets(site.cluster))
      nodes.push_back(firewall.address_of(site.subnet(subnet.name),
                                          {"/properties/addressPrefix", "/properties/addressPrefixes/0"}));
    firewall.add("no-api", 4001, "Deny", bootstrap::api_port, {"*"});
    firewall.add("api-probe", 202, "Allow", bootstrap::api_port, {"AzureLoadBalancer"});
  } else {
    for (const ResourceId& address : egress_addresses(site))
      nodes.push_back(firewall.resource.references.emplace_back(address_reference(address)).placeholder);
  }
  firewall.add("api", 200, "Allow", bootstrap::api_port, ranges);
  firewall.add("api-for-nodes", 201, "Allow", bootstrap::api_port, nodes);
}

// These come after the cloud controller's rules, so a Service's loadBalancerSourceRanges can still let a neighbor in.
// The address of the tenant's own endpoint is not known yet; that of every other tenant refuses these machines.
void isolate(Firewall& firewall, const config::Hosted& hosted) {
  if (hosted.closed_ranges.empty()) return;
  const auto add = [&](const char* name, int priority, const char* direction, const char* access, Json rule) {
    const bool is_inbound = std::string_view(direction) == "Inbound";
    rule.update({{"priority", priority},
                 {"direction", direction},
                 {"access", access},
                 {"protocol", "*"},
                 {"sourcePortRange", "*"}});
    rule[is_inbound ? "sourceAddressPrefixes" : "destinationAddressPrefixes"] = as_text(hosted.closed_ranges);
    rule[is_inbound ? "destinationAddressPrefix" : "sourceAddressPrefix"] = "*";
    firewall.rules.push_back(named_item(fmt::format("azkctl-{}", name), std::move(rule)));
  };
  const std::set<std::string> ports{"53", std::to_string(hosted.port), std::to_string(hosted.konnectivity_port)};
  add("control-plane-and-dns", 3890, "Outbound", "Allow", {{"destinationPortRanges", ports}});
  add("not-to-neighbors", 3900, "Outbound", "Deny", {{"destinationPortRange", "*"}});
  add("not-from-neighbors", 3900, "Inbound", "Deny", {{"destinationPortRange", "*"}});
}

std::vector<std::string> ssh_sources(Firewall& firewall, MachineRole duty) {
  const config::Cluster& cluster = firewall.site.cluster;
  if (duty == MachineRole::Bastion) return as_text(cluster.bastion->allowed_ranges);
  if (!cluster.ssh.public_key_file) return {};
  if (!cluster.bastion) return {"VirtualNetwork"};
  return {firewall.address_of(firewall.site.named(types::nic, config::bastion_pool),
                              {"/properties/ipConfigurations/0/properties/privateIPAddress"})};
}

}  // namespace

ResourceId security_group_of(const Site& site, MachineRole duty) {
  return site.named(types::security_group, duty == MachineRole::ControlPlane ? config::control_plane_pool
                                           : duty == MachineRole::Bastion    ? config::bastion_pool
                                                                             : "nodes");
}

engine::Resource security_group(const Site& site, MachineRole duty) {
  Firewall firewall{site, located(site, security_group_of(site, duty), "security group")};
  if (duty == MachineRole::ControlPlane) guard_api(firewall);
  const std::optional<config::Hosted>& hosted = site.cluster.control_plane.hosted;
  const bool is_isolated = hosted && duty == MachineRole::Worker;
  if (is_isolated) isolate(firewall, *hosted);
  firewall.add("ssh", is_isolated ? 3910 : 100, "Allow", ssh_port, ssh_sources(firewall, duty));
  firewall.add("no-ssh", 4000, "Deny", ssh_port, {"*"});
  if (duty == MachineRole::ControlPlane) firewall.resource.origin = "spec.controlPlane.authorizedRanges";
  if (duty == MachineRole::Bastion) firewall.resource.origin = "spec.bastion.allowedRanges";
  firewall.resource.fields.push_back(shared_list("/properties/securityRules", firewall.rules));
  return std::move(firewall.resource);
}

}  // namespace azkctl::blueprint
