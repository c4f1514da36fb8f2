// From Terraform: DNS servers, peerings, what subnets are attached to, and azapi's resources as entries of `resources`.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/resource_id.h"
#include "base/secrets/net.h"
#include "convert/import/aks_file.h"
#include "convert/terraform/reader.h"

namespace azkctl::convert {

// Null unless the file has a word for the resource with this id.
Json TerraformNetwork::word_for(const hcl::Value& id) const {
  if (const Instance* entry = reader_.find("azapi_resource", "id", id); entry != nullptr && !entry->is_data)
    return reader_.json_of(Setting(*entry)["name"]);
  if (is_same(id, attribute_of(cluster_, "id"))) return "Cluster";
  if (is_same(id, attribute_of(cluster_, "node_resource_group_id"))) return "NodeResourceGroup";
  if (is_vnet(id)) return "VNet";
  if (const Json subnet = subnet_named(id); subnet.is_string() && !is_gap(subnet))
    return "VNet/" + subnet.get<std::string>();
  const Instance* group = reader_.find("azurerm_resource_group", "id", id);
  return group != nullptr && is_same(attribute_of(*group, "name"), cluster_.written["resource_group_name"])
             ? "ResourceGroup"
             : Json();
}

Json TerraformNetwork::link_to(const Setting& id) const {
  const Json word = word_for(id.value);
  return word.is_null() ? reader_.json_of(id) : word;
}

// The association of this kind that the subnet has, if the file can name what it attaches; else null.
const Instance* TerraformNetwork::nameable(std::string_view kind, const hcl::Value& subnet) const {
  const Instance* association = reader_.find(fmt::format("azurerm_subnet_{}_association", kind), "subnet_id", subnet);
  if (association == nullptr) return nullptr;
  const hcl::Value& id = association->written[fmt::format("{}_id", kind)];
  return id.is(hcl::Kind::Text) || reader_.find("azapi_resource", "id", id) != nullptr ? association : nullptr;
}

void TerraformNetwork::describe_attachments(const std::string& at, const hcl::Value& subnet) {
  for (const auto& [kind, key] :
       {std::pair{"route_table", "/routeTable"}, {"network_security_group", "/securityGroup"}}) {
    const Instance* association = nameable(kind, subnet);
    if (association == nullptr) continue;
    reader_.used.insert(association);
    draft_.set(at + key, link_to(Setting(*association)[fmt::format("{}_id", kind)]));
  }
}

void TerraformNetwork::describe_peerings() {
  const std::vector<const Instance*> all = reader_.all("azurerm_virtual_network_peering");
  for (const Instance* ours : all) {
    if (ours->is_data || !is_same(ours->written["virtual_network_name"], attribute_of(*vnet_, "name"))) continue;
    const Setting side(*ours);
    const hcl::Value& hub_id = ours->written["remote_virtual_network_id"];
    const Instance* hub = reader_.find("azurerm_virtual_network", "id", hub_id);
    const hcl::Value hub_name = hub != nullptr ? attribute_of(*hub, "name") : hcl::text(ResourceId(hub_id.text).name());
    const auto theirs = std::ranges::find_if(all, [&](const Instance* each) {
      return is_vnet(each->written["remote_virtual_network_id"]) &&
             is_same(each->written["virtual_network_name"], hub_name);
    });
    if (theirs != all.end()) reader_.used.insert(*theirs);
    reader_.trace(draft_.next_item("/network/peerings"), side);
    describe_peering(
        draft_, reader_.json_of(side["name"]),
        {{"remoteVirtualNetwork", {{"id", reader_.json_of(side["remote_virtual_network_id"])}}},
         {"allowForwardedTraffic", side["allow_forwarded_traffic"].is_absent()
                                       ? Json()
                                       : reader_.json_of(side["allow_forwarded_traffic"], hcl::Kind::Bool)},
         {"useRemoteGateways", side["use_remote_gateways"].is_absent()
                                   ? Json()
                                   : reader_.json_of(side["use_remote_gateways"], hcl::Kind::Bool)}},
        theirs != all.end());
    reader_.use(ours, {"virtual_network_name", "remote_virtual_network_id", "allow_forwarded_traffic",
                       "use_remote_gateways", "allow_virtual_network_access", "depends_on"});
  }
}

// Scalars keep their own types, and an id that the file has a word for becomes $id(WORD).
Json TerraformNetwork::entry_body(const Setting& setting) const {
  if (!setting.value.contents || setting.value.secret) {
    const Json word = word_for(setting.value);
    if (word.is_string() && !is_gap(word)) return fmt::format("$id({})", word.get<std::string>());
    return reader_.json_of(setting, setting.value.kind);
  }
  Json body = setting.value.is_sequence() ? Json::array() : Json::object();
  for (const Setting& item : setting.items()) body.push_back(entry_body(item));
  for (const auto& [key, item] : setting.value.entries()) body[key] = entry_body(setting[key]);
  return body;
}

void TerraformNetwork::describe_entry(const Instance& resource) {
  const Setting whole(resource);
  const hcl::Value& versioned = resource.written["type"];
  const auto type = core::split(versioned.text, '@');
  // Before azapi 2, a body was JSON text.
  const hcl::Value& written = resource.written["body"];
  Json body = written.is(hcl::Kind::Text) && !written.secret ? core::parse_json(written.text).value_or(Json())
              : whole["body"].is_absent()                    ? Json::object()
                                                             : entry_body(whole["body"]);
  if (!versioned.is(hcl::Kind::Text) || versioned.secret || type.size() != 2 || !body.is_object()) return;
  for (const std::string& pointer : secrets::caught_in(body)) {
    if (!is_gap(core::at(body, pointer))) core::put(body, pointer, gap(resource.place, "a secret"));
  }
  Json entry{{"name", reader_.json_of(whole["name"])}, {"type", type[0]}, {"apiVersion", type[1]}};
  if (const Json parent = link_to(whole["parent_id"]); parent != "ResourceGroup") entry["parent"] = parent;
  if (!whole["location"].is_absent() &&
      (entry.contains("parent") || !is_same(resource.written["location"], cluster_.written["location"])))
    body["location"] = reader_.json_of(whole["location"]);
  if (!whole["tags"].is_absent() && hcl::compare(resource.written["tags"], cluster_.written["tags"]) != 0)
    body["tags"] = reader_.json_of(whole["tags"]);
  if (!body.empty()) entry["body"] = body;
  reader_.trace(draft_.next_item("/resources"), whole);
  draft_.set(draft_.next_item("/resources"), entry);
  reader_.use(&resource, {"type", "parent_id", "body", "tags", "depends_on"});
}

void TerraformNetwork::describe_entries() {
  for (const Instance* resource : reader_.all("azapi_resource")) {
    if (!resource->is_data) describe_entry(*resource);
  }
  const Setting whole(cluster_);
  if (const Json zone = word_for(whole["private_dns_zone_id"].value); !zone.is_null())
    draft_.set("/network/privateDnsZone", zone);
  for (const auto& [place, id] : {std::pair{"monitoring/workspace", whole["oms_agent"]["log_analytics_workspace_id"]},
                                  {"defender/workspace", whole["microsoft_defender"]["log_analytics_workspace_id"]},
                                  {"diskEncryptionSet", whole["disk_encryption_set_id"]}}) {
    const std::string key = fmt::format("/controlPlane/aks/{}", place);
    if (const Json entry = word_for(id.value); !entry.is_null() && !draft_.at(key).is_null()) draft_.set(key, entry);
  }
  std::size_t index = 0;
  for (const char* list : {"outbound_ip_address_ids", "outbound_ip_prefix_ids"}) {
    for (const Setting& id : whole["network_profile"]["load_balancer_profile"][list].items())
      draft_.set(fmt::format("/network/outbound/addresses/{}", index++), link_to(id));
  }
}

}  // namespace azkctl::convert
