// From Terraform: peerings, and azapi's resources as entries of `resources`.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "base/secrets/detection.h"
#include "convert/import/aks_file.h"
#include "convert/terraform/azapi.h"
#include "convert/terraform/cluster.h"

namespace azkctl::convert {

// With several clusters no resource becomes an entry, because its cluster is not known.
bool TerraformNetwork::is_entry(const Instance* instance) const {
  constexpr std::array never{types::managed_cluster, types::agent_pool, types::role_assignment, types::group,
                             std::string_view("Microsoft.KeyVault/vaults/secrets")};
  return instance != nullptr && cluster_.is_alone && instance->type == "azapi_resource" && !instance->is_data &&
         (entries_.contains(instance) || !reader_.used.contains(instance)) &&
         std::ranges::none_of(never, [&](std::string_view type) { return is_of_type(*instance, type); });
}

Json TerraformNetwork::word_for(const hcl::Value& id) const {
  const ResourceId path = reader_.index.id_in(id);
  if (path.empty()) return nullptr;
  if (is_same(path, cluster_.id)) return "Cluster";
  if (is_same(id, attribute_of(cluster_.instance, "node_resource_group_id"))) return "NodeResourceGroup";
  if (is_same(path, cluster_.group())) return "ResourceGroup";
  if (is_vnet(id)) return "VNet";
  if (const auto subnet = positions_.find(key_of(hcl::text(path.text()))); subnet != positions_.end()) {
    const Json& name = draft_.at(fmt::format("/network/subnets/{}/name", subnet->second));
    return name.is_string() && !is_gap(name) ? Json("VNet/" + name.get<std::string>()) : Json();
  }
  const Instance* entry = reader_.index.named_by(path);
  return is_entry(entry) ? reader_.json_of(Setting(*entry)["name"]) : Json();
}

Json TerraformNetwork::link_to(const Setting& id) const {
  const Json word = word_for(id.value);
  return word.is_null() ? reader_.json_of(id) : word;
}

void TerraformNetwork::describe_peerings() {
  constexpr std::string_view type = "azurerm_virtual_network_peering";
  const auto lies_in = [](const Instance* peering, const ResourceId& vnet) {
    const std::string group = hcl::outline_of(peering->written["resource_group_name"]);
    return core::equals_ignoring_case(hcl::outline_of(attribute_of(*peering, "virtual_network_name")), vnet.name()) &&
           (group.empty() || hcl::has_blank(group) ||
            core::equals_ignoring_case(group, name_within(vnet, types::group)));
  };
  const std::vector<const Instance*> incoming =
      reader_.index.with(type, "remote_virtual_network_id", attribute_of(*vnet_, "id"));
  for (const Instance* ours : reader_.index.with(type, "virtual_network_name", attribute_of(*vnet_, "name"))) {
    if (ours->is_data || !lies_in(ours, reader_.index.id_of(*vnet_))) continue;
    const Setting side(*ours);
    const ResourceId hub = reader_.index.id_in(ours->written["remote_virtual_network_id"]);
    // Where the hub's id is all unknown, any peering to our VNet is taken for the hub's side.
    const auto theirs = std::ranges::find_if(
        incoming, [&](const Instance* each) { return !hub.is_a(types::vnet) || lies_in(each, hub); });
    if (theirs != incoming.end()) reader_.used.insert(*theirs);
    reader_.trace(draft_.next_item("/network/peerings"), side);
    describe_peering(draft_, reader_.json_of(side["name"]),
                     {{"remoteVirtualNetwork", {{"id", reader_.json_of(side["remote_virtual_network_id"])}}},
                      {"allowForwardedTraffic", reader_.json_or_null(side["allow_forwarded_traffic"], hcl::Kind::Bool)},
                      {"useRemoteGateways", reader_.json_or_null(side["use_remote_gateways"], hcl::Kind::Bool)}},
                     theirs != incoming.end());
    reader_.use(ours, {"virtual_network_name", "remote_virtual_network_id", "allow_forwarded_traffic",
                       "use_remote_gateways", "allow_virtual_network_access", "depends_on"});
  }
}

// Scalars keep their own types, and an id that the file has a word for becomes $id(WORD).
Json TerraformNetwork::entry_body(const Setting& setting) const {
  if (!setting.value.contents || setting.value.secret) {
    const Json word = word_for(setting.value);
    if (word.is_string() && !is_gap(word)) return fmt::format("$id({})", word.get<std::string>());
    return reader_.json_of(setting, hcl::Kind::Null);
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
  const Setting written = azapi_body(resource);
  Json body = written.is_absent() ? Json::object() : entry_body(written);
  if (!versioned.is(hcl::Kind::Text) || versioned.secret || type.size() != 2) return;
  if (!body.is_object()) {
    reader_.report_unknown(written);
    body = Json::object();
  }
  for (const std::string& pointer : secrets::detected_in(body)) {
    if (!is_gap(core::at(body, pointer))) core::put(body, pointer, gap(resource.place, "a secret"));
  }
  Json entry{{"name", reader_.json_of(whole["name"])}, {"type", type[0]}, {"apiVersion", type[1]}};
  if (const Json parent = link_to(whole["parent_id"]); parent != "ResourceGroup") entry["parent"] = parent;
  if (!whole["location"].is_absent() &&
      (entry.contains("parent") || !is_same(resource.written["location"], cluster_.instance.written["location"])))
    body["location"] = reader_.json_of(whole["location"]);
  if (!whole["tags"].is_absent() && hcl::compare(resource.written["tags"], cluster_.instance.written["tags"]) != 0)
    body["tags"] = reader_.json_of(whole["tags"]);
  if (const Setting identity = whole["identity"]; !identity.is_absent()) {
    body["identity"]["type"] = reader_.json_of(identity["type"]);
    for (const Setting& id : identity["identity_ids"].items()) {
      const Json key = entry_body(id);
      if (is_gap(key)) reader_.report_unknown(id);
      if (key.is_string() && !is_gap(key))
        body["identity"]["userAssignedIdentities"][key.get<std::string>()] = Json::object();
    }
  }
  if (!body.empty()) entry["body"] = body;
  reader_.trace(draft_.next_item("/resources"), whole);
  draft_.set(draft_.next_item("/resources"), entry);
  entries_.insert(&resource);
  reader_.use(&resource, {"tags", "identity"});
}

void TerraformNetwork::describe_entries() {
  if (!cluster_.is_alone) return;
  for (const Instance* resource : reader_.all("azapi_resource")) {
    if (is_entry(resource)) describe_entry(*resource);
  }
  const auto name_entry = [&](const std::string& key, const Setting& id) {
    if (is_entry(reader_.index.named_by(id.value)) && !draft_.at(key).is_null()) draft_.set(key, link_to(id));
  };
  const Written& cluster = cluster_.written;
  name_entry("/network/privateDnsZone", cluster.at("private_dns_zone_id", "apiServerAccessProfile.privateDNSZone"));
  name_entry("/controlPlane/aks/diskEncryptionSet", cluster.at("disk_encryption_set_id", "diskEncryptionSetID"));
  name_entry("/controlPlane/aks/monitoring/workspace",
             cluster.at("oms_agent.log_analytics_workspace_id",
                        "addonProfiles.omsagent.config.logAnalyticsWorkspaceResourceID"));
  name_entry("/controlPlane/aks/defender/workspace",
             cluster.at("microsoft_defender.log_analytics_workspace_id",
                        "securityProfile.defender.logAnalyticsWorkspaceResourceId"));
  if (const auto metrics = reader_.origins.find("/controlPlane/aks/prometheus/workspace");
      metrics != reader_.origins.end())
    name_entry(metrics->first, metrics->second.setting);
  const Origin balancer{cluster.at("network_profile.load_balancer_profile", "networkProfile.loadBalancerProfile"),
                        cluster.origin.is_arm};
  std::vector<Setting> addresses = balancer.at("outbound_ip_address_ids", "outboundIPs.publicIPs").items();
  addresses.append_range(balancer.at("outbound_ip_prefix_ids", "outboundIPPrefixes.publicIPPrefixes").items());
  for (std::size_t i = 0; i < addresses.size(); ++i)
    name_entry(fmt::format("/network/outbound/addresses/{}", i), balancer.is_arm ? addresses[i]["id"] : addresses[i]);
}

}  // namespace azkctl::convert
