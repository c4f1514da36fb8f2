#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/resource_id.h"
#include "convert/terraform/reader.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view vnet_type = "azurerm_virtual_network";

// The file has one range for each.
void describe_ranges(const TerraformReader& reader, const Setting& ranges, Draft& draft, const std::string& base) {
  std::vector<Setting> items = ranges.value.items().empty() ? std::vector{ranges} : ranges.items();
  const auto ipv6 = std::ranges::find_if(
      items, [](const Setting& each) { return each.value.is(hcl::Kind::Text) && each.value.text.contains(':'); });
  if (ipv6 != items.end() && items.size() > 1) {
    draft.set(base + "/ipv6Cidr", reader.json_of(*ipv6));
    items.erase(ipv6);
  }
  if (items.size() > 1)
    reader.into.drop(ranges.place(), fmt::format("all but the first of {} are left out", ranges.address));
  draft.set(base + "/cidr",
            ranges.is_absent() ? gap(ranges.place(), "the missing " + ranges.address) : reader.json_of(items[0]));
}

}  // namespace

void TerraformNetwork::add(const Setting& id) {
  if (id.is_absent() ||
      std::ranges::any_of(subnets_, [&](const Subnet& each) { return hcl::compare(each.id, id.value) == 0; }))
    return;
  Subnet& subnet = subnets_.emplace_back(id.value);
  if (const Instance* own = reader_.find("azurerm_subnet", "id", id.value)) {
    subnet.block = Setting(*own);
    if (vnet_ == nullptr) vnet_ = reader_.find(vnet_type, "name", attribute_of(*own, "virtual_network_name"));
  }
  for (const Instance* vnet : reader_.all(vnet_type)) {
    for (const Setting& inner : Setting(*vnet)["subnet"].items()) {
      if (subnet.block || !is_same(hcl::index_into(inner.value, hcl::text("id")).value_or(hcl::Value()), id.value))
        continue;
      subnet.block = inner;
      vnet_ = vnet;
    }
  }
}

// The association of this kind that one of the subnets has; null if there is none.
const Instance* TerraformNetwork::attached(std::string_view kind, std::string_view type) const {
  const Instance* found = nullptr;
  for (const Instance* association : reader_.all(fmt::format("azurerm_subnet_{}_association", kind))) {
    const auto is_its = [&](const Subnet& each) {
      return is_same(each.id, association->written["subnet_id"]) &&
             (kind == "nat_gateway" || nameable(kind, each.id) == nullptr);
    };
    if (std::ranges::none_of(subnets_, is_its)) continue;
    reader_.used.insert(association);
    found = reader_.find(type, "id", association->written[fmt::format("{}_id", kind)]);
    if (found == nullptr) found = association;
  }
  return found;
}

void TerraformNetwork::describe_vnet(const Setting& first_id, bool stays) {
  const std::optional<Setting>& block = subnets_[0].block;
  const ResourceId literal(first_id.value.is(hcl::Kind::Text) ? first_id.value.text : "");
  const bool is_literal = literal.is_a(types::subnet) && !first_id.value.secret;
  const Json unnamed =
      first_id.value.is(hcl::Kind::Text) ? gap(first_id.place(), first_id.address) : reader_.json_of(first_id);
  const Json name = vnet_ != nullptr ? reader_.json_of(Setting(*vnet_)["name"])
                    : block          ? reader_.json_of((*block)["virtual_network_name"])
                    : is_literal     ? Json(literal.parent().name())
                                     : unnamed;
  draft_.set("/network/vnet/name", name);
  if (vnet_ != nullptr) reader_.trace("/network/vnet", Setting(*vnet_));
  if (vnet_ != nullptr && !vnet_->is_data && !stays) {
    describe_ranges(reader_, Setting(*vnet_)["address_space"], draft_, "/network/vnet");
    if (const Setting servers = Setting(*vnet_)["dns_servers"]; !servers.is_absent())
      draft_.set("/network/vnet/dnsServers", reader_.json_of(servers));
    describe_peerings();
    return reader_.use(vnet_, {"address_space", "subnet", "dns_servers"});
  }
  draft_.set("/network/vnet/existing", true);
  const hcl::Value& own_group = cluster_.written["resource_group_name"];
  if (block && !is_same(block->instance->written["resource_group_name"], own_group))
    draft_.set("/network/vnet/resourceGroup", reader_.json_of(Setting(*block->instance)["resource_group_name"]));
  if (!block && !is_same(hcl::text(literal.group().name()), own_group))
    draft_.set("/network/vnet/resourceGroup", is_literal ? Json(literal.group().name()) : unnamed);
}

// azkctl makes a gateway and its addresses by itself, under names of its own.
void TerraformNetwork::describe_gateway() {
  const Instance* gateway = attached("nat_gateway", "azurerm_nat_gateway");
  if (gateway == nullptr || gateway->is_data) return;
  int addresses = 0;
  for (const Instance* association : reader_.all("azurerm_nat_gateway_public_ip_association")) {
    if (!is_same(association->written["nat_gateway_id"], attribute_of(*gateway, "id"))) continue;
    const Setting id = Setting(*association)["public_ip_address_id"];
    const Instance* made = reader_.find("azurerm_public_ip", "id", id.value);
    reader_.used.insert({association, made});
    if (made == nullptr || made->is_data) draft_.set(draft_.next_item("/network/outbound/addresses"), link_to(id));
    ++addresses;
  }
  for (const Instance* association : reader_.all("azurerm_nat_gateway_public_ip_prefix_association")) {
    if (!is_same(association->written["nat_gateway_id"], attribute_of(*gateway, "id"))) continue;
    reader_.used.insert(association);
    draft_.set(draft_.next_item("/network/outbound/addresses"), link_to(Setting(*association)["public_ip_prefix_id"]));
  }
  if (addresses > 1 && draft_.at("/network/outbound/addresses").is_null())
    draft_.set("/network/outbound/ips", addresses);
  reader_.use(gateway, {"sku_name"});
  if (gateway->written["name"].text != cluster_.written["name"].text + "-nat")
    reader_.into.replace(gateway->place,
                         gateway->address + " gives way to a NAT gateway and addresses that azkctl names");
}

// Returns whether azkctl is to make one of them.
bool TerraformNetwork::describe_subnets(const Setting& first_id, bool stays) {
  bool makes_one = false;
  for (const auto& [id, block] : subnets_) {
    const std::string at = draft_.next_item("/network/subnets");
    const ResourceId literal(id.is(hcl::Kind::Text) && !id.secret ? id.text : "");
    draft_.set(at + "/name", block ? reader_.json_of((*block)["name"])
                             : literal.is_a(types::subnet)
                                 ? Json(literal.name())
                                 : gap(first_id.place(), id.is(hcl::Kind::Unknown) ? id.text : first_id.address));
    if (block) reader_.trace(at, *block);
    if (block && stays) reader_.used.insert(block->instance);
    if (!block || block->instance->is_data || stays) continue;
    describe_ranges(reader_, (*block)[(*block)["address_prefixes"].is_absent() ? "address_prefix" : "address_prefixes"],
                    draft_, at);
    // azkctl delegates the API server's subnet by itself.
    const bool is_of_api = is_same(id, Setting(cluster_)["api_server_access_profile"]["subnet_id"].value);
    reader_.use(block->instance,
                {"virtual_network_name", "address_prefix", "address_prefixes", is_of_api ? "delegation" : ""});
    describe_attachments(at, id);
    makes_one = true;
  }
  return makes_one;
}

void TerraformNetwork::describe(const std::vector<Setting>& pools, const std::vector<hcl::Value>& granted) {
  for (const Setting& pool : pools) add(pool["vnet_subnet_id"]);
  if (subnets_.empty()) return;
  for (const Setting& pool : pools) add(pool["pod_subnet_id"]);
  add(Setting(cluster_)["api_server_access_profile"]["subnet_id"]);
  const Setting first_id = (*std::ranges::find_if(
      pools, [](const Setting& pool) { return !pool["vnet_subnet_id"].is_absent(); }))["vnet_subnet_id"];
  for (const Instance* other : reader_.all("azurerm_subnet")) {
    Setting id = Setting(*other)["id"];
    id.value = attribute_of(*other, "id");
    const auto covers = [&](const hcl::Value& scope) {
      return is_same(scope, id.value) || (is_vnet(scope) && !other->is_data);
    };
    if (vnet_ != nullptr && is_same(attribute_of(*other, "virtual_network_name"), attribute_of(*vnet_, "name")) &&
        std::ranges::any_of(granted, covers))
      add(id);
  }

  // azkctl makes a VNet only in the cluster's group, and makes no route table.
  const Instance* routes = attached("route_table", "azurerm_route_table");
  for (const hcl::Value& scope : granted) {
    const Instance* table = reader_.find("azurerm_route_table", "id", scope);
    if (routes == nullptr && table != nullptr && table->is_data && (vnet_ == nullptr || vnet_->is_data)) routes = table;
  }
  const std::string outbound = Setting(cluster_)["network_profile"]["outbound_type"].value.text;
  const bool has_routes =
      routes != nullptr || (outbound == "userDefinedRouting" && nameable("route_table", subnets_[0].id) == nullptr);
  const bool stays =
      reader_.purpose == Purpose::Import && vnet_ != nullptr && !vnet_->is_data &&
      (has_routes || !is_same(vnet_->written["resource_group_name"], cluster_.written["resource_group_name"]));
  describe_vnet(first_id, stays);
  if (routes != nullptr && routes->type == "azurerm_route_table")
    draft_.set("/network/vnet/routeTable", reader_.json_of(Setting(*routes)["name"]));
  if (routes != nullptr && routes->type != "azurerm_route_table") reader_.used.erase(routes);
  if (stays) {
    const std::string why = has_routes ? "azkctl makes no route table" : "it lies in another group";
    reader_.used.insert(vnet_);
    reader_.into.drop(vnet_->place, fmt::format("{} and its subnets are taken as existing, as {}", vnet_->address, why),
                      "keep them in Terraform");
    draft_.comment("/network/vnet", fmt::format("It stays Terraform's, as {}.", why));
  }
  const bool makes_one = describe_subnets(first_id, stays);
  if (makes_one && outbound == "userAssignedNATGateway") describe_gateway();
}

Json TerraformNetwork::subnet_named(const hcl::Value& id) const {
  const auto found = std::ranges::find_if(
      subnets_, [&](const Subnet& each) { return is_same(each.id, id) || hcl::compare(each.id, id) == 0; });
  return draft_.at(fmt::format("/network/subnets/{}/name", found - subnets_.begin()));
}

bool TerraformNetwork::is_vnet(const hcl::Value& id) const {
  if (vnet_ != nullptr && is_same(attribute_of(*vnet_, "id"), id)) return true;
  return !subnets_.empty() && subnets_[0].id.is(hcl::Kind::Text) &&
         is_same(hcl::text(ResourceId(subnets_[0].id.text).parent().text()), id);
}

}  // namespace azkctl::convert
