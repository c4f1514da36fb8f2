#include "convert/terraform/ids.h"

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"

namespace azkctl::convert {
namespace {

constexpr auto azurerm_types = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"azurerm_application_gateway", "Microsoft.Network/applicationGateways"},
    {"azurerm_application_security_group", "Microsoft.Network/applicationSecurityGroups"},
    {"azurerm_capacity_reservation_group", "Microsoft.Compute/capacityReservationGroups"},
    {"azurerm_container_registry", types::registry},
    {"azurerm_dedicated_host_group", "Microsoft.Compute/hostGroups"},
    {"azurerm_disk_encryption_set", types::encryption_set},
    {"azurerm_dns_zone", "Microsoft.Network/dnsZones"},
    {"azurerm_key_vault", types::key_vault},
    {"azurerm_kubernetes_cluster", types::managed_cluster},
    {"azurerm_kubernetes_cluster_node_pool", types::agent_pool},
    {"azurerm_log_analytics_workspace", types::workspace},
    {"azurerm_managed_disk", types::disk},
    {"azurerm_monitor_workspace", types::monitor_workspace},
    {"azurerm_nat_gateway", types::nat_gateway},
    {"azurerm_network_security_group", types::security_group},
    {"azurerm_private_dns_zone", types::private_dns_zone},
    {"azurerm_proximity_placement_group", "Microsoft.Compute/proximityPlacementGroups"},
    {"azurerm_public_ip", types::public_ip},
    {"azurerm_public_ip_prefix", types::public_ip_prefix},
    {"azurerm_resource_group", types::group},
    {"azurerm_route_table", types::route_table},
    {"azurerm_storage_account", types::storage_account},
    {"azurerm_subnet", types::subnet},
    {"azurerm_user_assigned_identity", types::identity},
    {"azurerm_virtual_network", types::vnet},
});

bool is_azapis(const Instance& instance) {
  return instance.type == "azapi_resource" || instance.type == "azapi_update_resource";
}

std::string outline_of_argument(const Instance& instance, std::string_view name) {
  const std::string outline = hcl::outline_of(instance.written[name]);
  return outline.empty() ? hcl::blank_for(fmt::format("{}.{}", instance.address, name)) : outline;
}

std::string outline_of_subscription(const Instance& instance) {
  const hcl::Value& subscription = instance.subscription;
  if (subscription.is(hcl::Kind::Null)) return std::string(logins_subscription);
  if (subscription.secret) return hcl::blank_for("a sensitive subscription");
  const std::string outline = hcl::outline_of(subscription);
  return outline.empty() ? hcl::blank_for(subscription.text) : outline;
}

ResourceId id_from_azapi(const Instance& instance, const std::string& type) {
  if (!instance.written["resource_id"].is(hcl::Kind::Null))
    return ResourceId(outline_of_argument(instance, "resource_id"));
  const std::string name = outline_of_argument(instance, "name");
  const bool has_parent = !instance.written["parent_id"].is(hcl::Kind::Null);
  const ResourceId parent = has_parent ? ResourceId(outline_of_argument(instance, "parent_id"))
                                       : ResourceId::of_subscription(outline_of_subscription(instance));
  const bool is_child = std::ranges::count(type, '/') != 1;
  return is_child ? parent.child(type.substr(type.rfind('/') + 1), name) : parent.provided(type, name);
}

hcl::Value reference_with(const std::string& address, std::string outline) {
  return hcl::outlined(hcl::reference(address), std::move(outline));
}

// What follows from a resource's arguments and its provider, by the attribute's name.
hcl::Entries derived_attributes(const Instance& instance) {
  const auto attribute = [&](const char* name, std::string outline) {
    return hcl::Entries::value_type(name,
                                    reference_with(fmt::format("{}.{}", instance.address, name), std::move(outline)));
  };
  if (instance.type == "terraform_data") return {{"output", instance.written["input"]}};
  if (const ResourceId id = id_from_arguments(instance); !id.empty()) return {attribute("id", id.text())};
  const bool is_subscription = instance.type == "azurerm_subscription";
  if (!instance.is_data ||
      (!is_subscription && instance.type != "azurerm_client_config" && instance.type != "azapi_client_config"))
    return {};
  const std::string subscription = instance.written["subscription_id"].is(hcl::Kind::Null)
                                       ? outline_of_subscription(instance)
                                       : outline_of_argument(instance, "subscription_id");
  hcl::Entries all{
      attribute("subscription_id", subscription),
      attribute(is_subscription ? "id" : "subscription_resource_id", ResourceId::of_subscription(subscription).text())};
  all["subscription_id"] = hcl::settled(all["subscription_id"]);
  return all;
}

// The subnets that are blocks of a VNet have ids too.
hcl::Value with_subnet_ids(const Instance& vnet, const hcl::Value& subnets) {
  hcl::Items items;
  for (const hcl::Value& subnet : subnets.items()) {
    const std::string address = fmt::format("{}.subnet[{}]", vnet.address, items.size());
    const std::string name = hcl::outline_of(subnet["name"]);
    hcl::Entries entries = subnet.entries();
    entries.emplace(
        "id",
        reference_with(address + ".id",
                       id_from_arguments(vnet).child("subnets", name.empty() ? hcl::blank_for(address) : name).text()));
    items.push_back(hcl::object(std::move(entries), address));
  }
  return hcl::list(std::move(items));
}

hcl::Value seen_argument(const Instance& instance, const std::string& name, const hcl::Value& value) {
  if (name == "subnet" && instance.type == "azurerm_virtual_network" && value.is_sequence())
    return with_subnet_ids(instance, value);
  if (!value.is(hcl::Kind::Unknown) || value.is_reference) return value;
  hcl::Value seen = reference_with(fmt::format("{}.{}", instance.address, name), hcl::outline_of(value));
  seen.is_filled |= value.is_filled;
  return seen;
}

std::string_view without_subscription(std::string_view id) {
  constexpr std::string_view start = "/subscriptions/";
  const std::size_t end = id.find('/', start.size());
  return core::equals_ignoring_case(id.substr(0, start.size()), start) && end != std::string_view::npos ? id.substr(end)
                                                                                                        : id;
}

std::string comparable_text(const hcl::Value& value) {
  return value.is(hcl::Kind::Text) ? value.text : hcl::outline_of(value);
}

}  // namespace

hcl::Value Instance::seen() const {
  hcl::Entries entries = derived_attributes(*this);
  for (const auto& [name, value] : written.entries()) entries[name] = seen_argument(*this, name, value);
  return hcl::object(std::move(entries), address);
}

void Instance::set_argument(const std::string& name, hcl::Value value) {
  hcl::Entries arguments = written.entries();
  arguments[name] = std::move(value);
  written = hcl::object(std::move(arguments), address);
}

hcl::Value attribute_of(const Instance& instance, std::string_view path) {
  const std::vector<std::string_view> keys = core::split(path, '.');
  const std::string name(keys[0]);
  hcl::Value value =
      instance.written.entries().contains(name)
          ? seen_argument(instance, name, instance.written[name])
          : *hcl::index_into(hcl::object(derived_attributes(instance), instance.address), hcl::text(name));
  for (const std::string_view key : std::span(keys).subspan(1))
    value = hcl::index_into(value, key == "0" ? hcl::number(0) : hcl::text(std::string(key))).value_or(hcl::Value());
  return value;
}

std::string arm_type_of(const Instance& instance) {
  if (is_azapis(instance)) {
    const std::string versioned = hcl::outline_of(instance.written["type"]);
    const std::string type = versioned.substr(0, versioned.find('@'));
    if (core::equals_ignoring_case(type, "Microsoft.Resources/resourceGroups")) return std::string(types::group);
    return hcl::has_blank(type) ? "" : type;
  }
  const auto* found = std::ranges::find(azurerm_types, instance.type, [](const auto& each) { return each.first; });
  return found != azurerm_types.end() ? std::string(found->second) : "";
}

bool is_of_type(const Instance& instance, std::string_view arm_type) {
  return core::equals_ignoring_case(arm_type_of(instance), arm_type);
}

ResourceId id_from_arguments(const Instance& instance) {
  const std::string type = arm_type_of(instance);
  if (type.empty()) return {};
  if (const hcl::Value& id = instance.written["id"]; id.is(hcl::Kind::Text) && !id.secret) return ResourceId(id.text);
  if (is_azapis(instance)) return id_from_azapi(instance, type);
  const auto argument = std::bind_front(outline_of_argument, std::cref(instance));
  const ResourceId subscription = ResourceId::of_subscription(outline_of_subscription(instance));
  if (type == types::group) return subscription.child(types::group, argument("name"));
  const ResourceId group = subscription.child(types::group, argument("resource_group_name"));
  if (type == types::subnet)
    return group.provided(types::vnet, argument("virtual_network_name")).child("subnets", argument("name"));
  if (type != types::agent_pool) return group.provided(type, argument("name"));
  const ResourceId cluster = instance.is_data
                                 ? group.provided(types::managed_cluster, argument("kubernetes_cluster_name"))
                                 : ResourceId(argument("kubernetes_cluster_id"));
  return cluster.child("agentPools", argument("name"));
}

std::string name_within(const ResourceId& id, std::string_view kind) {
  const std::vector<std::string_view> segments = core::split(id.text(), '/');
  for (std::size_t i = 1; i + 1 < segments.size(); i += 2) {
    if (core::equals_ignoring_case(segments[i], kind)) return std::string(segments[i + 1]);
  }
  return {};
}

bool is_same(const ResourceId& a, const ResourceId& b) {
  if (a.empty() || a == b) return !a.empty();
  return (a.text().contains(logins_subscription) || b.text().contains(logins_subscription)) &&
         core::equals_ignoring_case(without_subscription(a.text()), without_subscription(b.text()));
}

bool is_same(const hcl::Value& a, const hcl::Value& b) {
  const bool are_references = a.is_reference && b.is_reference;
  if (are_references && a.text == b.text) return true;
  const ResourceId one(comparable_text(a));
  const ResourceId other(comparable_text(b));
  return are_references ? !one.empty() && one == other : is_same(one, other);
}

std::string key_of(const hcl::Value& value) { return core::lower(without_subscription(comparable_text(value))); }

}  // namespace azkctl::convert
