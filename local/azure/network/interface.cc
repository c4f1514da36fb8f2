#include "local/azure/network/interface.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/network/balancer.h"
#include "local/azure/network/network.h"
#include "local/azure/records.h"

namespace azkctl::local::azure {
namespace {

constexpr auto private_address_pointer = "/properties/privateIPAddress";

// Azure keeps a subnet's first four addresses, and its last.
constexpr std::uint32_t first_usable = 4;

// Clients send whole resources where only their ids count.
void keep_only_id(Json& body, std::string_view pointer) {
  const std::string id = core::text_at(body, fmt::format("{}/id", pointer));
  core::erase(body, pointer);
  if (!id.empty()) core::put(body, pointer, {{"id", id}});
}

Answer<> check_static_address(const std::multiset<std::uint32_t>& held, core::Cidr range, const std::string& text) {
  const auto address = core::parse_ipv4(text);
  if (!address) return refuse("InvalidIPAddressFormat", fmt::format("'{}' is no static address.", text));
  if (!range.contains(*address)) {
    return refuse("PrivateIPAddressNotInSubnet", fmt::format("{} lies outside its subnet, {}.", text, range));
  }
  if (const std::uint32_t index = address->bits - range.address.bits;
      index < first_usable || index + 1 == range.size()) {
    return refuse("PrivateIPAddressInReservedRange", fmt::format("Azure keeps {} for itself.", text));
  }
  if (held.contains(address->bits)) return refuse("PrivateIPAddressInUse", fmt::format("{} is in use.", text));
  return {};
}

// AKS's nodes count up from the bottom of a subnet without being on record, so its frontends count down from the top.
Answer<core::Ipv4> free_private_address(const std::multiset<std::uint32_t>& held, core::Cidr range, bool from_the_top) {
  const std::uint32_t first = range.at(first_usable).bits;
  const auto last = static_cast<std::uint32_t>(range.address.bits + range.size() - 2);
  std::uint32_t address = from_the_top ? last : first;
  if (from_the_top) {
    while (held.contains(address)) --address;
  } else {
    for (auto at = held.lower_bound(first); at != held.end() && *at <= address; ++at) address = *at + 1;
  }
  if (address < first || address > last) return refuse("SubnetIsFull", fmt::format("No address is left in {}.", range));
  return core::Ipv4{address};
}

Answer<> assign_private_address(const Store& store, const Draft& draft, const std::string& subnet) {
  const auto range = range_of(*store.find(subnet));
  if (!range || !parse_id(subnet).is(subnet_type)) {
    return refuse("InvalidResourceReference",
                  fmt::format("{} refers to {}, which is no subnet.", draft.id.text, subnet));
  }
  const bool stays = core::equals_ignoring_case(subnet, core::text_at(draft.before, "/properties/subnet/id"));
  const std::string old = stays ? core::text_at(draft.before, private_address_pointer) : "";
  if (core::text_at(draft.body, "/properties/privateIPAllocationMethod") == "Static") {
    const std::string given = core::text_at(draft.body, private_address_pointer);
    return !old.empty() && given == old ? Answer<>() : check_static_address(store.addresses_in(subnet), *range, given);
  }
  core::put(draft.body, private_address_pointer, old);
  if (!old.empty()) return {};
  const core::Ipv4 address =
      TRY(free_private_address(store.addresses_in(subnet), *range, is_in_node_group(store, draft.id)));
  core::put(draft.body, private_address_pointer, fmt::to_string(address));
  return {};
}

}  // namespace

Answer<> shape_interface(Subscription& /*subscription*/, const Draft& draft) {
  keep_only_id(draft.body, "/properties/networkSecurityGroup");
  Json& configurations = draft.body["properties"]["ipConfigurations"];
  if (!configurations.is_array()) return refuse("InvalidRequestFormat", "ipConfigurations must be a JSON array.");
  if (configurations.size() == 1) core::put(configurations[0], "/properties/primary", true);
  if (std::ranges::count_if(configurations,
                            [](const Json& item) { return core::flag_at(item, "/properties/primary"); }) != 1) {
    return refuse("IpConfigurationsOnSameNicMustHaveOnePrimary", "One IP configuration must be the primary one.");
  }
  const std::string network = parse_id(core::text_at(configurations, "/0/properties/subnet/id")).root;
  draft.body["properties"]["dnsSettings"]["internalDomainNameSuffix"] =
      pki::hex(pki::sha256(core::lower(network))).substr(0, 26) + ".internal.cloudapp.invalid";
  return {};
}

Answer<> check_interface(Subscription& subscription, const Draft& draft) {
  const Store& store = subscription.store;
  std::vector<std::string> pools;
  for (const core::Document& configuration : children_of(store, draft.body, "ipConfigurations")) {
    if (const std::string address = core::text_at(*configuration, "/properties/publicIPAddress/id"); !address.empty()) {
      TRY(check_sole_holder(store, address, core::text_at(*configuration, "/id")));
    }
    for (const Json& pool : core::list_at(*configuration, "/properties/loadBalancerBackendAddressPools")) {
      pools.push_back(core::text_at(pool, "/id"));
    }
  }
  return check_pools_joined(store, pools, "NetworkInterfaceUsesMultipleLoadBalancersOfSameType");
}

void show_interface(const Subscription& subscription, Json& interface) {
  const std::string id = core::text_at(interface, "/id");
  for (const std::string& user : subscription.store.users_of(id)) {
    const core::Document machine = subscription.store.find(user);
    const Json& primary = primary_of(core::list_at(*machine, "/properties/networkProfile/networkInterfaces"));
    const std::string digest = pki::sha256(id + core::text_at(*machine, "/properties/vmId"));
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(digest[index]); };
    interface["properties"]["virtualMachine"]["id"] = user;
    interface["properties"]["primary"] = core::equals_ignoring_case(core::text_at(primary, "/id"), id);
    interface["properties"]["macAddress"] = fmt::format("00-22-48-{:02X}-{:02X}-{:02X}", byte(0), byte(1), byte(2));
  }
}

Answer<> shape_ip_configuration(Subscription& subscription, const Draft& draft) {
  keep_only_id(draft.body, "/properties/subnet");
  keep_only_id(draft.body, "/properties/publicIPAddress");
  if (!core::list_at(draft.body, "/properties/loadBalancerBackendAddressPools").empty()) {
    for (Json& pool : draft.body["properties"]["loadBalancerBackendAddressPools"]) {
      pool = {{"id", core::text_at(pool, "/id")}};
    }
  }
  const std::string subnet = core::text_at(draft.body, "/properties/subnet/id");
  if (!subnet.empty()) return assign_private_address(subscription.store, draft, subnet);
  core::erase(draft.body, private_address_pointer);
  return {};
}

const Json& primary_of(const Json& items) {
  for (const Json& item : items) {
    if (core::flag_at(item, "/properties/primary")) return item;
  }
  return core::at(items, "/0");
}

}  // namespace azkctl::local::azure
