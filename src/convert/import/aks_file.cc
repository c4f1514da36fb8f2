#include "convert/import/aks_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "base/core/marks.h"
#include "base/secrets/detection.h"
#include "blueprint/guards.h"
#include "config/arm_keys.h"
#include "config/defaults.h"
#include "config/scalars.h"
#include "engine/compare.h"
#include "engine/diff.h"

namespace azkctl::convert {
namespace {

// AKS gives a Spot pool a label and a taint with this key.
constexpr std::string_view spot_priority_key = "kubernetes.azure.com/scalesetpriority";

// A gap stands for all of a mapping, so a comment keeps what is known of its keys.
void note_known_part(std::map<std::string, std::string>& notes, const config::ArmKey& key, const Json& written) {
  constexpr std::size_t longest = 100;
  const Result<Json> value = key.from_arm(written);
  if (!value || !first_gap_in(written).is_null() || core::dump(*value).size() > longest ||
      !secrets::detected_in(*value).empty())
    return;
  std::string& note = notes[key.section];
  note += fmt::format("{} {}: {}", note.empty() ? "If it is on, it has" : ",", key.key->key, core::dump(*value));
}

// Moves all that has a key from the body to below `base`, but for what a file would get anyway. `defaults` are as
// `as_written` gives them.
void describe_keys(Draft& draft, const std::string& base, Json& body, config::ArmBody kind, const Json& defaults) {
  for (const config::ArmKey& key : config::arm_keys(kind)) {
    // Such a key has one word for a whole list.
    const Json open = key.key->about.arm.words.empty() ? Json() : first_gap_in(core::at(body, key.pointer));
    if (!open.is_null()) core::put(body, key.pointer, open);
  }
  std::map<std::string, std::string> notes;
  for (const auto& [key, value] : config::settings_in(body, kind, nullptr, is_gap)) {
    const Json written = take(body, key->pointer);
    if (!key->section.empty() && is_gap(draft.at(base + key->section))) note_known_part(notes, *key, written);
    const Json& given = core::at(defaults, key->place);
    const auto is_usual = [&] {
      if (key->is_switch()) return *value == false;
      const Json usual = given.is_null() ? key->usual_in_arm() : key->to_arm(given);
      return value->empty() ||
             (!usual.is_null() && !usual.is_structured() && engine::ignoring_case(usual, key->to_arm(*value)).same);
    };
    if (is_gap(*value) || (!value->is_null() && !is_usual()))
      draft.set(base + key->place, key->is_switch() && *value == true ? Json::object() : *value);
  }
  for (const auto& [section, note] : notes) draft.comment(base + section, note + ".");
}

Json take_property(Json& body, std::string_view path) { return take(body, fmt::format("/properties/{}", path)); }

// Azure names the network plugin in two fields: the plugin and its mode.
void describe_plugin(Draft& draft, Json& body) {
  const Json mode = take_property(body, "networkProfile/networkPluginMode");
  constexpr auto pointer = "/properties/networkProfile/networkPlugin";
  if (!core::equals_ignoring_case(core::text_at(body, pointer), "azure")) return;
  take(body, pointer);
  if (mode.is_null() || is_gap(mode)) draft.set("/network/plugin", mode.is_null() ? Json("Azure") : mode);
}

// Azure has each range twice: alone, and in a list with the one for IPv6. Returns those for IPv6, by their keys.
Json take_range_lists(Json& body) {
  Json ipv6 = Json::object();
  for (const std::string key : {"podCidr", "serviceCidr"}) {
    const std::string pointer = "/properties/networkProfile/" + key;
    Json ranges = take(body, pointer + "s");
    if (is_gap(ranges)) ranges = Json::array({ranges, ranges});
    if (!ranges.is_array()) continue;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (is_gap(ranges[i]) ? i > 0 && !ipv6.contains(key) : core::text_at(ranges[i], "").contains(':')) {
        ipv6[key] = ranges[i];
      } else if (core::at(body, pointer).is_null()) {
        core::put(body, pointer, ranges[i]);
      }
    }
  }
  return ipv6;
}

// Where Azure has more ways to say something than our keys have.
void bring_into_one_form(Json& body) {
  if (const Json ips = take_property(body, "networkProfile/natGatewayProfile/managedOutboundIPProfile/count");
      !ips.is_null())
    core::put(body, "/properties/networkProfile/loadBalancerProfile/managedOutboundIPs/count", ips);
  if (core::lower(core::text_at(body, "/properties/networkProfile/networkDataplane")) == "cilium" &&
      core::lower(core::text_at(body, "/properties/networkProfile/networkPolicy")) == "cilium")
    take_property(body, "networkProfile/networkPolicy");
  for (std::size_t i = 0; i < core::list_at(body, blueprint::ranges_pointer).size(); ++i) {
    const std::string pointer = fmt::format("{}/{}", blueprint::ranges_pointer, i);
    if (core::parse_ipv4(core::text_at(body, pointer))) core::put(body, pointer, core::text_at(body, pointer) + "/32");
  }
}

void describe_cluster_keys(Draft& draft, Json& body, config::Cluster named) {
  describe_plugin(draft, body);
  const Json ipv6 = take_range_lists(body);
  bring_into_one_form(body);
  if (core::lower(core::text_at(body, "/properties/networkProfile/networkPlugin")) == "none")
    named.network.plugin = config::Plugin::None;
  if (const auto services = core::parse_cidr(core::text_at(body, "/properties/networkProfile/serviceCidr")))
    named.network.service_cidr = *services;
  Json defaults = config::as_written(config::sent_defaults(named));
  core::erase(defaults, "/network/plugin");
  // A default that follows from a gap is not known either.
  if (is_gap(core::at(body, "/properties/networkProfile/serviceCidr"))) core::erase(defaults, "/network/dnsServiceIP");
  if (is_gap(core::at(body, "/properties/networkProfile/networkPlugin")) || is_gap(draft.at("/network/plugin")))
    core::erase(defaults, "/network");
  describe_keys(draft, "", body, config::ArmBody::Cluster, defaults);
  for (const auto& [key, range] : ipv6.items()) {
    if (draft.at("/network/dualStack").is_object()) draft.set("/network/dualStack/" + key, range);
  }
  if (draft.at("/controlPlane/aks/vnetIntegration").is_object())
    describe_subnet(draft, "/controlPlane/aks/vnetIntegration/subnet", body,
                    "/properties/apiServerAccessProfile/subnetId");
  // Azure takes one of the two, and our file always has a prefix.
  if (!core::at(body, "/properties/fqdnSubdomain").is_null()) core::put(body, "/properties/dnsPrefix", nullptr);
}

// What AKS made by itself, and what belongs to a feature that is off.
void forget_automatic(Json& body) {
  if (core::lower(core::text_at(body, "/identity/type")) == "systemassigned") take(body, "/identity");
  const std::string kubelet =
      core::lower(core::text_at(body, "/properties/identityProfile/kubeletidentity/resourceId"));
  if (kubelet.empty() ||
      kubelet.contains(core::lower(fmt::format("/{}/", core::text_at(body, "/properties/nodeResourceGroup")))))
    take(body, "/properties/identityProfile");
  if (core::at(body, "/properties/windowsProfile/adminUsername") == "azureuser")
    take(body, "/properties/windowsProfile/adminUsername");
  std::vector<std::string> features;
  for (const auto& addon : core::at(body, "/properties/addonProfiles").items())
    features.push_back(core::child_pointer("/properties/addonProfiles", addon.key()));
  for (const std::string& feature : features) {
    if (core::at(body, feature + "/enabled").is_null()) take(body, feature);
  }
}

Json without_keys_from(Json map, std::string_view start) {
  if (map.is_object())
    std::erase_if(map.get_ref<Json::object_t&>(),
                  [&](const auto& entry) { return core::lower(entry.first).starts_with(start); });
  return map;
}

// What AKS puts on a pool by itself, and the tags that every pool gets from the file.
void forget_inherited(Json& pool, const Json& cluster_tags) {
  Json taints = take_property(pool, "nodeTaints");
  if (taints.is_array())
    std::erase_if(taints.get_ref<Json::array_t&>(), [](const Json& each) {
      return each == Json("") || core::text_at(each, "").starts_with(spot_priority_key);
    });
  Json tags = without_keys_from(take_property(pool, "tags"), marks::tag_prefix);
  for (const auto& tag : cluster_tags.items()) {
    if (tags.is_object() && tags.value(tag.key(), Json()) == tag.value()) tags.erase(tag.key());
  }
  const Json labels = without_keys_from(take_property(pool, "nodeLabels"), spot_priority_key);
  for (const auto& [key, value] :
       {std::pair<const char*, Json>{"nodeTaints", taints}, {"tags", tags}, {"nodeLabels", labels}}) {
    if (!value.empty()) pool["properties"][key] = value;
  }
}

Json pool_defaults(const Draft& draft, const std::string& base, const Json& pool) {
  config::Cluster cluster;
  cluster.network.plugin = config::parse_choice<config::Plugin>(core::text_at(draft.at("/network/plugin"), ""))
                               .value_or(config::plugin(cluster));
  config::NodePool known;
  if (!draft.at(base + "/podSubnet").is_null()) known.pod_subnet = "";
  if (!core::at(pool, "/properties/scaleSetPriority").is_null()) known.spot.emplace();
  if (!core::at(pool, "/properties/upgradeSettings/maxUnavailable").is_null()) known.max_unavailable.emplace();
  Json defaults = config::as_written(config::sent_defaults(cluster, known));
  if (is_gap(draft.at("/network/plugin")) || is_gap(draft.at(base + "/podSubnet"))) defaults.erase("maxPods");
  if (is_gap(core::at(pool, "/properties/scaleSetPriority"))) defaults.erase("maxSurge");
  defaults["mode"] = base.ends_with("/0") ? "System" : "User";
  defaults["kubernetesVersion"] = draft.at("/kubernetesVersion");
  if (core::flag_at(pool, "/properties/enableAutoScaling")) defaults["count"] = core::at(pool, "/properties/minCount");
  return defaults;
}

}  // namespace

void describe_cluster(Draft& draft, Json body, const Place& place, Imported& into) {
  const Json name = take(body, "/name");
  const Json group = take(body, "/resourceGroup");
  Json location = take(body, "/location");
  if (const Result<std::string> region = config::parse_region(core::text_at(location, ""))) location = *region;
  draft.set_name(name);
  draft.set("/location", location);
  if (is_gap(name) || !engine::ignoring_case(name, group).same) draft.set("/resourceGroup", group);
  if (const Json tags = without_keys_from(take(body, "/tags"), marks::tag_prefix); !tags.empty())
    draft.set("/tags", tags);
  const bool has_managed_identity = body.contains("identity");
  forget_automatic(body);
  describe_spoke(draft, body);
  describe_cluster_keys(draft, body,
                        {.name = core::text_at(name, ""),
                         .location = core::text_at(location, ""),
                         .resource_group = core::text_at(group, "")});
  describe_features(draft, body);
  const Json user = take_property(body, "linuxProfile/adminUsername");
  if (!user.is_null() && (draft.at("/ssh/publicKeyFile").is_null() || user != config::ssh_user({})))
    draft.set("/ssh/user", user);
  for (const std::string& pointer : secrets::detected_in(body)) {
    if (is_gap(core::at(body, pointer)) || core::parse_integer(pointer.substr(pointer.rfind('/') + 1))) continue;
    take(body, pointer);
    into.drop(place, fmt::format("{} is left out: it is a secret", engine::dotted(pointer)));
  }
  describe_identities(draft, body);
  // On an existing subnet with kubenet, azkctl would otherwise make an identity of its own.
  const Json& plugin = draft.at("/network/plugin");
  if ((plugin == "Kubenet" || is_gap(plugin)) && draft.at("/network/vnet/existing") == true && has_managed_identity &&
      !body.contains("identity"))
    body["identity"] = {{"type", "SystemAssigned"}};
  if (core::at(body, "/identity").is_null()) body.erase("identity");
  if (!body.empty()) draft.set("/controlPlane/aks/arm", body);
}

void describe_pool(Draft& draft, Json body, const Json& subnet) {
  const std::string base = draft.next_item("/nodePools");
  draft.set(base + "/name", take(body, "/name"));
  describe_subnet(draft, base + "/podSubnet", body, "/properties/podSubnetID");
  take_property(body, "vnetSubnetID");
  if (!subnet.is_null() && !engine::ignoring_case(subnet, draft.at("/network/subnets/0/name")).same)
    draft.set(base + "/subnet", subnet);
  forget_inherited(body, draft.at("/tags"));
  if (core::flag_at(body, "/properties/enableAutoScaling")) {
    Json& properties = body["properties"];
    properties.emplace("minCount", 0);
    properties.emplace("maxCount", Json(properties["minCount"]));
  }
  describe_keys(draft, base, body, config::ArmBody::Pool, pool_defaults(draft, base, body));
  if (!body.empty()) draft.set(base + "/arm", body);
}

void describe_role(Draft& draft, bool is_kubelet, const Json& role, const Json& scope, bool is_on_subnet) {
  if (is_on_subnet && !is_kubelet && role == "Network Contributor") return;
  if (!is_kubelet && role == "Managed Identity Operator" && scope == draft.at("/identity/kubelet")) return;
  if (is_kubelet && role == "AcrPull" && config::parse_id_of(core::text_at(scope, ""), types::registry)) {
    draft.set(draft.next_item("/registries"), scope);
    return;
  }
  draft.set(draft.next_item("/roleAssignments"),
            {{"identity", is_kubelet ? "Kubelet" : "Cluster"}, {"role", role}, {"scope", scope}});
}

}  // namespace azkctl::convert
