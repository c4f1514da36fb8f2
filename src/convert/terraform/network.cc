// From Terraform: which VNet and subnets a cluster uses, and whether azkctl is to make them.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/cidr.h"
#include "base/core/text.h"
#include "convert/terraform/azapi.h"
#include "convert/terraform/cluster.h"

namespace azkctl::convert {
namespace {

Setting ranges_of(const Origin& subnet) {
  const Setting several = subnet.at("address_prefixes", "addressPrefixes");
  return several.is_absent() ? subnet.at("address_prefix", "addressPrefix") : several;
}

// Whether both ids say what that part is, and not the same.
bool surely_differ(const ResourceId& a, const ResourceId& b, std::string_view kind) {
  const auto is_known = [&](const ResourceId& id) {
    return !name_within(id, kind).empty() && !hcl::has_blank(name_within(id, kind));
  };
  return is_known(a) && is_known(b) && !core::equals_ignoring_case(name_within(a, kind), name_within(b, kind));
}

}  // namespace

// The file has one range of each family. Of several, that is the one which holds `inner`.
void TerraformNetwork::describe_ranges(const Setting& ranges, const std::string& inner, const std::string& base) {
  const Setting families = cluster_.written.at("network_profile.ip_versions", "networkProfile.ipFamilies");
  const bool is_dual = families.value.items().size() > 1;
  std::vector<Setting> items = ranges.value.items().empty() ? std::vector{ranges} : ranges.items();
  if (is_dual && ranges.value.is(hcl::Kind::Unknown)) items.push_back(ranges);
  auto ipv6 = std::ranges::find_if(
      items, [](const Setting& each) { return each.value.is(hcl::Kind::Text) && each.value.text.contains(':'); });
  if (ipv6 == items.end() && is_dual && items.back().value.is(hcl::Kind::Unknown)) --ipv6;
  if (ipv6 != items.end() && items.size() > 1) {
    draft_.set(base + "/ipv6Cidr", reader_.json_of(*ipv6));
    items.erase(ipv6);
  }
  std::ranges::stable_partition(items, [held = core::parse_cidr(inner)](const Setting& each) {
    const Result<core::Cidr> range = core::parse_cidr(each.value.text);
    return held && range && range->contains(*held);
  });
  for (const Setting& other : std::span(items).subspan(1))
    reader_.leave_out(other, "the file takes only one IPv4 range for a VNet or a subnet");
  Json range = ranges.is_absent() ? gap(ranges.place(), "the missing " + ranges.address) : reader_.json_of(items[0]);
  // The subnets may lie in any of them.
  if (items.size() > 1 && reader_.purpose == Purpose::Check) range = gap(ranges.place(), "several IPv4 ranges");
  draft_.set(base + "/cidr", range);
}

// A value without an outline may be any subnet, so each use of it is one of its own.
std::string TerraformNetwork::key_for(const Setting& id) const {
  const ResourceId path = reader_.index.id_in(id.value);
  const std::string key = key_of(path.empty() ? id.value : hcl::text(path.text()));
  return key.empty() ? id.address : key;
}

// A subnet names its VNet only by a name and a group, and two unknown groups may well be one.
const Instance* TerraformNetwork::vnet_of(const Subnet& subnet) const {
  if (const Instance* vnet = reader_.index.named_by(subnet.path.parent())) return vnet;
  if (!subnet.block) return nullptr;
  const hcl::Value name = attribute_of(*subnet.block->setting.instance, "virtual_network_name");
  std::vector<const Instance*> namesakes = reader_.index.with("azurerm_virtual_network", "name", name);
  std::erase_if(namesakes, [&](const Instance* each) {
    return surely_differ(reader_.index.id_of(*each), subnet.path, types::group) ||
           surely_differ(reader_.index.id_of(*each), subnet.path, types::subscription);
  });
  return namesakes.size() == 1 ? namesakes[0] : nullptr;
}

std::optional<Origin> TerraformNetwork::inline_block(const ResourceId& subnet) const {
  if (vnet_ == nullptr || !is_same(reader_.index.id_of(*vnet_), subnet.parent())) return std::nullopt;
  const Origin vnet = origin_of(*vnet_);
  for (const Setting& block : vnet.at("subnet", "subnets").items()) {
    if (core::equals_ignoring_case(hcl::outline_of(block["name"].value), subnet.name()) ||
        core::equals_ignoring_case(hcl::blank_for(block.address), subnet.name()))
      return Origin{block, vnet.is_arm};
  }
  return std::nullopt;
}

void TerraformNetwork::add(const Setting& id) {
  if (id.is_absent() || !positions_.emplace(key_for(id), subnets_.size()).second) return;
  Subnet& subnet = subnets_.emplace_back(id, reader_.index.id_in(id.value));
  const Instance* own = reader_.index.named_by(subnet.path);
  if (own != nullptr && is_of_type(*own, types::subnet)) subnet.block = origin_of(*own);
  if (const Instance* vnet = subnets_.size() == 1 ? vnet_of(subnet) : nullptr;
      vnet != nullptr && is_of_type(*vnet, types::vnet))
    vnet_ = vnet;
  if (const std::optional<Origin> block = subnet.is_made() ? std::nullopt : inline_block(subnet.path))
    subnet.block = block;
}

void TerraformNetwork::add_granted(const std::vector<hcl::Value>& granted) {
  if (vnet_ == nullptr || granted.empty()) return;
  const bool has_all = std::ranges::any_of(granted, [&](const hcl::Value& scope) { return is_vnet(scope); });
  for (const Instance* other :
       reader_.index.with("azurerm_subnet", "virtual_network_name", attribute_of(*vnet_, "name"))) {
    Setting id = Setting(*other)["id"];
    id.value = attribute_of(*other, "id");
    const bool is_granted = (has_all && !other->is_data) || std::ranges::any_of(granted, [&](const hcl::Value& scope) {
                              return is_same(scope, id.value);
                            });
    if (is_granted && vnet_of({id, reader_.index.id_of(*other), Origin{Setting(*other)}}) == vnet_) add(id);
  }
}

// Empty if azkctl can make what Terraform makes of the network.
std::string TerraformNetwork::why_kept_in_terraform() const {
  if (reader_.purpose == Purpose::Check) return {};
  const auto is_unknown = [](const Subnet& each) {
    return each.is_made() && each.block->setting["properties"].value.is(hcl::Kind::Unknown);
  };
  if (std::ranges::any_of(subnets_, is_unknown)) return "the settings of a subnet cannot be known here";
  if (has_foreign_gateway()) return "azkctl attaches no NAT gateway but its own";
  if (vnet_ == nullptr || vnet_->is_data) return {};
  if (needs_route_table()) return "azkctl makes no route table";
  return is_same(reader_.index.id_of(*vnet_).parent(), cluster_.group())
             ? ""
             : "the VNet lies in another group than the cluster";
}

// Of clusters that share a VNet or a subnet, the first makes it. A check describes it for each.
bool TerraformNetwork::is_first_to_use(const std::string& address) {
  return reader_.purpose == Purpose::Check || reader_.networks.insert(address).second;
}

void TerraformNetwork::name_vnet() {
  const Subnet& first = subnets_[0];
  Json name = reader_.part_of(first.id, "virtualNetworks", "VNet");
  if (first.block && !first.block->is_arm && !first.block->setting["virtual_network_name"].is_absent())
    name = reader_.json_of(first.block->setting["virtual_network_name"]);
  if (vnet_ != nullptr && !Setting(*vnet_)["name"].is_absent()) name = reader_.json_of(Setting(*vnet_)["name"]);
  // The file looks for a VNet in the cluster's subscription, where AKS needs it.
  if (reader_.purpose == Purpose::Import && surely_differ(first.path, cluster_.id, types::subscription))
    name = gap(first.id.place(), first.id.address + ", a subnet of another subscription than the cluster's");
  draft_.set("/network/vnet/name", name);
  if (vnet_ != nullptr) reader_.origins.emplace("/network/vnet", origin_of(*vnet_));
}

void TerraformNetwork::describe_new_vnet() {
  const Origin vnet = origin_of(*vnet_);
  const std::optional<Origin>& first = subnets_[0].block;
  const Setting ranges = first ? ranges_of(*first) : subnets_[0].id;
  describe_ranges(vnet.at("address_space", "addressSpace.addressPrefixes"),
                  ranges.value.items().empty() ? ranges.value.text : ranges.value.items()[0].text, "/network/vnet");
  if (const Setting servers = vnet.at("dns_servers", "dhcpOptions.dnsServers"); !servers.is_absent())
    draft_.set("/network/vnet/dnsServers", reader_.json_of(servers));
  describe_peerings();
  reader_.use(vnet_, {"address_space", "subnet", "dns_servers"});
}

void TerraformNetwork::describe_existing_vnet() {
  const Subnet& first = subnets_[0];
  draft_.set("/network/vnet/existing", true);
  const Instance* source = vnet_ != nullptr ? vnet_ : first.block ? first.block->setting.instance : nullptr;
  const ResourceId group = (vnet_ != nullptr ? reader_.index.id_of(*vnet_) : first.path).group();
  if (!group.empty() && core::equals_ignoring_case(group.name(), cluster_.group().name())) return;
  draft_.set("/network/vnet/resourceGroup",
             source != nullptr && source->written.entries().contains("resource_group_name")
                 ? reader_.json_of(Setting(*source)["resource_group_name"])
                 : reader_.part_of(first.id, types::group, "group"));
}

void TerraformNetwork::describe_subnet(const Subnet& subnet, bool stays) {
  const std::string at = draft_.next_item("/network/subnets");
  const bool is_named = subnet.block && !subnet.block->name().is_absent();
  Json name = is_named ? reader_.json_of(subnet.block->name()) : reader_.part_of(subnet.id, "subnets", "subnet");
  if (is_named && is_gap(name))
    name = reader_.gap_for(subnet.block->name(), subnet.block->name().value, subnet.block->name().address);
  const auto differs_in = std::bind_front(surely_differ, subnet.path, subnets_[0].path);
  if (reader_.purpose == Purpose::Import && (differs_in("virtualNetworks") || differs_in(types::group)))
    name = gap(subnet.id.place(), subnet.id.address + ", a subnet of another VNet than the first pool's");
  draft_.set(at + "/name", name);
  if (subnet.block) reader_.origins.emplace(at, *subnet.block);
  if (!subnet.is_made()) {
    if (draft_.at("/network/vnet/existing") != true)
      draft_.set(at + "/cidr", gap(subnet.id.place(), "a subnet whose resource azkctl cannot find",
                                   "the range of " + subnet.id.address));
    return;
  }
  const Instance* instance = subnet.block->setting.instance;
  if (stays || !is_first_to_use(subnet.block->setting.address)) {
    reader_.used.insert(instance);
    return;
  }
  describe_ranges(ranges_of(*subnet.block), "", at);
  // AKS needs the API server's subnet and pod subnets delegated to it, and azkctl adds that delegation by itself.
  const hcl::Value service = Setting(*instance)["delegation"]["service_delegation"]["name"].value;
  reader_.use(instance, {"virtual_network_name", "address_prefix", "address_prefixes", "route_table_id",
                         "network_security_group_id", service.text == types::managed_cluster ? "delegation" : ""});
  describe_attachments(subnet, at);
}

void TerraformNetwork::describe(const std::vector<Written>& pools, const std::vector<hcl::Value>& granted) {
  const auto add_within = [&](const Setting& block, const Setting& id) {
    if (!block.value.is(hcl::Kind::Unknown)) add(id);
  };
  for (const Written& pool : pools) add(pool.at("vnet_subnet_id", "vnetSubnetID"));
  if (subnets_.empty()) return;
  for (const Written& pool : pools) add_within(pool.origin.setting, pool.at("pod_subnet_id", "podSubnetID"));
  add_within(cluster_.written.at("api_server_access_profile", "apiServerAccessProfile"),
             cluster_.written.at("api_server_access_profile.subnet_id", "apiServerAccessProfile.subnetId"));
  add_granted(granted);

  name_vnet();
  const bool makes_vnet = vnet_ != nullptr && !vnet_->is_data;
  const std::string why = why_kept_in_terraform();
  if (makes_vnet && why.empty() && is_first_to_use(vnet_->address)) {
    describe_new_vnet();
  } else {
    describe_existing_vnet();
  }
  if (!why.empty()) {
    const Instance* kept =
        makes_vnet ? vnet_ : std::ranges::find_if(subnets_, &Subnet::is_made)->block->setting.instance;
    reader_.used.insert(kept);
    reader_.into.drop(kept->place,
                      fmt::format("{} and {} subnets are taken as existing, as {}", kept->address,
                                  makes_vnet ? "its" : "the other", why),
                      "keep them in Terraform");
    draft_.comment("/network/vnet", fmt::format("Terraform keeps managing this network, as {}.", why));
  }
  describe_shared_routes(granted, !why.empty());
  for (const Subnet& subnet : subnets_) describe_subnet(subnet, !why.empty());
  if (why.empty()) describe_gateway();
}

Json TerraformNetwork::subnet_named(const Setting& id) const {
  const auto found = id.is_absent() ? positions_.end() : positions_.find(key_for(id));
  return found != positions_.end() ? draft_.at(fmt::format("/network/subnets/{}/name", found->second)) : Json();
}

bool TerraformNetwork::is_vnet(const hcl::Value& id) const {
  return !subnets_.empty() &&
         is_same(vnet_ != nullptr ? reader_.index.id_of(*vnet_) : subnets_[0].path.parent(), reader_.index.id_in(id));
}

}  // namespace azkctl::convert
