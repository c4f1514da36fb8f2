// Network resources for azurerm, which makes a resource of its own of each rule and each association.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/spoke.h"
#include "convert/draft.h"
#include "convert/export/terraform_writer.h"

namespace azkctl::convert {
namespace {

// Calls `write` for each named item of the list. What it leaves of them stays in the body.
void for_each_item(Json& body, const std::string& list,
                   const std::function<void(const std::string& name, Json& item)>& write) {
  if (core::list_at(body, "/properties/" + list).empty()) return;
  for (Json& item : body["properties"][list]) write(core::text_at(take(item, "/name"), ""), item);
}

void write_subnet(TerraformWriter& writer, const ResourceId& id, Json& body) {
  hcl::Section& block = writer.add_located("subnet", id);
  block.set("virtual_network_name", writer.attribute(id.parent(), "name"));
  writer.fill(block, "subnet", body);
  for (const Json& each : take(body, "/properties/delegations")) {
    block.set("delegation.name", writer.expression(core::at(each, "/name")));
    block.set("delegation.service_delegation.name", writer.expression(core::at(each, "/properties/serviceName")));
    block.set("delegation.service_delegation.actions", R"(["Microsoft.Network/virtualNetworks/subnets/join/action"])");
  }
  // AKS delegates a pod subnet to itself.
  if (std::ranges::contains(writer.site.cluster.node_pools, id.name(), &config::NodePool::pod_subnet))
    writer.ignore(block, "delegation");
  for (const auto& [key, kind] : {std::pair{"natGateway", "nat_gateway"},
                                  {"routeTable", "route_table"},
                                  {"networkSecurityGroup", "network_security_group"}}) {
    const Json attached = take(body, fmt::format("/properties/{}/id", key));
    if (attached.is_null()) continue;
    writer.add_link(fmt::format("subnet_{}_association", kind), id.name(), id.text()).attributes = {
        {"subnet_id", writer.attribute(id, "id")}, {fmt::format("{}_id", kind), writer.expression(attached)}};
  }
}

void write_peering(TerraformWriter& writer, const ResourceId& id, Json& body) {
  hcl::Section& block = writer.add_located("virtual_network_peering", id);
  if (id.subscription() != writer.site.subscription) block.set("provider", writer.provider_for(id.subscription()));
  block.set("virtual_network_name", writer.attribute(id.parent(), "name"));
  block.set("remote_virtual_network_id", writer.expression(take(body, blueprint::remote_vnet_pointer)));
  writer.fill(block, "peering", body);
}

void write_gateway(TerraformWriter& writer, const ResourceId& id, Json& body) {
  writer.fill(writer.add_located("nat_gateway", id), "gateway", body);
  for (const auto& [list, type, argument] :
       {std::tuple{"/properties/publicIpAddresses", "nat_gateway_public_ip_association", "public_ip_address_id"},
        {"/properties/publicIpPrefixes", "nat_gateway_public_ip_prefix_association", "public_ip_prefix_id"}}) {
    for (const Json& each : take(body, list)) {
      const ResourceId address(core::text_at(each, "/id"));
      writer.add_link(type, address.name(), fmt::format("{}|{}", id, address)).attributes = {
          {"nat_gateway_id", writer.attribute(id, "id")}, {argument, writer.attribute(address, "id")}};
    }
  }
}

// Each rule is a resource of its own, so that Terraform leaves alone the rules that the cloud controller adds.
void write_security_group(TerraformWriter& writer, const ResourceId& id, Json& body) {
  writer.fill(writer.add_located("network_security_group", id), "firewall", body);
  for_each_item(body, "securityRules", [&](const std::string& name, Json& rule) {
    hcl::Section& block = writer.add("network_security_rule", id.child("securityRules", name), id.name() + "_" + name);
    block.set("resource_group_name", writer.attribute(id.group(), "name"));
    block.set("network_security_group_name", writer.attribute(id, "name"));
    writer.fill(block, "rule", rule);
  });
}

void write_balancer(TerraformWriter& writer, const ResourceId& id, Json& body) {
  hcl::Section& balancer = writer.add_located("lb", id);
  writer.fill(balancer, "balancer", body);
  for_each_item(body, "frontendIPConfigurations", [&](const std::string& name, Json& frontend) {
    hcl::Section& block = balancer.sections.emplace_back("frontend_ip_configuration");
    block.set("name", hcl::quote(name));
    writer.fill(block, "frontend", frontend);
  });
  if (id.name() == writer.site.short_name)
    writer.ignore(balancer, "frontend_ip_configuration");  // Services add theirs.

  const auto frontend_name = [](const Json& link) { return hcl::quote(ResourceId(core::text_at(link, "/id")).name()); };
  for (const auto& [list, type, table] : {std::tuple{"backendAddressPools", "lb_backend_address_pool", ""},
                                          {"probes", "lb_probe", "probe"},
                                          {"loadBalancingRules", "lb_rule", "balancing"},
                                          {"outboundRules", "lb_outbound_rule", "outbound"}}) {
    for_each_item(body, list, [&](const std::string& name, Json& item) {
      hcl::Section& block = writer.add(type, id.child(list, name), id.name() + "_" + name);
      block.set("loadbalancer_id", writer.attribute(id, "id"));
      writer.fill(block, table, item);
      if (const Json link = take(item, "/properties/frontendIPConfiguration"); !link.is_null())
        block.set("frontend_ip_configuration_name", frontend_name(link));
      for (const Json& link : take(item, "/properties/frontendIPConfigurations"))
        block.sections.emplace_back("frontend_ip_configuration").set("name", frontend_name(link));
    });
  }
}

void write_nic(TerraformWriter& writer, const ResourceId& id, Json& body) {
  hcl::Section& nic = writer.add_located("network_interface", id);
  writer.fill(nic, "nic", body);
  for_each_item(body, "ipConfigurations", [&](const std::string& name, Json& address) {
    hcl::Section& block = nic.sections.emplace_back("ip_configuration");
    block.attributes = {{"name", hcl::quote(name)}, {"private_ip_address_allocation", hcl::quote("Dynamic")}};
    writer.fill(block, "nic-address", address);
    for (const Json& each : take(address, "/properties/loadBalancerBackendAddressPools")) {
      const ResourceId pool(core::text_at(each, "/id"));
      writer
          .add_link("network_interface_backend_address_pool_association", id.name() + "_" + pool.name(),
                    fmt::format("{}|{}", id.child("ipConfigurations", name), pool))
          .attributes = {{"network_interface_id", writer.attribute(id, "id")},
                         {"ip_configuration_name", hcl::quote(name)},
                         {"backend_address_pool_id", writer.attribute(pool, "id")}};
    }
  });
  if (const ResourceId group(core::text_at(take(body, "/properties/networkSecurityGroup"), "/id")); !group.empty()) {
    writer.add_link("network_interface_security_group_association", id.name(), fmt::format("{}|{}", id, group))
        .attributes = {{"network_interface_id", writer.attribute(id, "id")},
                       {"network_security_group_id", writer.attribute(group, "id")}};
  }
}

}  // namespace

void write_network_resource(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const ResourceId& id = resource.id;
  if (id.is_a(types::vnet)) writer.fill(writer.add_located("virtual_network", id), "vnet", body);
  if (id.is_a(types::public_ip)) writer.fill(writer.add_located("public_ip", id), "address", body);
  if (id.is_a(types::subnet)) write_subnet(writer, id, body);
  if (id.is_a(types::peering)) write_peering(writer, id, body);
  if (id.is_a(types::nat_gateway)) write_gateway(writer, id, body);
  if (id.is_a(types::security_group)) write_security_group(writer, id, body);
  if (id.is_a(types::load_balancer)) write_balancer(writer, id, body);
  if (id.is_a(types::nic)) write_nic(writer, id, body);
}

void write_entry(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const ResourceId& id = resource.id;
  // So that a cluster which brings only its own workspaces needs no second provider.
  const bool is_workspace = id.is_a(types::workspace) || id.is_a(types::monitor_workspace);
  if (is_workspace && body.size() == body.count("location") + body.count("tags"))
    return writer.fill(
        writer.add_located(id.is_a(types::workspace) ? "log_analytics_workspace" : "monitor_workspace", id), "group",
        body);
  hcl::Section& block = writer.add(azapi_resource, id, id.name());
  block.set("type", hcl::quote(fmt::format("{}@{}", id.type(), resource.api_version)));
  block.set("parent_id", writer.attribute(id.parent(), "id"));
  for (const char* key : {"location", "tags"}) {
    if (const Json value = take(body, fmt::format("/{}", key)); !value.is_null())
      block.set(key, writer.expression(value));
  }
  block.set("body", writer.expression(std::exchange(body, Json::object())));
}

}  // namespace azkctl::convert
