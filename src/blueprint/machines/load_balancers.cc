#include "blueprint/machines/load_balancers.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "blueprint/declare.h"
#include "blueprint/network.h"
#include "blueprint/spoke.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

bool has_balancer_egress(const Site& site) {
  return config::outbound_type(site.cluster) == config::OutboundType::LoadBalancer;
}

ResourceId api_balancer(const Site& site) { return site.named(types::load_balancer, "api"); }

bool has_own_addresses(const Site& site) { return !site.cluster.network.outbound.addresses.empty(); }

std::vector<ResourceId> outbound_addresses(const Site& site) {
  if (has_balancer_egress(site) && has_own_addresses(site)) return own_addresses(site, types::public_ip);
  std::vector<ResourceId> ids(has_balancer_egress(site) ? config::outbound_ips(site.cluster) : 0);
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = site.named(types::public_ip, fmt::format("outbound-{}", i + 1));
  return ids;
}

Json link_to(const ResourceId& id) { return {{"id", id.text()}}; }

engine::Resource balancer(const Site& site, const ResourceId& id, const Json& frontends, const char* pool) {
  engine::Resource resource = located(site, id, "load balancer");
  resource.fields.push_back(creation_field("/sku/name", "Standard"));
  resource.fields.push_back(shared_list("/properties/frontendIPConfigurations", frontends));
  resource.fields.push_back(shared_list("/properties/backendAddressPools", Json::array({{{"name", pool}}})));
  return resource;
}

// With 0 ports, Azure shares them out by the size of the pool.
engine::Field outbound_rule(const ResourceId& id, const Json& frontends, const char* pool, int ports) {
  Json links = Json::array();
  for (const Json& frontend : frontends)
    links.push_back(link_to(id.child("frontendIPConfigurations", core::text_at(frontend, "/name"))));
  return shared_list("/properties/outboundRules",
                     Json::array({named_item(marks::outbound_item,
                                             {{"protocol", "All"},
                                              {"frontendIPConfigurations", links},
                                              {"backendAddressPool", link_to(id.child("backendAddressPools", pool))},
                                              {"allocatedOutboundPorts", ports},
                                              {"enableTcpReset", true}})}));
}

engine::Resource api_load_balancer(const Site& site, const MachineGroup& control_plane) {
  const ResourceId id = api_balancer(site);
  const bool is_private = config::is_private(site.cluster);
  const ResourceId source = is_private ? control_plane.subnet : api_address(site).target;
  const Json frontends =
      Json::array({named_item(marks::api_item, {{is_private ? "subnet" : "publicIPAddress", link_to(source)}})});
  engine::Resource resource = balancer(site, id, frontends, marks::api_item);
  resource.needs.push_back(source);
  resource.fields.push_back(
      shared_list("/properties/probes", Json::array({named_item(marks::api_item, {{"protocol", "Https"},
                                                                                  {"port", bootstrap::api_port},
                                                                                  {"requestPath", "/readyz"},
                                                                                  {"intervalInSeconds", 5},
                                                                                  {"probeThreshold", 1}})})));
  resource.fields.push_back(shared_list(
      "/properties/loadBalancingRules",
      Json::array({named_item(
          marks::api_item, {{"protocol", "Tcp"},
                            {"frontendPort", bootstrap::api_port},
                            {"backendPort", bootstrap::api_port},
                            {"frontendIPConfiguration", link_to(id.child("frontendIPConfigurations", marks::api_item))},
                            {"backendAddressPool", link_to(id.child("backendAddressPools", marks::api_item))},
                            {"probe", link_to(id.child("probes", marks::api_item))},
                            {"enableFloatingIP", false},
                            {"enableTcpReset", true},
                            {"disableOutboundSnat", true}})})));
  // A NIC can be behind only one public load balancer, so this one is the control plane's egress too.
  if (!is_private && has_balancer_egress(site))
    resource.fields.push_back(outbound_rule(id, frontends, marks::api_item, 0));
  return resource;
}

// A NIC can be behind only one public load balancer, so the workers' egress uses the cloud controller's own. The
// controller skips nodes that are behind any other.
engine::Resource outbound_load_balancer(const Site& site) {
  Json frontends = Json::array();
  for (const ResourceId& address : outbound_addresses(site))
    frontends.push_back(named_item(fmt::format("{}-{}", marks::outbound_item, frontends.size() + 1),
                                   {{"publicIPAddress", link_to(address)}}));
  engine::Resource resource = balancer(site, service_balancer(site), frontends, marks::outbound_item);
  resource.fields.push_back(outbound_rule(resource.id, frontends, marks::outbound_item,
                                          site.cluster.network.outbound.ports_per_node.value_or(0)));
  resource.needs.append_range(outbound_addresses(site));
  return resource;
}

}  // namespace

engine::Graph load_balancers(const Site& site, const MachineGroup& first) {
  engine::Graph graph;
  if (first.duty == MachineRole::ControlPlane) {
    if (!config::is_private(site.cluster)) graph.push_back(public_address(site, api_address(site).target.name()));
    graph.push_back(api_load_balancer(site, first));
  }
  for (const ResourceId& address : outbound_addresses(site)) {
    if (!has_own_addresses(site)) graph.push_back(public_address(site, address.name()));
  }
  if (has_balancer_egress(site)) graph.push_back(outbound_load_balancer(site));
  return graph;
}

std::vector<ResourceId> backend_pools(const Site& site, const MachineGroup& group) {
  std::vector<ResourceId> pools;
  if (group.duty == MachineRole::ControlPlane)
    pools.push_back(api_balancer(site).child("backendAddressPools", marks::api_item));
  const bool has_a_public_one = group.duty == MachineRole::Bastion ||
                                (group.duty == MachineRole::ControlPlane && !config::is_private(site.cluster));
  if (has_balancer_egress(site) && !has_a_public_one)
    pools.push_back(service_balancer(site).child("backendAddressPools", marks::outbound_item));
  return pools;
}

std::vector<ResourceId> egress_addresses(const Site& site) {
  std::vector<ResourceId> addresses = has_balancer_egress(site) ? outbound_addresses(site) : gateway_addresses(site);
  if (has_balancer_egress(site) && !config::is_private(site.cluster)) addresses.push_back(api_address(site).target);
  return addresses;
}

engine::Reference api_address(const Site& site) {
  if (config::is_private(site.cluster))
    return {api_balancer(site), {"/properties/frontendIPConfigurations/0/properties/privateIPAddress"}};
  return {site.named(types::public_ip, "api"), {"/properties/ipAddress"}};
}

ResourceId service_balancer(const Site& site) { return site.group.provided(types::load_balancer, site.short_name); }

}  // namespace azkctl::blueprint
