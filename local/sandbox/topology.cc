#include "local/sandbox/topology.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "local/azure/resource_id.h"

namespace azkctl::local::sandbox {
namespace {

std::optional<core::Ipv4> address_in(std::string_view text) {
  const Result<core::Ipv4> address = core::parse_ipv4(text);
  return address ? std::optional(*address) : std::nullopt;
}

int port_at(const Json& value, std::string_view pointer) {
  return static_cast<int>(std::clamp<std::int64_t>(core::integer_at(value, pointer), 0, 65535));
}

class TopologyReader {
 public:
  TopologyReader(std::vector<azure::Machine> machines, const NetworkResources& resources)
      : machines_(std::move(machines)), resources_(resources) {
    for (const auto& [id, resource] : resources) {
      if (azure::parse_id(id).is("Microsoft.Network/loadBalancers")) balancers_.push_back(resource);
    }
  }

  std::vector<Interface> interfaces(core::Ipv4 appliance) const {
    std::vector<Interface> all;
    for (const azure::Machine& machine : machines_) {
      Interface& interface = all.emplace_back(Interface{.machine = machine.uid,
                                                        .address = address_of(machine),
                                                        .forwards = machine.ip_forwarding,
                                                        .public_address = address_in(machine.public_address),
                                                        .egress = egress_of(machine, appliance)});
      for (const std::string& id : machine.security_groups) {
        if (resources_.contains(id)) interface.security_groups.push_back(resources_.at(id));
      }
    }
    return all;
  }

  std::vector<BalancingRule> rules() const {
    std::vector<BalancingRule> all;
    for (const core::Document& balancer : balancers_) {
      for (const Json& rule : core::list_at(*balancer, "/properties/loadBalancingRules")) {
        const Json& frontend =
            child(*balancer, "frontendIPConfigurations", rule, "/properties/frontendIPConfiguration");
        const auto outside = public_address_of(frontend);
        const auto address = outside ? outside : address_in(core::text_at(frontend, "/properties/privateIPAddress"));
        std::vector<Backend> backends = backends_of(*balancer, rule);
        if (!address || backends.empty()) continue;
        all.push_back({.frontend = *address,
                       .is_public = outside.has_value(),
                       .protocol = core::lower(core::text_at(rule, "/properties/protocol")),
                       .frontend_port = port_at(rule, "/properties/frontendPort"),
                       .backend_port = port_at(rule, "/properties/backendPort"),
                       .floating = core::flag_at(rule, "/properties/enableFloatingIP"),
                       .backends = std::move(backends)});
      }
    }
    return all;
  }

 private:
  static core::Ipv4 address_of(const azure::Machine& machine) {
    return address_in(machine.address).value_or(core::Ipv4{});
  }

  const Json& resource(const std::string& id) const {
    const auto found = resources_.find(id);
    return found == resources_.end() ? *none_ : *found->second;
  }

  // The member of one of a load balancer's collections that `user` refers to at the pointer.
  const Json& child(const Json& balancer, const std::string& collection, const Json& user,
                    const std::string& pointer) const {
    const std::string id = core::text_at(user, pointer + "/id");
    for (const Json& each : core::list_at(balancer, "/properties/" + collection)) {
      if (core::equals_ignoring_case(core::text_at(each, "/id"), id)) return each;
    }
    return *none_;
  }

  std::optional<core::Ipv4> public_address_of(const Json& user,
                                              std::string_view pointer = "/properties/publicIPAddress/id") const {
    return address_in(core::text_at(resource(core::text_at(user, pointer)), "/properties/ipAddress"));
  }

  // Whether the machine is in one of the rule's pools, by its interface or by its address.
  bool serves(const azure::Machine& machine, const Json& balancer, const Json& rule) const {
    Json references = core::list_at(rule, "/properties/backendAddressPools");
    references.push_back(core::at(rule, "/properties/backendAddressPool"));
    return std::ranges::any_of(references, [&](const Json& reference) {
      const Json& pool = child(balancer, "backendAddressPools", reference, "");
      const auto is_pool = [&](const std::string& id) {
        return core::equals_ignoring_case(id, core::text_at(pool, "/id"));
      };
      const auto is_machine = [&](const Json& entry) {
        const std::string network = core::text_at(entry, "/properties/virtualNetwork/id");
        return core::text_at(entry, "/properties/ipAddress") == machine.address &&
               (network.empty() || core::lower(network) == virtual_network_of(machine));
      };
      return std::ranges::any_of(machine.backend_pools, is_pool) ||
             std::ranges::any_of(core::list_at(pool, "/properties/loadBalancerBackendAddresses"), is_machine);
    });
  }

  std::vector<Backend> backends_of(const Json& balancer, const Json& rule) const {
    const Json& probe = core::at(child(balancer, "probes", rule, "/properties/probe"), "/properties");
    std::vector<Backend> backends;
    for (const azure::Machine& machine : machines_) {
      if (!serves(machine, balancer, rule)) continue;
      Backend& backend = backends.emplace_back(address_of(machine));
      if (probe.is_null()) continue;
      backend.probe = {.address = backend.address,
                       .port = port_at(probe, "/port"),
                       .protocol = core::lower(core::text_at(probe, "/protocol")),
                       .path = core::text_at(probe, "/requestPath"),
                       .threshold = std::max(1, port_at(probe, "/probeThreshold"))};
    }
    return backends;
  }

  // By an outbound rule, or by a balancing rule without disableOutboundSnat.
  std::optional<core::Ipv4> egress_by_balancer(const azure::Machine& machine) const {
    for (const auto& [rules, pointer] :
         {std::pair{"/properties/outboundRules", "/properties/frontendIPConfigurations/0"},
          {"/properties/loadBalancingRules", "/properties/frontendIPConfiguration"}}) {
      for (const core::Document& balancer : balancers_) {
        for (const Json& rule : core::list_at(*balancer, rules)) {
          if (core::flag_at(rule, "/properties/disableOutboundSnat") || !serves(machine, *balancer, rule)) continue;
          const auto address = public_address_of(child(*balancer, "frontendIPConfigurations", rule, pointer));
          if (address) return address;
        }
      }
    }
    return std::nullopt;
  }

  // In Azure's order: https://learn.microsoft.com/azure/nat-gateway/nat-overview#outbound-connectivity
  std::optional<core::Ipv4> egress_of(const azure::Machine& machine, core::Ipv4 appliance) const {
    const Json& subnet = resource(machine.subnet);
    const Json& table = resource(core::text_at(subnet, "/properties/routeTable/id"));
    for (const Json& route : core::list_at(table, "/properties/routes")) {
      if (core::text_at(route, "/properties/addressPrefix") != "0.0.0.0/0") continue;
      const std::string hop = core::text_at(route, "/properties/nextHopType");
      if (hop == "VirtualAppliance" || hop == "VirtualNetworkGateway") return appliance;
      if (hop != "Internet") return std::nullopt;
    }
    const Json& gateway = resource(core::text_at(subnet, "/properties/natGateway/id"));
    if (!gateway.is_null()) return public_address_of(gateway, "/properties/publicIpAddresses/0/id");
    return address_in(machine.public_address).or_else([&] { return egress_by_balancer(machine); });
  }

  std::vector<azure::Machine> machines_;
  const NetworkResources& resources_;
  std::vector<core::Document> balancers_;
  core::Document none_;
};

}  // namespace

std::vector<core::Ipv4> Topology::public_addresses() const {
  std::vector<core::Ipv4> all;
  for (const Interface& interface : interfaces) {
    if (interface.public_address) all.push_back(*interface.public_address);
    if (interface.egress) all.push_back(*interface.egress);
  }
  for (const BalancingRule& rule : rules) {
    if (rule.is_public) all.push_back(rule.frontend);
  }
  for (const LoopbackRule& rule : loopback_rules) {
    if (rule.is_public) all.push_back(rule.frontend);
  }
  return all;
}

std::string virtual_network_of(const azure::Machine& machine) {
  return core::lower(azure::parse_id(machine.subnet).root);
}

Topology read_topology(const std::string& virtual_network, std::span<const azure::Machine> machines,
                       const NetworkResources& resources, core::Ipv4 appliance) {
  std::vector<azure::Machine> members;
  for (const azure::Machine& machine : machines) {
    if (virtual_network_of(machine) == virtual_network) members.push_back(machine);
  }
  const TopologyReader reader(std::move(members), resources);
  Topology topology{.interfaces = reader.interfaces(appliance), .rules = reader.rules()};
  if (!resources.contains(virtual_network)) return topology;
  for (const Json& prefix : core::list_at(*resources.at(virtual_network), "/properties/addressSpace/addressPrefixes")) {
    if (const auto range = core::parse_cidr(core::text_at(prefix, ""))) topology.ranges.push_back(*range);
  }
  return topology;
}

}  // namespace azkctl::local::sandbox
