#include "local/addons/service_rules.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <openssl/evp.h>

#include "base/pki/digest.h"
#include "local/azure/resource_id.h"
#include "local/kubernetes/load_balancers.h"

namespace azkctl::local::addons {
namespace {

constexpr std::string_view security_rule_prefix = "k8s-azure-lb_";

Json::array_t& items_of(Json& resource, const std::string& list) {
  Json& items = resource["properties"][list];
  if (!items.is_array()) items = Json::array();
  return items.get_ref<Json::array_t&>();
}

void drop_items(Json& balancer, const std::string& list, const Json& service) {
  const std::string prefix = kubernetes::frontend_name(service);
  std::erase_if(items_of(balancer, list),
                [&](const Json& item) { return core::text_at(item, "/name").starts_with(prefix); });
}

std::string azure_protocol(const Json& port) { return core::text_at(port, "/protocol") == "UDP" ? "Udp" : "Tcp"; }

// Null for none.
Json probe_of(const Json& service, const Json& port, const std::string& frontend_name) {
  Json probe = {
      {"intervalInSeconds", 5}, {"probeThreshold", 2}, {"protocol", "Tcp"}, {"port", core::at(port, "/nodePort")}};
  std::int64_t number = core::integer_at(port, "/port");
  if (const std::int64_t health_port = core::integer_at(service, "/spec/healthCheckNodePort"); health_port != 0) {
    probe.update({{"protocol", "Http"}, {"port", health_port}, {"requestPath", "/healthz"}});
    number = health_port;
  } else if (azure_protocol(port) == "Udp") {
    return nullptr;
  } else {
    const std::string protocol =
        core::lower(port.value("appProtocol", kubernetes::balancer_annotation(service, "health-probe-protocol")));
    const std::string path = kubernetes::balancer_annotation(service, "health-probe-request-path");
    if (protocol == "http" || protocol == "https")
      probe.update({{"protocol", "H" + protocol.substr(1)}, {"requestPath", path.empty() ? "/" : path}});
  }
  return {{"name", fmt::format("{}-TCP-{}", frontend_name, number)}, {"properties", probe}};
}

std::string md5_hex(std::string_view text) {
  std::array<unsigned char, 16> digest{};
  EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_md5(), nullptr);
  return pki::hex(std::string(digest.begin(), digest.end()));
}

// A security rule holds one address under `key`, and several under its plural.
std::set<std::string> prefixes_of(const Json& rule, const std::string& key) {
  std::set<std::string> prefixes{core::text_at(rule, "/properties/" + key)};
  for (const Json& each : core::list_at(rule, "/properties/" + key + "es")) prefixes.insert(core::text_at(each, ""));
  prefixes.erase("");
  return prefixes;
}

void set_prefixes(Json& rule, const std::string& key, const std::set<std::string>& prefixes) {
  Json& properties = rule["properties"];
  properties.erase(key);
  properties[key + "es"] = prefixes.size() == 1 ? Json::array() : Json(prefixes);
  if (prefixes.size() == 1) properties[key] = *prefixes.begin();
}

// Empty for an internal Service without ranges: the group's default rules admit its network.
std::set<std::string> sources_of(const Json& service) {
  std::set<std::string> sources;
  for (const Json& range : core::list_at(service, "/spec/loadBalancerSourceRanges"))
    sources.emplace(core::trim(core::text_at(range, "")));
  if (sources.empty() && !kubernetes::is_internal(service)) sources.insert("Internet");
  return sources;
}

Json& allowing_rule(Json::array_t& rules, const std::string& protocol, const std::set<std::string>& sources,
                    const std::set<std::string>& ports) {
  const std::string name =
      fmt::format("{}allow_IPv4_{}", security_rule_prefix,
                  md5_hex(fmt::format("{}_{}_{}", protocol, fmt::join(sources, ","), fmt::join(ports, ","))));
  std::set<std::int64_t> taken;
  for (Json& rule : rules) {
    if (core::text_at(rule, "/name") == name) return rule;
    taken.insert(core::integer_at(rule, "/properties/priority"));
  }
  std::int64_t priority = 500;
  while (taken.contains(priority)) ++priority;
  const Json properties = {{"access", "Allow"},    {"direction", "Inbound"}, {"priority", priority},
                           {"protocol", protocol}, {"sourcePortRange", "*"}, {"destinationPortRanges", ports}};
  rules.push_back({{"name", name}, {"properties", properties}});
  set_prefixes(rules.back(), "sourceAddressPrefix", sources);
  return rules.back();
}

}  // namespace

void set_balancing_rules(Json& balancer, const Json& service, const std::string& frontend, const std::string& pool,
                         bool disables_outbound_snat) {
  drop_items(balancer, "loadBalancingRules", service);
  drop_items(balancer, "probes", service);
  const azure::ResourceId id = azure::parse_id(frontend);
  Json::array_t& probes = items_of(balancer, "probes");
  for (const Json& port : core::list_at(service, "/spec/ports")) {
    Json rule = {
        {"protocol", azure_protocol(port)},
        {"frontendIPConfiguration", {{"id", frontend}}},
        {"frontendPort", port.at("port")},
        {"backendAddressPool", {{"id", pool}}},
        {"backendPort", port.at("port")},
        {"enableFloatingIP", true},
        {"enableTcpReset", azure_protocol(port) == "Tcp"},
        {"disableOutboundSnat", disables_outbound_snat},
        {"idleTimeoutInMinutes", 4},
        {"loadDistribution", core::text_at(service, "/spec/sessionAffinity") == "ClientIP" ? "SourceIP" : "Default"}};
    if (const Json probe = probe_of(service, port, id.name); !probe.is_null()) {
      rule["probe"]["id"] = id.parent() + "/probes/" + core::text_at(probe, "/name");
      if (!std::ranges::contains(probes, probe)) probes.push_back(probe);
    }
    const std::string name =
        fmt::format("{}-{}-{}", id.name, core::text_at(port, "/protocol"), core::integer_at(port, "/port"));
    items_of(balancer, "loadBalancingRules").push_back({{"name", name}, {"properties", rule}});
  }
}

void remove_service(Json& balancer, const Json& service) {
  for (const std::string list : {"loadBalancingRules", "probes", "frontendIPConfigurations"})
    drop_items(balancer, list, service);
}

void open_address(Json& security_group, const Json& service, const std::string& address) {
  close_address(security_group, address);
  const std::set<std::string> sources = sources_of(service);
  if (sources.empty()) return;
  std::map<std::string, std::set<std::string>> ports_by_protocol;
  for (const Json& port : core::list_at(service, "/spec/ports"))
    ports_by_protocol[azure_protocol(port)].insert(std::to_string(core::integer_at(port, "/port")));
  for (const auto& [protocol, ports] : ports_by_protocol) {
    Json& rule = allowing_rule(items_of(security_group, "securityRules"), protocol, sources, ports);
    std::set<std::string> addresses = prefixes_of(rule, "destinationAddressPrefix");
    addresses.insert(address);
    set_prefixes(rule, "destinationAddressPrefix", addresses);
  }
}

void close_address(Json& security_group, const std::string& address) {
  Json::array_t kept;
  for (Json& rule : items_of(security_group, "securityRules")) {
    std::set<std::string> addresses = prefixes_of(rule, "destinationAddressPrefix");
    if (core::text_at(rule, "/name").starts_with(security_rule_prefix) && addresses.erase(address) != 0) {
      if (addresses.empty()) continue;
      set_prefixes(rule, "destinationAddressPrefix", addresses);
    }
    kept.push_back(rule);
  }
  items_of(security_group, "securityRules") = kept;
}

}  // namespace azkctl::local::addons
