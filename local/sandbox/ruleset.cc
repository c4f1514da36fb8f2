#include "local/sandbox/ruleset.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/sandbox/image.h"
#include "local/sandbox/security_rules.h"

namespace azkctl::local::sandbox {
namespace {

constexpr std::string_view router_skeleton =
#include "local/sandbox/router.nft.inc"
    ;

std::string in_chain(std::string_view chain, std::string_view rule) {
  return fmt::format("add rule ip azure {} {}\n", chain, rule);
}

std::string security_rules_of(const Interface& interface, const Topology& topology) {
  const std::string link = link_to(interface.address);
  // Standard public addresses and load balancers are closed until a security group opens them.
  if (interface.security_groups.empty()) return in_chain("entering", "iifname internet oifname " + link + " drop");
  std::string text;
  for (std::size_t index = 0; index < interface.security_groups.size(); ++index) {
    for (const auto& [direction, chain, side] :
         {std::tuple{"Inbound", "entering", "oifname"}, {"Outbound", "leaving", "iifname"}}) {
      const std::string name = fmt::format("{}_{}_{}", chain, link, index);
      text += fmt::format("table ip azure {{\nchain {} {{\n{}}}\n}}\n", name,
                          security_chain(*interface.security_groups[index], direction, topology.ranges));
      text += in_chain(chain, fmt::format("{} {} jump {}", side, link, name));
    }
  }
  return text;
}

std::string rules_of(const Interface& interface, const Topology& topology) {
  const std::string link = link_to(interface.address);
  // The hairpin fault: a flow that an internal load balancer maps back to its own source is lost.
  // https://learn.microsoft.com/azure/load-balancer/load-balancer-troubleshoot-backend-traffic
  std::string text = in_chain("leaving", fmt::format("iifname {0} oifname {0} drop", link));
  if (!interface.forwards) {
    text += in_chain("sources", fmt::format("iifname {} ip saddr != {} drop", link, interface.address));
  }
  if (interface.public_address) {
    text += in_chain("balance", fmt::format("iifname internet ip daddr {} dnat to {}", *interface.public_address,
                                            interface.address));
  }
  if (interface.egress) {
    text += in_chain("egress", fmt::format("iifname {} ip saddr {} {}accept", link, interface.address,
                                           on_the_internet("daddr", topology.ranges)));
    text += in_chain("translate",
                     fmt::format("oifname internet ip saddr {} snat to {}", interface.address, *interface.egress));
  }
  return text + security_rules_of(interface, topology);
}

std::string rules_of(const BalancingRule& rule, const std::set<Probe>& passing) {
  std::string match = fmt::format("iifname {}internet ip daddr {}", rule.is_public ? "" : "!= ", rule.frontend);
  const bool has_ports = (rule.protocol == "tcp" || rule.protocol == "udp") && rule.frontend_port != 0;
  if (has_ports) match += fmt::format(" {} dport {}", rule.protocol, rule.frontend_port);
  const std::string port = has_ports && rule.backend_port != 0 ? fmt::format(":{}", rule.backend_port) : "";

  std::vector<Backend> healthy = rule.backends;
  std::erase_if(healthy, [&](const Backend& each) { return each.probe && !passing.contains(*each.probe); });
  std::string text;
  std::size_t left = healthy.size();
  for (const Backend& backend : healthy) {
    const std::string chosen = fmt::format("{} numgen random mod {} 0", match, left--);
    text += rule.floating ? in_chain("floating", fmt::format("{} ct mark set {} return", chosen, backend.address.bits))
                          : in_chain("balance", fmt::format("{} dnat to {}{}", chosen, backend.address, port));
  }
  return text;
}

// The router relays each from a port of its own that has the number of the port on loopback.
std::string rules_of(const LoopbackRule& rule) {
  std::string text;
  for (const core::Cidr source : rule.sources) {
    text += in_chain("balance", fmt::format("iifname {}internet ip saddr {} ip daddr {} tcp dport {} dnat to {}:{}",
                                            rule.is_public ? "" : "!= ", source, rule.frontend, rule.port, probe_source,
                                            rule.loopback_port));
  }
  return text;
}

}  // namespace

std::string link_to(core::Ipv4 address) { return fmt::format("vm{:08x}", address.bits); }

std::string ruleset_of(const Topology& topology, const std::set<Probe>& passing) {
  std::string text(router_skeleton);
  text += in_chain("balance", fmt::format("iifname != internet ip daddr {} tcp dport 80 dnat to {}:80",
                                          metadata_address, probe_source));
  for (const Interface& interface : topology.interfaces) text += rules_of(interface, topology);
  for (const BalancingRule& rule : topology.rules) text += rules_of(rule, passing);
  for (const LoopbackRule& rule : topology.loopback_rules) text += rules_of(rule);
  return text + in_chain("egress", "drop");
}

}  // namespace azkctl::local::sandbox
