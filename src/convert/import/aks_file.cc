#include "convert/import/aks_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "config/defaults.h"
#include "config/scalars.h"
#include "engine/diff.h"

namespace azkctl::convert {
namespace {

constexpr std::string_view azures_own = "kubernetes.azure.com/";

// Moves settings from a body to below a key of the draft.
struct Mover {
  Draft& draft;
  Json& body;
  std::string base;

  Json take_property(std::string_view path) const { return take(body, fmt::format("/properties/{}", path)); }

  void set(std::string_view key, const Json& value, const Json& usual = {}) const {
    const bool is_usual = value.is_string()
                              ? core::equals_ignoring_case(value.get<std::string>(), core::text_at(usual, ""))
                              : value == usual;
    if (!value.empty() && !is_usual) draft.set(fmt::format("{}/{}", base, key), value);
  }

  void move(std::string_view path, std::string_view key, const Json& usual = {}) const {
    set(key, take_property(path), usual);
  }
};

// In our spelling if it is one of these words, whatever its case and dashes.
Json respelled(const Json& value, std::span<const std::string_view> words) {
  std::string bare = core::text_at(value, "");
  std::erase(bare, '-');
  const auto found =
      std::ranges::find_if(words, [&](std::string_view word) { return core::equals_ignoring_case(word, bare); });
  return found != words.end() ? Json(*found) : value;
}

void describe_addresses(const Mover& network) {
  for (const auto& [key, usual] :
       {std::pair<std::string, std::string>{"podCidr", "10.244.0.0/16"}, {"serviceCidr", "10.0.0.0/16"}}) {
    const std::string several = fmt::format("/properties/networkProfile/{}s", key);
    const Json only = core::list_at(network.body, several).size() == 1 ? take(network.body, several)[0] : Json();
    const Json one = network.take_property("networkProfile/" + key);
    const bool is_optional = key == "podCidr" && network.draft.at("/network/plugin") == "None";
    network.set(key, one.is_null() ? only : one, is_optional ? "" : usual);
  }
  const Result<core::Cidr> services = core::parse_cidr(core::text_at(network.draft.at("/network/serviceCidr"), ""));
  network.move("networkProfile/dnsServiceIP", "dnsServiceIP",
               services ? fmt::to_string(services->at(10)) : "10.0.0.10");
}

void describe_network(const Mover& network) {
  const Json plugin = respelled(network.take_property("networkProfile/networkPlugin"), spellings(config::Plugin()));
  const Json mode = network.take_property("networkProfile/networkPluginMode");
  network.set("plugin", plugin != "Azure" || mode.is_null() ? plugin : is_gap(mode) ? mode : Json());
  const Json dataplane =
      respelled(network.take_property("networkProfile/networkDataplane"), spellings(config::Dataplane()));
  network.set("dataplane", dataplane);
  network.set("policy", respelled(network.take_property("networkProfile/networkPolicy"), spellings(config::Policy())),
              dataplane);
  describe_addresses(network);

  constexpr std::string_view outbound = "/properties/networkProfile/outboundType";
  const std::string type = core::lower(core::text_at(network.body, outbound));
  if (type != "none") {
    const Json written = respelled(take(network.body, outbound), spellings(config::OutboundType()));
    network.set("outbound/type", type.ends_with("natgateway") ? Json("NatGateway") : written);
  }
  network.move("networkProfile/loadBalancerProfile/managedOutboundIPs/count", "outbound/ips");
  network.move("networkProfile/natGatewayProfile/managedOutboundIPProfile/count", "outbound/ips");
  network.move("networkProfile/loadBalancerProfile/allocatedOutboundPorts", "outbound/portsPerNode");
}

void describe_control_plane(const Mover& plane, const config::Cluster& named) {
  const Json tier = respelled(take(plane.body, "/sku/tier"), spellings(config::Tier()));
  plane.set("aks/tier", tier == "Paid" ? Json("Standard") : tier);
  plane.move("dnsPrefix", "aks/dnsPrefix", config::dns_prefix(named));
  plane.move("nodeResourceGroup", "aks/nodeResourceGroup", config::node_resource_group(named));
  plane.set("aks/upgradeChannel",
            respelled(plane.take_property("autoUpgradeProfile/upgradeChannel"), spellings(config::UpgradeChannel())));
  plane.move("apiServerAccessProfile/enablePrivateCluster", "private");
  Json ranges = plane.take_property("apiServerAccessProfile/authorizedIPRanges");
  for (Json& range : ranges) {
    if (core::parse_ipv4(core::text_at(range, ""))) range = range.get<std::string>() + "/32";
  }
  plane.set("authorizedRanges", ranges);
  // Azure takes one of the two, and our file always has a prefix.
  if (!core::at(plane.body, "/properties/fqdnSubdomain").is_null())
    core::put(plane.body, "/properties/dnsPrefix", nullptr);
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
  std::vector<std::string> features{"/properties/securityProfile/imageCleaner"};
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

void describe_size(const Mover& pool) {
  const Json scales = pool.take_property("enableAutoScaling");
  const Json least = pool.take_property("minCount");
  const Json most = pool.take_property("maxCount");
  const Json floor = least.is_null() ? Json(0) : least;
  pool.move("count", "count", scales == true ? floor : Json());
  if (!scales.is_null())
    pool.set("autoscale", is_gap(scales) ? scales : Json{{"min", floor}, {"max", most.is_null() ? floor : most}});
}

void describe_scheduling(const Mover& pool) {
  pool.set("labels", without_keys_from(pool.take_property("nodeLabels"), azures_own));
  Json taints = pool.take_property("nodeTaints");
  if (taints.is_array())
    std::erase_if(taints.get_ref<Json::array_t&>(),
                  [](const Json& each) { return each == Json("") || core::text_at(each, "").starts_with(azures_own); });
  pool.set("taints", taints);
  Json zones = pool.take_property("availabilityZones");
  for (Json& zone : zones) {
    if (const auto number = core::parse_integer(core::text_at(zone, ""))) zone = *number;
  }
  pool.set("zones", zones);
}

}  // namespace

void describe_cluster(Draft& draft, Json body, const Place& place, Imported& into) {
  const Mover spec{draft, body, ""};
  const Json name = take(body, "/name");
  const Json group = take(body, "/resourceGroup");
  Json location = take(body, "/location");
  if (const Result<std::string> region = config::parse_region(core::text_at(location, ""))) location = *region;
  draft.set_name(name);
  draft.set("/location", location);
  spec.set("resourceGroup", group, is_gap(name) ? Json() : name);
  spec.set("tags", without_keys_from(take(body, "/tags"), "azkctl-"));
  spec.move("kubernetesVersion", "kubernetesVersion");
  const bool has_managed_identity = body.contains("identity");
  forget_automatic(body);
  describe_control_plane({draft, body, "/controlPlane"}, {.name = core::text_at(name, ""),
                                                          .location = core::text_at(location, ""),
                                                          .resource_group = core::text_at(group, "")});
  describe_features(draft, body);
  describe_network({draft, body, "/network"});
  describe_spoke(draft, body);
  spec.move("linuxProfile/adminUsername", "ssh/user", draft.at("/ssh/publicKeyFile").is_null() ? "" : "azureuser");
  for (const std::string& pointer : secrets::caught_in(body)) {
    if (is_gap(core::at(body, pointer)) || core::parse_integer(pointer.substr(pointer.rfind('/') + 1))) continue;
    take(body, pointer);
    into.drop(place, fmt::format("{} is left out: it is a secret", engine::dotted(pointer)));
  }
  describe_identities(draft, body);
  // On an existing subnet with kubenet, azkctl would otherwise make an identity of its own.
  if (draft.at("/network/plugin") == "Kubenet" && draft.at("/network/vnet/existing") == true && has_managed_identity &&
      !body.contains("identity"))
    body["identity"] = {{"type", "SystemAssigned"}};
  if (core::at(body, "/identity").is_null()) body.erase("identity");
  spec.set("controlPlane/aks/arm", body);
}

void describe_pool(Draft& draft, Json body, const Json& subnet) {
  const bool is_first = draft.at("/nodePools").empty();
  const Mover pool{draft, body, draft.next_item("/nodePools")};
  const Json plugin = draft.at("/network/plugin");
  draft.set(pool.base + "/name", take(body, "/name"));
  pool.move("vmSize", "vmSize");
  pool.move("mode", "mode", is_first ? "System" : "User");
  pool.move("osType", "os");
  pool.move("osSKU", "osSku");
  pool.move("osDiskType", "osDisk/type");
  pool.move("osDiskSizeGB", "osDisk/sizeGiB");
  describe_pod_subnet(draft, pool.base, body);
  pool.move("maxPods", "maxPods",
            plugin == "Kubenet" || !draft.at(pool.base + "/podSubnet").is_null() ? 110
            : plugin == "Azure"                                                  ? 30
                                                                                 : 250);
  const Json priority = pool.take_property("scaleSetPriority");
  if (!priority.is_null()) draft.set(pool.base + "/spot", is_gap(priority) ? priority : Json::object());
  for (const auto& [path, key] :
       {std::pair{"spotMaxPrice", "spot/maxPrice"}, {"scaleSetEvictionPolicy", "spot/evictionPolicy"}}) {
    if (const Json value = pool.take_property(path); draft.at(pool.base + "/spot").is_object())
      pool.set(key, value, "Delete");
  }
  pool.move("upgradeSettings/maxSurge", "maxSurge", priority.is_null() ? "10%" : "");
  pool.move("orchestratorVersion", "kubernetesVersion", draft.at("/kubernetesVersion"));
  pool.take_property("vnetSubnetID");
  pool.set("subnet", subnet, draft.at("/network/subnets/0/name"));
  describe_size(pool);
  describe_scheduling(pool);
  // Every pool gets the file's tags.
  Json tags = without_keys_from(pool.take_property("tags"), "azkctl-");
  for (const auto& tag : draft.at("/tags").items()) {
    if (tags.is_object() && tags.value(tag.key(), Json()) == tag.value()) tags.erase(tag.key());
  }
  if (!tags.empty()) core::put(body, "/properties/tags", tags);
  pool.set("arm", body);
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
