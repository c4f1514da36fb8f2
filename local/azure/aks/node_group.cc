#include "local/azure/aks/node_group.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/aks/cluster_features.h"
#include "local/azure/aks/cluster_links.h"
#include "local/azure/aks/cluster_network.h"
#include "local/azure/aks/dual_stack.h"
#include "local/azure/aks/given_tags.h"
#include "local/azure/aks/network_changes.h"
#include "local/azure/aks/power.h"
#include "local/azure/aks/rollout.h"
#include "local/azure/groups.h"
#include "local/azure/identity/roles.h"
#include "local/azure/network/ipv6.h"
#include "local/azure/records.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

constexpr auto outbound_address_kind = "aks-slb-managed-outbound-ip";

// AKS puts eight digits into the names of what it makes.
std::string digits_for(const Json& cluster, std::string_view part) {
  std::string digits = pki::sha256(core::text_at(cluster, "/properties/resourceUID") + std::string(part)).substr(0, 8);
  for (char& digit : digits) digit = static_cast<char>('0' + (static_cast<unsigned char>(digit) % 10));
  return digits;
}

Json reference_to(const std::string& id) { return {{"id", id}}; }

// Takes from subnets their references to a resource that is about to go, or to anything beneath it.
void unlink_subnets(Store& store, const std::string& to_delete) {
  for (const std::string& user : store.users_of(to_delete)) {
    if (!parse_id(user).is(subnet_type)) continue;
    Json properties = store.find(user)->at("properties");
    std::erase_if(properties.get_ref<Json::object_t&>(),
                  [&](const auto& field) { return is_within(core::text_at(field.second, "/id"), to_delete); });
    store.set(user, "/properties", std::move(properties));
  }
}

// One pass over a cluster's node group.
class NodeGroup {
 public:
  NodeGroup(Subscription& subscription, const std::string& cluster_id)
      : subscription_(subscription),
        store_(subscription.store),
        cluster_(store_.find(cluster_id)),
        pools_(store_.below(cluster_id, pool_type)),
        id_(node_group_of(*cluster_)),
        digits_(digits_for(*cluster_, "")),
        tags_(cluster_->value("tags", Json::object())) {
    tags_["aks-managed-cluster-name"] = cluster_->at("name");
    tags_["aks-managed-cluster-rg"] = parse_id(cluster_id).group;
  }

  void reconcile() {
    make_group();
    make_kubelet_identity();
    make_addon_identities();
    make_network();
    make_egress();
    make_scale_sets();
    follow_cluster_links(subscription_, *cluster_);
    tag_what_is_given(store_, *cluster_);
  }

 private:
  std::string text(std::string_view pointer) const { return core::text_at(*cluster_, pointer); }
  std::string inside(std::string_view type, std::string_view name) const {
    return fmt::format("{}/providers/{}/{}", id_, type, name);
  }
  std::string balancer() const { return inside("Microsoft.Network/loadBalancers", "kubernetes"); }
  std::string outbound_type() const { return text("/properties/networkProfile/outboundType"); }

  // The cluster shows what was made for it only once it has succeeded.
  void report(std::string_view pointer, Json value) {
    if (text(state_pointer) == "Succeeded") store_.set(text("/id"), pointer, std::move(value));
  }

  // Makes the resource unless it exists, keeps its tags in step, and returns its id.
  std::string keep(const std::string& id, Json body = Json::object(), const Json& own_tags = nullptr) {
    body["location"] = text("/location");
    if (!store_.contains(id)) std::ignore = write_at_once(subscription_, id, body);
    Json tags = tags_;
    if (!own_tags.is_null()) tags.update(own_tags);
    store_.set(id, "/tags", std::move(tags));
    return id;
  }

  void make_group() {
    if (!store_.contains(id_)) {
      Json record = group_record(id_, text("/location"));
      record["managedBy"] = text("/id");
      store_.put(id_, std::move(record));
      if (const std::string principal = text("/identity/principalId"); !principal.empty()) {
        grant(subscription_, id_, "Contributor", principal);
      }
    }
    store_.set(id_, "/tags", tags_);
  }

  void make_kubelet_identity() {
    constexpr auto pointer = "/properties/identityProfile/kubeletidentity";
    if (!cluster_->contains("identity")) return;
    std::string id = text(std::string(pointer) + "/resourceId");
    if (id.empty() || is_within(id, id_)) {
      id = keep(inside("Microsoft.ManagedIdentity/userAssignedIdentities", text("/name") + "-agentpool"));
    }
    report_identity(pointer, id);
  }

  void make_addon_identities() {
    for (const AddonIdentity& addon : addon_identities(*cluster_)) {
      const std::string id = inside(identity_type, addon.name);
      if (addon.is_wanted) {
        report_identity(addon.pointer, keep(id));
      } else {
        store_.erase(id);
        store_.unset(text("/id"), addon.pointer);
      }
    }
  }

  void report_identity(std::string_view pointer, const std::string& id) {
    const core::Document identity = store_.find(id);
    report(pointer, {{"resourceId", core::at(*identity, "/id")},
                     {"clientId", core::at(*identity, "/properties/clientId")},
                     {"objectId", core::at(*identity, "/properties/principalId")}});
  }

  // With kubenet, AKS also gives a route table to each subnet that has none, though the subnet be the user's.
  // https://learn.microsoft.com/azure/aks/configure-kubenet#bring-your-own-subnet-and-route-table-with-kubenet
  void make_network() {
    const std::string security_group =
        keep(inside("Microsoft.Network/networkSecurityGroups", fmt::format("aks-agentpool-{}-nsg", digits_)));
    const std::string table =
        inside("Microsoft.Network/routeTables", fmt::format("aks-agentpool-{}-routetable", digits_));
    const bool is_kubenet = text("/properties/networkProfile/networkPlugin") == "kubenet";
    // The change to the overlay deletes the route table: https://learn.microsoft.com/azure/aks/update-azure-cni
    if (!is_kubenet) remove_with_links(table);
    for (const core::Document& pool : pools_) {
      const std::string subnet = subnet_id_of(*cluster_, pool->at("properties"));
      if (is_within(subnet, id_)) {
        const Json properties = {{"addressPrefix", managed_subnet_range},
                                 {"networkSecurityGroup", reference_to(security_group)}};
        keep(parse_id(subnet).root,
             {{"properties",
               {{"addressSpace", {{"addressPrefixes", Json::array({managed_network_range})}}},
                {"subnets", Json::array({{{"name", parse_id(subnet).name}, {"properties", properties}}})}}}});
        if (is_dual_stack(*cluster_)) add_ipv6(subnet);
      }
      if (!is_kubenet) continue;
      const std::string present = core::text_at(*store_.find(subnet), "/properties/routeTable/id");
      if (present.empty() || is_within(present, id_)) store_.set(subnet, "/properties/routeTable/id", keep(table));
    }
  }

  void add_ipv6(const std::string& subnet) {
    const std::string start = unique_local_prefix(digits_);
    store_.set(parse_id(subnet).root, "/properties/addressSpace/addressPrefixes",
               Json::array({managed_network_range, start + "::/48"}));
    store_.unset(subnet, "/properties/addressPrefix");
    store_.set(subnet, "/properties/addressPrefixes", Json::array({managed_subnet_range, start + "::/64"}));
  }

  void remove_with_links(const std::string& id) {
    unlink_subnets(store_, id);
    store_.erase(id);
  }

  std::string frontend_of(const Json& address) const {
    return balancer() + "/frontendIPConfigurations/" + parse_id(core::text_at(address, "/id")).name;
  }

  // Another outbound type has other addresses: https://learn.microsoft.com/azure/aks/egress-outboundtype
  void make_outbound_addresses(std::int64_t count, const std::string& family, Json& addresses) {
    const std::int64_t changes = core::integer_at(*cluster_, egress_changes_pointer);
    const std::string seed = text("/properties/resourceUID") + (changes == 0 ? "" : fmt::format("/{}", changes));
    for (std::int64_t i = 0; i < count; ++i) {
      const std::string name = family == "IPv4" ? pki::name_uuid(fmt::format("{}/{}", seed, i))
                                                : pki::name_uuid(fmt::format("{}/ipv6/{}", seed, i)) + "-ipv6";
      addresses.push_back(
          reference_to(keep(inside(public_address_type, name), {{"properties", {{"publicIPAddressVersion", family}}}},
                            {{"aks-managed-type", outbound_address_kind}})));
    }
  }

  // With their frontends, and with a load balancer that is left with none. The user's own addresses only lose those.
  void remove_other_outbound_addresses(const Json& wanted) {
    const auto is_wanted = [&](const Json& address) {
      return std::ranges::any_of(wanted, [&](const Json& each) {
        return core::equals_ignoring_case(core::text_at(each, "/id"), core::text_at(address, "/id"));
      });
    };
    const std::string frontend_type = balancer_type + std::string("/frontendIPConfigurations");
    for (const core::Document& frontend : store_.below(balancer(), frontend_type)) {
      const Json& address = core::at(*frontend, "/properties/publicIPAddress");
      if (address.is_null() || is_wanted(address) || !store_.contains(frontend_of(address))) continue;
      store_.erase(frontend_of(address));
      if (outbound_type() != "loadBalancer" && store_.below(balancer(), frontend_type).empty())
        store_.erase(balancer());
    }
    for (const core::Document& address : store_.below(id_, public_address_type)) {
      if (core::text_at(*address, "/tags/aks-managed-type") == outbound_address_kind && !is_wanted(*address))
        store_.erase(core::text_at(*address, "/id"));
    }
  }

  void make_egress() {
    const Json& profile = core::at(*cluster_, "/properties/networkProfile");
    Json addresses = Json::array();
    make_outbound_addresses(core::integer_at(profile, "/loadBalancerProfile/managedOutboundIPs/count") +
                                core::integer_at(profile, "/natGatewayProfile/managedOutboundIPProfile/count"),
                            "IPv4", addresses);
    make_outbound_addresses(core::integer_at(profile, "/loadBalancerProfile/managedOutboundIPs/countIPv6"), "IPv6",
                            addresses);
    for (const Json& own : core::list_at(profile, "/loadBalancerProfile/outboundIPs/publicIPs"))
      addresses.push_back(own);
    remove_other_outbound_addresses(addresses);
    const std::string gateway = inside("Microsoft.Network/natGateways", fmt::format("aks-nat-{}", digits_));
    if (outbound_type() == "managedNATGateway") {
      store_.set(keep(gateway), "/properties/publicIpAddresses", addresses);
      store_.set(subnet_id_of(*cluster_, nullptr), "/properties/natGateway", reference_to(gateway));
      report("/properties/networkProfile/natGatewayProfile/effectiveOutboundIPs", addresses);
    } else {
      remove_with_links(gateway);
    }
    if (outbound_type() != "loadBalancer") return;

    keep(balancer(), {{"properties", {{"backendAddressPools", Json::array({{{"name", "kubernetes"}}})}}}});
    for (const Json& address : addresses) {
      if (store_.contains(frontend_of(address))) continue;
      std::ignore =
          write_at_once(subscription_, frontend_of(address), {{"properties", {{"publicIPAddress", address}}}});
    }
    report("/properties/networkProfile/loadBalancerProfile/effectiveOutboundIPs", addresses);
  }

  Json scale_set_of(const std::string& name, const Json& pool) const {
    const Json& profile = pool.at("properties");
    Json configurations = Json::array();
    for (std::int64_t i = 1; i <= addresses_per_node(*cluster_, pool); ++i) {
      configurations.push_back({{"name", fmt::format("ipconfig{}", i)},
                                {"properties", {{"subnet", reference_to(subnet_id_of(*cluster_, profile))}}}});
    }
    Json scale_set = {{"sku", {{"name", profile.at("vmSize")}}}};
    if (profile.contains("availabilityZones")) scale_set["zones"] = profile.at("availabilityZones");
    core::put(scale_set, "/properties/virtualMachineProfile/networkProfile/networkInterfaceConfigurations",
              Json::array({{{"name", name}, {"properties", {{"ipConfigurations", configurations}}}}}));
    return scale_set;
  }

  void make_scale_sets() {
    std::set<std::string> wanted;
    for (const core::Document& pool : pools_) {
      const Json& profile = pool->at("properties");
      const std::string name = scale_set_name(*cluster_, core::text_at(*pool, "/name"), profile);
      Json tags = profile.value("tags", Json::object());
      tags["aks-managed-poolName"] = pool->at("name");
      const Json model = scale_set_of(name, *pool);
      const std::string id = keep(inside(scale_set_type, name), model);
      store_.set(id, "/tags", tags);  // Never the cluster's: https://learn.microsoft.com/azure/aks/use-tags
      // After the change to the overlay, its pods take no addresses of the subnet.
      store_.set(id, "/properties/virtualMachineProfile", core::at(model, "/properties/virtualMachineProfile"));
      store_.set(id, "/sku/capacity",
                 is_stopped(*cluster_) ? 0 : core::integer_at(profile, "/count") + extra_machines(*pool));
      wanted.insert(name);
    }
    for (const core::Document& scale_set : store_.below(id_, scale_set_type)) {
      if (!wanted.contains(core::text_at(*scale_set, "/name"))) store_.erase(core::text_at(*scale_set, "/id"));
    }
  }

  Subscription& subscription_;
  Store& store_;
  core::Document cluster_;
  std::vector<core::Document> pools_;
  std::string id_;
  std::string digits_;
  Json tags_;
};

}  // namespace

std::string node_group_of(const Json& cluster) {
  return fmt::format("{}/resourceGroups/{}", subscription_of(parse_id(core::text_at(cluster, "/id"))),
                     core::text_at(cluster, "/properties/nodeResourceGroup"));
}

std::string scale_set_name(const Json& cluster, std::string_view pool_name, const Json& profile) {
  if (core::text_at(profile, "/osType") == "Windows") return fmt::format("aks{}", pool_name);
  return fmt::format("aks-{}-{}-vmss", pool_name, digits_for(cluster, pool_name));
}

std::string subnet_id_of(const Json& cluster, const Json& profile) {
  if (std::string own = core::text_at(profile, "/vnetSubnetID"); !own.empty()) return own;
  return fmt::format("{}/providers/Microsoft.Network/virtualNetworks/aks-vnet-{}/subnets/aks-subnet",
                     node_group_of(cluster), digits_for(cluster, ""));
}

void reconcile_node_group(Subscription& subscription, const std::string& cluster_id) {
  NodeGroup(subscription, cluster_id).reconcile();
}

void remove_node_group(Subscription& subscription, const Json& cluster) {
  unlink_subnets(subscription.store, node_group_of(cluster));
  subscription.store.erase(node_group_of(cluster));
  untag_what_was_given(subscription.store, cluster);
  follow_cluster_links(subscription, cluster);
}

}  // namespace azkctl::local::azure
