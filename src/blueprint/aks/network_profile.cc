#include "blueprint/aks/network_profile.h"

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

using config::OutboundType;
using config::Plugin;

// Omitted, it keeps its live value. network_changes.cc says which changes AKS makes.
engine::Field kept_in_profile(std::string_view key, Json value, bool written, std::string_view file_key) {
  engine::Field field = mutable_field(profile_pointer(key), std::move(value), fmt::format("spec.network.{}", file_key));
  if (!written) field.update_policy = engine::UpdatePolicy::AtCreation;
  return field;
}

std::vector<engine::Field> plugin_fields(const config::Cluster& cluster) {
  const config::Network& network = cluster.network;
  const Plugin plugin = config::plugin(cluster);
  const bool is_azure_cni = plugin == Plugin::Azure || plugin == Plugin::AzureOverlay;
  const std::string dataplane = core::lower(format_as(config::dataplane(cluster)));
  std::vector<engine::Field> fields{
      kept_in_profile("networkPlugin", is_azure_cni ? "azure" : core::lower(format_as(plugin)),
                      network.plugin.has_value(), "plugin"),
      kept_in_profile("networkPluginMode", plugin == Plugin::AzureOverlay ? Json("overlay") : Json(),
                      network.plugin.has_value(), "plugin"),
      absent_as(kept_in_profile("networkPolicy", core::lower(format_as(config::policy(cluster))),
                                network.policy.has_value(), "policy"),
                "none"),
  };
  // Only Azure CNI has a choice of dataplane.
  if (is_azure_cni || dataplane != "azure") {
    fields.push_back(
        absent_as(kept_in_profile("networkDataplane", dataplane, network.dataplane.has_value(), "dataplane"), "azure"));
  }
  return fields;
}

// Azure's lists have the IPv4 range first.
std::vector<engine::Field> ipv6_fields(const config::Cluster& cluster) {
  const config::DualStack ranges = cluster.network.dual_stack.value_or(config::DualStack());
  std::vector<engine::Field> fields;
  const auto add = [&](const std::string& key, std::optional<core::Cidr> ipv4, const std::optional<std::string>& ipv6) {
    if (!ipv4 || !ipv6) return;
    fields.push_back(compared(fixed_field(profile_pointer(key + "s"), Json::array({fmt::to_string(*ipv4), *ipv6}), true,
                                          "spec.network.dualStack." + key),
                              [](const Json& wanted, const Json& live) {
                                return engine::Verdict{std::ranges::contains(live, wanted.at(1))};
                              }));
  };
  add("podCidr", config::pod_cidr(cluster), ranges.pod_cidr);
  add("serviceCidr", config::service_cidr(cluster), ranges.service_cidr);
  return fields;
}

engine::Field own_address_field(const Site& site, std::string_view type, const char* key, const std::string& list) {
  const Json links = links_to(own_addresses(site, type));
  return compared(
      optional_field(profile_pointer("loadBalancerProfile/") + key, links.empty() ? Json() : Json{{list, links}}),
      [pointer = "/" + list](const Json& wanted, const Json& live) {
        return engine::as_set_ignoring_case(core::at(wanted, pointer), core::at(live, pointer));
      });
}

// AKS manages a NAT gateway only in a VNet of its own: learn.microsoft.com/azure/aks/egress-outboundtype.
std::vector<engine::Field> outbound_fields(const Site& site) {
  const config::Outbound& outbound = site.cluster.network.outbound;
  const auto type_is = [&](const char* word) {
    return kept_in_profile("outboundType", word, outbound.type.has_value(), "outbound.type");
  };
  const int ips = config::outbound_ips(site.cluster);
  switch (config::outbound_type(site.cluster)) {
    case OutboundType::UserDefinedRouting: return {type_is("userDefinedRouting")};
    case OutboundType::NatGateway:
      if (!site.vnet.empty()) return {type_is("userAssignedNATGateway")};
      return {type_is("managedNATGateway"),
              absent_as(mutable_field(profile_pointer("natGatewayProfile/managedOutboundIPProfile/count"), ips), 1)};
    case OutboundType::LoadBalancer: break;
  }
  // AKS takes exactly one source of outbound addresses, and the user's patch may name another.
  const Json& patched = core::at(*site.cluster.control_plane.aks.arm, profile_pointer("loadBalancerProfile"));
  const bool has_own = !outbound.addresses.empty() || !core::at(patched, "/outboundIPs").is_null() ||
                       !core::at(patched, "/outboundIPPrefixes").is_null();
  std::vector<engine::Field> fields{
      type_is("loadBalancer"), own_address_field(site, types::public_ip, "outboundIPs", "publicIPs"),
      own_address_field(site, types::public_ip_prefix, "outboundIPPrefixes", "publicIPPrefixes"),
      has_own ? mutable_field(profile_pointer("loadBalancerProfile/managedOutboundIPs"), nullptr)
              : absent_as(mutable_field(profile_pointer("loadBalancerProfile/managedOutboundIPs/count"), ips), 1),
      absent_as(mutable_field(profile_pointer("loadBalancerProfile/allocatedOutboundPorts"),
                              outbound.ports_per_node.value_or(0)),
                0)};
  // AKS keeps the user's addresses until a request names another source, even if that is its default of one address.
  const std::string count = profile_pointer("loadBalancerProfile/managedOutboundIPs/count");
  if (!outbound.addresses.empty())
    fields.push_back({.pointer = count, .update_policy = engine::UpdatePolicy::Undoable});
  if (!has_own && ips == 1)
    fields.push_back({.pointer = count, .value = Json(ips), .update_policy = engine::UpdatePolicy::Undo});
  return fields;
}

}  // namespace

std::string profile_pointer(std::string_view key) { return fmt::format("/properties/networkProfile/{}", key); }

std::vector<engine::Field> network_profile(const Site& site) {
  std::vector<engine::Field> fields = plugin_fields(site.cluster);
  fields.append_range(ipv6_fields(site.cluster));
  fields.push_back(creation_field(profile_pointer("loadBalancerSku"), "standard"));
  fields.append_range(outbound_fields(site));
  constexpr auto zone_key = "spec.network.privateDnsZone";
  if (const std::optional<std::string>& zone = site.cluster.network.private_dns_zone) {
    fields.push_back(fixed_field("/properties/apiServerAccessProfile/privateDNSZone",
                                 config::own_dns_zone(site.cluster) ? linked(site, *zone).text() : core::lower(*zone),
                                 !site.cluster.source.is_only_patched(zone_key), zone_key));
  }
  return fields;
}

std::optional<Plugin> plugin_of(const Json& managed_cluster) {
  const std::string plugin = core::lower(core::text_at(managed_cluster, profile_pointer("networkPlugin")));
  if (plugin == "azure")
    return core::text_at(managed_cluster, profile_pointer("networkPluginMode")).empty() ? Plugin::Azure
                                                                                        : Plugin::AzureOverlay;
  if (plugin == "kubenet") return Plugin::Kubenet;
  return plugin == "none" ? std::optional(Plugin::None) : std::nullopt;
}

std::optional<OutboundType> outbound_type_of(const Json& managed_cluster) {
  const std::string type = core::lower(core::text_at(managed_cluster, profile_pointer("outboundType")));
  if (type == "loadbalancer") return OutboundType::LoadBalancer;
  if (type == "userdefinedrouting") return OutboundType::UserDefinedRouting;
  return type.ends_with("natgateway") ? std::optional(OutboundType::NatGateway) : std::nullopt;
}

}  // namespace azkctl::blueprint
