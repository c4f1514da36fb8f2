// The rules are from learn.microsoft.com/azure/aks/: update-azure-cni, use-network-policies,
// azure-cni-overlay-pod-expand and egress-outboundtype.
#include "blueprint/aks/network_changes.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/aks/network_profile.h"
#include "blueprint/declare.h"
#include "config/about.h"
#include "config/codec.h"
#include "config/defaults.h"

namespace azkctl::blueprint {
namespace {

using config::Plugin;
using config::Policy;

// azkctl never turns a network policy off by itself, even briefly, since that would allow traffic that the user blocks.
constexpr std::string_view turn_policy_off_first =
    "write policy: None and run `apply`, then write the policy that you want and run `apply` again. In between, no "
    "NetworkPolicy is enforced";

class NetworkChanges {
 public:
  NetworkChanges(engine::Resource& cluster, const Site& site, const Json& live)
      : fields_(cluster.fields), site_(site), live_(live), network_(site.cluster.network) {}

  void order() {
    if (moves_plugin()) order_plugin();
    if (gets_cilium()) {
      order_cilium();
    } else if (has_cilium()) {
      refuse("networkPolicy",
             "the Cilium dataplane always uses the Cilium policy, and a cluster cannot leave that dataplane");
    } else if (has_policy() && network_.policy.value_or(Policy::None) != Policy::None) {
      refuse("networkPolicy", fmt::format("AKS runs one network policy engine at a time; {}", turn_policy_off_first));
    } else if (network_.policy) {
      take_turn("networkPolicy", network_.policy == Policy::None ? Turn::PolicyOff : Turn::PolicyOn);
    }
    order_pod_range();
    if (outbound_type_of(live_) != network_.outbound.type) order_outbound();
  }

 private:
  std::string live_word(std::string_view key) const { return core::lower(core::text_at(live_, profile_pointer(key))); }

  bool moves_plugin() const { return plugin_of(live_) != network_.plugin; }
  bool has_cilium() const { return live_word("networkDataplane") == "cilium"; }
  bool gets_cilium() const { return network_.dataplane == config::Dataplane::Cilium && !has_cilium(); }
  bool provisions_nodes() const { return core::at(live_, "/properties/nodeProvisioningProfile/mode") == "Auto"; }
  bool has_policy() const {
    return config::parse_choice<Policy>(live_word("networkPolicy")).value_or(Policy::None) != Policy::None;
  }

  bool has_pool_with(std::string_view pointer, std::string_view start) const {
    return std::ranges::any_of(core::list_at(live_, "/properties/agentPoolProfiles"),
                               [&](const Json& pool) { return core::text_at(pool, pointer).starts_with(start); });
  }

  // Each field at or within these keys of the network profile.
  void for_each(std::string_view key, const std::function<void(engine::Field&)>& change) {
    const std::string pointer = profile_pointer(key);
    for (engine::Field& field : fields_) {
      if (field.pointer == pointer || field.pointer.starts_with(pointer + "/")) change(field);
    }
  }

  // An omitted key then counts with its default.
  void take_turn(std::string_view key, Turn turn) {
    for_each(key, [&](engine::Field& field) {
      field.turn = std::to_underlying(turn);
      if (field.update_policy == engine::UpdatePolicy::AtCreation) field.update_policy = engine::UpdatePolicy::Always;
    });
  }

  void write(std::string_view key, Json value, Turn turn) {
    fields_.push_back({.pointer = profile_pointer(key), .value = std::move(value), .turn = std::to_underlying(turn)});
  }

  void refuse(std::string_view key, const std::string& reason) {
    for_each(key, [&](engine::Field& field) { refuse_difference(field, reason); });
  }

  std::string objection_to_overlay() const {
    const std::optional<Plugin> from = plugin_of(live_);
    if (network_.plugin != Plugin::AzureOverlay || from == Plugin::None)
      return fmt::format("AKS changes the plugin only from Kubenet or Azure to AzureOverlay; {}",
                         config::second_cluster);
    if (has_pool_with("/podSubnetID", "/"))
      return fmt::format("AKS does not change the plugin of a cluster with pod subnets; {}", config::second_cluster);
    const bool goes_by_cilium = from == Plugin::Azure && (has_cilium() || gets_cilium());
    if (has_policy() && network_.policy != Policy::None && !goes_by_cilium)
      return fmt::format("AKS changes the plugin only without a network policy; {}", turn_policy_off_first);
    const std::optional<config::Vnet> vnet = config::vnet(site_.cluster);
    if (const core::Cidr pods = *config::pod_cidr(site_.cluster);
        from == Plugin::Azure && vnet && vnet->cidr && vnet->cidr->overlaps(pods))
      return fmt::format("the pod range {} overlaps the VNet's range {}; write a podCidr outside the VNet", pods,
                         *vnet->cidr);
    if (from == Plugin::Kubenet && !site_.vnet.empty() && site_.identity.empty() &&
        core::at(live_, "/identity/userAssignedIdentities").empty())
      return "AKS needs a user-assigned identity to remove kubenet's routes; write identity.cluster: Create too";
    return {};
  }

  void order_plugin() {
    const std::string objection = objection_to_overlay();
    const bool changes_name =
        (plugin_of(live_) <= Plugin::Azure) != (network_.plugin <= Plugin::Azure) || network_.plugin > Plugin::Azure;
    if (!objection.empty()) return refuse(changes_name ? "networkPlugin" : "networkPluginMode", objection);
    for (const char* key : {"networkPlugin", "networkPluginMode"}) take_turn(key, Turn::Overlay);
    if (live_word("podCidr").empty()) take_turn("podCidr", Turn::Overlay);
    for (engine::Field& field : fields_) {
      if (field.pointer.starts_with("/identity/")) field.turn = std::to_underlying(Turn::Identity);
    }
  }

  void order_cilium() {
    if (has_pool_with("/osType", "Windows"))
      return refuse("networkDataplane",
                    "Cilium does not run beside Windows pools; remove those pools first, with --prune");
    if (provisions_nodes())
      return refuse(
          "networkDataplane",
          "AKS does not change the dataplane with node auto-provisioning; turn off nodeAutoProvisioning first");
    const Turn turn = plugin_of(live_) == Plugin::Azure ? Turn::CiliumFirst : Turn::Cilium;
    for (const char* key : {"networkDataplane", "networkPolicy"}) take_turn(key, turn);
  }

  void order_pod_range() {
    const Result<core::Cidr> from = core::parse_cidr(live_word("podCidr"));
    if (!network_.pod_cidr || (from && *from == *network_.pod_cidr) || (!from && moves_plugin())) return;
    if (!from || network_.plugin != Plugin::AzureOverlay)
      return refuse("podCidr",
                    fmt::format("AKS changes the pod range only with AzureOverlay; {}", config::second_cluster));
    if (!network_.pod_cidr->contains(*from))
      return refuse("podCidr", fmt::format("a new pod range must contain the whole old range, as {} does",
                                           core::enclosing(from->address, std::max(from->prefix - 1, 8))));
    if (has_pool_with("/osType", "Windows"))
      return refuse("podCidr", "AKS does not change the pod range of a cluster with Windows pools");
    const Turn turn = moves_plugin() ? Turn::Overlay : Turn::PodRange;
    take_turn("podCidr", turn);
    Json ranges = core::list_at(live_, profile_pointer("podCidrs"));
    std::ranges::replace(ranges, Json(fmt::to_string(*from)), Json(fmt::to_string(*network_.pod_cidr)));
    std::erase_if(fields_, [](const engine::Field& each) { return each.pointer == profile_pointer("podCidrs"); });
    write("podCidrs", std::move(ranges), turn);
  }

  // As `az aks update` does, it drops the profile of the old type.
  void order_outbound() {
    const std::string from = live_word("outboundType");
    if (from == "managednatgateway")
      return refuse("outboundType",
                    fmt::format("the outbound type cannot change from the NAT gateway that AKS manages; {}",
                                config::second_cluster));
    if (provisions_nodes())
      return refuse(
          "outboundType",
          "AKS does not change the outbound type with node auto-provisioning; turn off nodeAutoProvisioning first");
    take_turn("outboundType", Turn::Outbound);
    for (const char* profile : {"loadBalancerProfile", "natGatewayProfile"})
      for_each(profile, [](engine::Field& field) { field.turn = std::to_underlying(Turn::Outbound); });
    if (from != "loadbalancer") return;
    for (const char* key : {"managedOutboundIPs", "outboundIPs", "outboundIPPrefixes", "allocatedOutboundPorts"})
      write(fmt::format("loadBalancerProfile/{}", key), nullptr, Turn::Outbound);
  }

  std::vector<engine::Field>& fields_;
  const Site& site_;
  const Json& live_;
  const config::Network& network_;
};

}  // namespace

void order_network_changes(engine::Resource& cluster, const Site& site, const Json& live) {
  if (plugin_of(live)) NetworkChanges(cluster, site, live).order();
}

}  // namespace azkctl::blueprint
