#include "local/azure/network/network.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/azure/draft.h"
#include "local/azure/network/ipv6.h"
#include "local/azure/records.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

constexpr auto ip_configurations_pointer =
    "/properties/virtualMachineProfile/networkProfile/networkInterfaceConfigurations/0/properties/ipConfigurations";

// Reserved for benchmarks (RFC 2544), so that no address from here is anyone's.
constexpr core::Cidr public_range{.address = {0xC612'0000}, .prefix = 15};

// The IPv4 ones, if all are well-formed.
Answer<std::vector<core::Cidr>> parse_prefixes(const Json& prefixes, const std::string& id) {
  std::vector<core::Cidr> ranges;
  for (const Json& prefix : prefixes) {
    const std::string text = core::text_at(prefix, "");
    if (parse_ipv6_range(text)) continue;
    const auto range = core::parse_cidr(text);
    if (!range) return refuse("InvalidAddressPrefixFormat", fmt::format("In {}: {}.", id, range.error().message));
    ranges.push_back(*range);
  }
  return ranges;
}

// https://learn.microsoft.com/azure/virtual-network/ip-services/ipv6-overview#capabilities
Answer<> check_ipv6_subnets(const Store& store, const Json& network) {
  const auto space = ipv6_ranges_in(core::at(network, "/properties/addressSpace/addressPrefixes"));
  std::vector<Ipv6Range> earlier;
  for (const core::Document& subnet : store.below(core::text_at(network, "/id"), subnet_type)) {
    const std::string name = core::text_at(*subnet, "/name");
    for (const Ipv6Range& range : ipv6_ranges_in(prefixes_of(*subnet))) {
      if (std::ranges::none_of(space, [&](const Ipv6Range& outer) { return outer.contains(range); })) {
        return refuse("NetcfgSubnetRangeOutsideVnet",
                      fmt::format("The IPv6 range of the subnet '{}' lies outside its virtual network.", name));
      }
      if (range.prefix != 64)
        return refuse("InvalidSubnetSize", fmt::format("The IPv6 range of the subnet '{}' must be a /64.", name));
      if (std::ranges::any_of(earlier, [&](const Ipv6Range& other) { return other.overlaps(range); }))
        return refuse("NetcfgSubnetRangesOverlap", fmt::format("The subnet '{}' overlaps another in IPv6.", name));
      earlier.push_back(range);
    }
  }
  return {};
}

// A scale set of AKS has no instances on record.
bool is_of_aks_pool(const Json& resource) {
  return core::text_at(resource, "/type") == scale_set_type && core::at(resource, "/properties/uniqueId").is_null();
}

Answer<> assign_public_address(const Store& store, const Draft& draft) {
  constexpr auto pointer = "/properties/ipAddress";
  std::set<std::string> taken;
  for (const core::Document& other : store.below(all_subscriptions, public_address_type)) {
    taken.insert(core::text_at(*other, pointer));
  }
  const bool is_ipv6 = core::text_at(draft.body, "/properties/publicIPAddressVersion") == "IPv6";
  for (std::uint32_t index = 4; index + 1 < public_range.size(); ++index) {
    // 2001:2::/48 is reserved for benchmarks too (RFC 5180).
    const std::string address = is_ipv6 ? fmt::format("2001:2::{:x}", index) : fmt::to_string(public_range.at(index));
    if (taken.contains(address)) continue;
    core::put(draft.body, pointer, address);
    return {};
  }
  return refuse("PublicIPCountLimitReached", "No public address is left.");
}

// The name lies under .invalid, so that nobody finds a stranger's machine by it.
Answer<> assign_public_name(const Store& store, const Draft& draft) {
  constexpr auto pointer = "/properties/dnsSettings/fqdn";
  const std::string label = core::text_at(draft.body, "/properties/dnsSettings/domainNameLabel");
  if (label.empty()) return {};
  if (label.size() < 3 || label.size() > 63 || label.front() < 'a' || label.ends_with('-') ||
      label.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    return refuse("InvalidDomainNameLabel", fmt::format("'{}' is no label for a domain name.", label));
  }
  const std::string name = fmt::format("{}.{}.cloudapp.azure.invalid", label, core::text_at(draft.body, "/location"));
  for (const core::Document& other : store.below(all_subscriptions, public_address_type)) {
    if (core::text_at(*other, pointer) != name || core::text_at(*other, "/id") == draft.id.text) continue;
    return refuse("DnsRecordInUse", fmt::format("Another public address has the name {}.", name));
  }
  core::put(draft.body, pointer, name);
  return {};
}

void list_users(const Subscription& subscription, Json& resource, std::string_view type, std::string_view pointer) {
  Json users = Json::array();
  for (const std::string& user : subscription.store.users_of(core::text_at(resource, "/id"))) {
    if (parse_id(user).is(type)) users.push_back({{"id", user}});
  }
  if (!users.empty()) core::put(resource, pointer, users);
}

}  // namespace

Answer<> check_virtual_network(const Subscription& subscription, const std::string& id) {
  const core::Document network = subscription.store.find(id);
  const auto space = TRY(parse_prefixes(core::at(*network, "/properties/addressSpace/addressPrefixes"), id));
  std::vector<std::pair<core::Cidr, std::string>> earlier;
  for (const core::Document& subnet : subscription.store.below(id, subnet_type)) {
    const std::string name = core::text_at(*subnet, "/name");
    const auto ranges = TRY(parse_prefixes(prefixes_of(*subnet), core::text_at(*subnet, "/id")));
    for (const core::Cidr range : ranges) {
      if (std::ranges::none_of(space, [&](core::Cidr outer) { return outer.contains(range); })) {
        return refuse("NetcfgSubnetRangeOutsideVnet",
                      fmt::format("The subnet '{}' ({}) lies outside its virtual network.", name, range));
      }
      if (range.prefix > 29) return refuse("InvalidSubnetSize", fmt::format("The subnet '{}' is below /29.", name));
      for (const auto& [other, other_name] : earlier) {
        if (!other.overlaps(range)) continue;
        return refuse("NetcfgSubnetRangesOverlap", fmt::format("The subnets '{}' and '{}' overlap.", other_name, name));
      }
      earlier.emplace_back(range, name);
    }
  }
  return check_ipv6_subnets(subscription.store, *network);
}

Answer<> shape_subnet(Subscription& subscription, const Draft& draft) {
  if (prefixes_of(draft.body).empty()) {
    return refuse("NoAddressPrefixOrPoolProvided",
                  fmt::format("The subnet '{}' has no address prefix.", draft.id.name));
  }
  const std::vector<std::string> users = subscription.store.users_of(draft.id.text);
  // It may gain an IPv6 range:
  // https://learn.microsoft.com/azure/virtual-network/ip-services/add-dual-stack-ipv6-vm-portal
  Json kept = prefixes_of(draft.body);
  if (ipv6_ranges_in(prefixes_of(draft.before)).empty())
    std::erase_if(kept.get_ref<Json::array_t&>(),
                  [](const Json& each) { return core::text_at(each, "").contains(':'); });
  if (!draft.is_new() && !users.empty() && kept != prefixes_of(draft.before)) {
    return refuse("InUseSubnetCannotBeUpdated",
                  fmt::format("The subnet '{}' keeps its range while it is in use by {}.", draft.id.name, users[0]));
  }
  return {};
}

Answer<> shape_public_address(Subscription& subscription, const Draft& draft) {
  if (core::text_at(draft.body, "/sku/name") == "Standard" &&
      core::text_at(draft.body, "/properties/publicIPAllocationMethod") != "Static") {
    return refuse("StandardAndDynamicPublicIPNotAllowed", "A Standard public address must be Static.");
  }
  TRY(check_region_has_zones(draft.body));
  TRY(assign_public_name(subscription.store, draft));
  return draft.is_new() ? assign_public_address(subscription.store, draft) : Answer<>();
}

Answer<> check_nat_gateway(const Subscription& subscription, const std::string& id) {
  const core::Document gateway = subscription.store.find(id);
  if (core::list_at(*gateway, "/zones").size() > 1) {
    return refuse("ResourceCannotHaveMultipleZonesSpecified", "A NAT gateway lies in one zone, or in none.");
  }
  for (const Json& reference : core::list_at(*gateway, "/properties/publicIpAddresses")) {
    const std::string address = core::text_at(reference, "/id");
    TRY(check_sole_holder(subscription.store, address, id));
    if (core::text_at(*subscription.store.find(address), "/sku/name") == "Basic") {
      return refuse("NatGatewayCannotReferenceBasicPublicIP", fmt::format("{} must be a Standard address.", address));
    }
  }
  return {};
}

Answer<> check_sole_holder(const Store& store, const std::string& address, const std::string& holder) {
  if (!parse_id(address).is(public_address_type)) {
    return refuse("InvalidResourceReference", fmt::format("'{}' is no public address.", address));
  }
  for (const std::string& user : store.users_of(address)) {
    if (core::equals_ignoring_case(user, holder) || parse_id(user).is(cluster_type)) continue;
    return refuse("PublicIPAddressInUse", fmt::format("{} cannot have {}: it is in use by {}.", holder, address, user));
  }
  return {};
}

void show_subnet(const Subscription& subscription, Json& subnet) {
  Json configurations = Json::array();
  for (const std::string& id : subscription.store.users_of(core::text_at(subnet, "/id"))) {
    const core::Document user = subscription.store.find(id);
    if (!core::at(*user, "/properties/privateIPAddress").is_null()) configurations.push_back({{"id", id}});
    if (!is_of_aks_pool(*user)) continue;
    for (std::int64_t machine = 0; machine < core::integer_at(*user, "/sku/capacity"); ++machine) {
      for (const Json& configuration : core::list_at(*user, ip_configurations_pointer)) {
        configurations.push_back(
            {{"id", fmt::format("{}/virtualMachines/{}/networkInterfaces/{}/ipConfigurations/{}", id, machine,
                                core::text_at(*user, "/name"), core::text_at(configuration, "/name"))}});
      }
    }
  }
  if (!configurations.empty()) core::put(subnet, "/properties/ipConfigurations", std::move(configurations));
}

void show_subnets_served(const Subscription& subscription, Json& resource) {
  list_users(subscription, resource, subnet_type, "/properties/subnets");
}

// https://learn.microsoft.com/azure/virtual-network/network-security-groups-overview#default-security-rules
void show_security_group(const Subscription& subscription, Json& group) {
  static const Json rules = Json::parse(
#include "local/azure/network/default_security_rules.json.inc"
  );
  show_subnets_served(subscription, group);
  list_users(subscription, group, interface_type, "/properties/networkInterfaces");
  for (const auto& [name, own] : rules.at("rules").items()) {
    Json properties = rules.at("all");
    properties.update(own);
    properties["provisioningState"] = core::at(group, state_pointer);
    group["properties"]["defaultSecurityRules"].push_back(
        {{"name", name},
         {"id", fmt::format("{}/defaultSecurityRules/{}", core::text_at(group, "/id"), name)},
         {"etag", core::at(group, "/etag")},
         {"type", "Microsoft.Network/networkSecurityGroups/defaultSecurityRules"},
         {"properties", properties}});
  }
}

void show_public_address(const Subscription& subscription, Json& address) {
  if (core::text_at(address, state_pointer) == "Updating") core::erase(address, "/properties/ipAddress");
  for (const std::string& user : subscription.store.users_of(core::text_at(address, "/id"))) {
    const ResourceId id = parse_id(user);
    if (id.provider() != "Microsoft.Network") continue;
    core::put(address, id.is_child() ? "/properties/ipConfiguration/id" : "/properties/natGateway/id", user);
  }
}

Answer<Reply> list_subnet_usages(Subscription& subscription, const Call& call) {
  TRY(require(subscription, parse_id(call.id.parent())));
  Json usages = Json::array();
  for (const core::Document& subnet : subscription.store.below(call.id.parent(), subnet_type)) {
    std::int64_t used = 0;
    for (const std::string& user : subscription.store.users_of(core::text_at(*subnet, "/id"))) {
      used += addresses_held(*subscription.store.find(user));
    }
    usages.push_back({{"id", subnet->at("id")},
                      {"name", {{"value", "SubnetSpace"}, {"localizedValue", "Subnet size and usage"}}},
                      {"currentValue", used},
                      {"limit", usable_addresses(*subnet)},
                      {"unit", "Count"}});
  }
  return Reply{.body = Json{{"value", usages}}};
}

Json prefixes_of(const Json& subnet) {
  const Json& only = core::at(subnet, "/properties/addressPrefix");
  return only.is_null() ? core::list_at(subnet, "/properties/addressPrefixes") : Json::array({only});
}

std::optional<core::Cidr> parse_address_or_range(std::string_view text) {
  const auto parts = core::split(text, '/');
  const auto address = core::parse_ipv4(parts.front());
  const std::int64_t prefix = parts.size() == 2 ? core::parse_integer(parts.back()).value_or(-1) : 32;
  if (parts.size() > 2 || !address || prefix < 0 || prefix > 32) return std::nullopt;
  return core::enclosing(*address, static_cast<int>(prefix));
}

std::optional<core::Cidr> range_of(const Json& subnet) {
  for (const Json& prefix : prefixes_of(subnet)) {
    if (const auto range = core::parse_cidr(core::text_at(prefix, ""))) return *range;
  }
  return std::nullopt;
}

std::int64_t usable_addresses(const Json& subnet) {
  const auto range = range_of(subnet);
  return range ? static_cast<std::int64_t>(range->size()) - 5 : 0;
}

std::int64_t addresses_held(const Json& user) {
  if (!is_of_aks_pool(user)) return core::at(user, "/properties/privateIPAddress").is_null() ? 0 : 1;
  return core::integer_at(user, "/sku/capacity") * std::ssize(core::list_at(user, ip_configurations_pointer));
}

}  // namespace azkctl::local::azure
