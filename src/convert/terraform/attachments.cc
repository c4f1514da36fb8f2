// From Terraform: the route tables, security groups and NAT gateways of a cluster's subnets.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "convert/terraform/cluster.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view route_table = "route_table";
constexpr std::string_view security_group = "network_security_group";
constexpr std::string_view nat_gateway = "nat_gateway";

std::string association_type(std::string_view kind) { return fmt::format("azurerm_subnet_{}_association", kind); }

bool has_outbound_type(const CurrentCluster& cluster, std::string_view type) {
  return core::equals_ignoring_case(
      cluster.written.at("network_profile.outbound_type", "networkProfile.outboundType").value.text, type);
}

}  // namespace

std::optional<TerraformNetwork::Attachment> TerraformNetwork::attachment(const Subnet& subnet,
                                                                         std::string_view kind) const {
  const std::string argument = fmt::format("{}_id", kind);
  const hcl::Value id = subnet.id.value.is(hcl::Kind::Unknown) ? subnet.id.value : hcl::text(subnet.path.text());
  if (const Instance* association = reader_.find(association_type(kind), "subnet_id", id))
    return Attachment{Setting(*association)[argument], association};
  if (!subnet.is_made()) return std::nullopt;
  Setting own = subnet.block->at(argument, kind == route_table   ? "routeTable.id"
                                           : kind == nat_gateway ? "natGateway.id"
                                                                 : "networkSecurityGroup.id");
  if (own.is_absent() && kind == security_group) own = subnet.block->setting["security_group"];  // In a VNet's block.
  return own.is_absent() ? std::nullopt : std::optional(Attachment{own});
}

// azkctl puts a gateway on its subnets only for the cluster's egress, and makes that gateway itself.
bool TerraformNetwork::has_foreign_gateway() const {
  return std::ranges::any_of(subnets_, [&](const Subnet& subnet) {
    const std::optional<Attachment> attached = subnet.is_made() ? attachment(subnet, nat_gateway) : std::nullopt;
    const Instance* gateway = attached ? reader_.index.named_by(attached->id.value) : nullptr;
    return attached && (gateway == nullptr || gateway->is_data || gateway->type != "azurerm_nat_gateway" ||
                        !has_outbound_type(cluster_, "userAssignedNATGateway"));
  });
}

// Whether a subnet has a route table that Terraform makes or looks up, or needs one and is not seen to have it.
bool TerraformNetwork::needs_route_table() const {
  if (has_outbound_type(cluster_, "userDefinedRouting") && !attachment(subnets_[0], route_table)) return true;
  return std::ranges::any_of(subnets_, [&](const Subnet& subnet) {
    const std::optional<Attachment> table = attachment(subnet, route_table);
    return table && !table->id.value.is(hcl::Kind::Text) && !is_entry(reader_.index.named_by(table->id.value));
  });
}

void TerraformNetwork::describe_attachments(const Subnet& subnet, const std::string& at) {
  for (const auto& [kind, key] : {std::pair{route_table, "/routeTable"}, {security_group, "/securityGroup"}}) {
    if (const std::optional<Attachment> attached = attachment(subnet, kind)) {
      reader_.used.insert(attached->association);
      if (kind == route_table && !draft_.at("/network/vnet/routeTable").is_null()) continue;
      draft_.set(at + key, link_to(attached->id));
      reader_.trace(at + key, attached->id);
    } else if (const Instance* unresolved = reader_.index.first_without_id(association_type(kind), "subnet_id")) {
      // Its subnet may be this one.
      const Setting other = Setting(*unresolved)["subnet_id"];
      draft_.set(at + key, reader_.gap_for(other, other.value, fmt::format("what {} may attach", unresolved->address)));
    }
  }
}

// The file names one table for all of an existing VNet, which lies in the VNet's group.
void TerraformNetwork::describe_shared_routes(const std::vector<hcl::Value>& granted, bool stays) {
  if (draft_.at("/network/vnet/existing") != true) return;
  std::set<const Instance*> tables;
  for (const Subnet& subnet : subnets_) {
    const std::optional<Attachment> table = attachment(subnet, route_table);
    if (table && stays) reader_.used.insert(table->association);
    if (table || (subnet.is_made() && !stays)) tables.insert(table ? reader_.index.named_by(table->id.value) : nullptr);
  }
  for (const hcl::Value& scope : granted) {
    const Instance* table = reader_.index.named_by(scope);
    if (table != nullptr && table->is_data && is_of_type(*table, types::route_table) && !tables.contains(table)) {
      tables.erase(nullptr);
      if (tables.empty()) tables.insert(table);
    }
  }
  const Instance* table = tables.size() == 1 ? *tables.begin() : nullptr;
  if (table != nullptr && table->type == "azurerm_route_table" &&
      is_same(reader_.index.id_of(*table).group(), subnets_[0].path.group()))
    draft_.set("/network/vnet/routeTable", reader_.json_of(Setting(*table)["name"]));
}

// azkctl makes a gateway and its addresses by itself, under names of its own.
void TerraformNetwork::describe_gateway() {
  const Instance* gateway = nullptr;
  for (const Subnet& subnet : subnets_) {
    const std::optional<Attachment> attached = subnet.is_made() ? attachment(subnet, nat_gateway) : std::nullopt;
    if (!attached) continue;
    reader_.used.insert(attached->association);
    if (gateway == nullptr) gateway = reader_.index.named_by(attached->id.value);
  }
  if (gateway == nullptr || gateway->is_data || !has_outbound_type(cluster_, "userAssignedNATGateway")) return;
  std::vector<Setting> addresses;
  for (const auto& [type, argument] : {std::pair{"azurerm_nat_gateway_public_ip_association", "public_ip_address_id"},
                                       {"azurerm_nat_gateway_public_ip_prefix_association", "public_ip_prefix_id"}}) {
    for (const Instance* association : reader_.index.with(type, "nat_gateway_id", attribute_of(*gateway, "id"))) {
      reader_.used.insert(association);
      addresses.push_back(Setting(*association)[argument]);
    }
  }
  const bool makes_all = std::ranges::all_of(addresses, [&](const Setting& id) {
    const Instance* made = reader_.index.named_by(id.value);
    return made != nullptr && !made->is_data && made->type == "azurerm_public_ip";
  });
  for (const Setting& id : addresses) {
    if (makes_all) reader_.used.insert(reader_.index.named_by(id.value));
    if (!makes_all) draft_.set(draft_.next_item("/network/outbound/addresses"), link_to(id));
  }
  if (makes_all && addresses.size() > 1) draft_.set("/network/outbound/ips", addresses.size());
  reader_.use(gateway, {"sku_name"});
  if (!core::equals_ignoring_case(reader_.index.id_of(*gateway).name(), cluster_.id.name() + "-nat"))
    reader_.into.replace(gateway->place,
                         gateway->address + " is replaced by a NAT gateway and addresses that azkctl names");
}

}  // namespace azkctl::convert
