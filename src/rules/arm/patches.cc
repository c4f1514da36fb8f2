// Rules for the settings that only an `arm:` patch can reach. What has a key too is checked as that key.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "rules/review.h"

namespace azkctl::rules {
namespace {

// The `properties` of one patch. Keys are dotted, as in a diagnostic's path.
class Patch {
 public:
  Patch(const core::Document& body, std::string path) : body_(*body), path_(std::move(path)) {}

  std::string path(std::string_view key) const { return fmt::format("{}.properties.{}", path_, key); }

  const Json& at(std::string_view key) const { return core::at(body_, pointer_of(key)); }
  bool has(std::string_view key) const { return !at(key).is_null(); }
  bool removes(std::string_view key) const { return body_.contains(Json::json_pointer(pointer_of(key))) && !has(key); }
  // The key, or the one around it, that is set to null. Empty if none is.
  std::string removal_of(std::string key) const {
    while (!key.empty() && !removes(key)) key.resize(key.contains('.') ? key.rfind('.') : 0);
    return key;
  }
  std::string word(std::string_view key) const { return core::lower(core::text_at(at(key), "")); }

 private:
  static std::string pointer_of(std::string_view key) {
    std::string pointer = fmt::format("/properties/{}", key);
    std::ranges::replace(pointer, '.', '/');
    return pointer;
  }

  const Json& body_;
  std::string path_;
};

void refuse_setting(Review& review, const Patch& patch, std::string_view key, std::string_view why, Remedy first = {}) {
  review.add("arm-conflict", patch.path(key), fmt::format("{} {}", key, why),
             {std::move(first), drop(patch.path(key))});
}

// Such as nodePublicIPPrefixID. Other ids name no resource: a tenant's or a client's is a GUID, and a key's is a URL.
bool names_a_resource(const std::string& key) {
  const std::string name = core::lower(key);
  return std::ranges::any_of(
      config::words("resourceid", "subnetid", "setid", "groupid", "prefixid", "vaultid", "gatewayid", "registryid"),
      [&](std::string_view ending) { return name.ends_with(ending); });
}

void check_ids(Review& review, const Json& value, const std::string& path) {
  for (const auto& [key, inner] : value.items()) {
    if (!value.is_object() || key.size() > config::longest_value || key == "tags" || key == "nodeLabels") continue;
    const std::string place = config::key_path(path, key);
    if (inner.is_object()) check_ids(review, inner, place);
    const std::string text = core::lower(core::text_at(inner, ""));
    const bool is_id = text.starts_with("/subscriptions/") || text.starts_with("$id(") || text.contains("${");
    if (inner.is_string() && names_a_resource(key) && !is_id && review.is_sound(place)) {
      review.add("arm-body", place, fmt::format("{} must be a resource's id", core::printable(key)),
                 {advise("write /subscriptions/GUID/resourceGroups/..., or $id(NAME) for an entry of resources"),
                  drop(place)});
    }
  }
}

// To Azure's types, an add-on may have any name.
void check_addon_names(Review& review, const Patch& patch) {
  static const std::vector<std::string> known{"aciConnectorLinux",
                                              "ACCSGXDevicePlugin",
                                              "azureKeyvaultSecretsProvider",
                                              "azurepolicy",
                                              "gitops",
                                              "httpApplicationRouting",
                                              "ingressApplicationGateway",
                                              "kubeDashboard",
                                              "omsagent",
                                              "openServiceMesh"};
  for (const auto& addon : patch.at("addonProfiles").items()) {
    const std::optional<std::string> meant =
        review.context.guesses_left-- > 0 ? core::nearest(addon.key(), known) : std::nullopt;
    if (meant && !core::equals_ignoring_case(*meant, addon.key()))
      review.add("arm-body", patch.path("addonProfiles." + addon.key()),
                 fmt::format("AKS has no add-on '{}'", core::printable(addon.key())), {advise("write " + *meant)});
  }
}

void check_pool_patch(Review& review, const Machines& pool, const Patch& patch) {
  const auto refuse = [&](std::string_view key, std::string_view why) { refuse_setting(review, patch, key, why); };
  if (patch.has("proximityPlacementGroupID") && pool.zones.size() > 1) {
    refuse("proximityPlacementGroupID", "keeps a pool in one zone, and this pool has several zones");
  }
  if (patch.word("scaleDownMode") == "deallocate" && pool.os_disk.type == config::DiskType::Ephemeral) {
    refuse("scaleDownMode", "cannot deallocate a VM with an ephemeral OS disk");
  }
  if (pool.pool->autoscale || !review.is_sound(pool.at("autoscale")) || !review.is_sound(pool.at("arm"))) return;
  if (patch.at("enableAutoScaling") == true) {
    if (!patch.has("minCount") || !patch.has("maxCount"))
      refuse_setting(review, patch, "enableAutoScaling", "needs minCount and maxCount", advise("write both"));
    return;
  }
  for (const char* key : {"minCount", "maxCount"}) {
    if (patch.has(key))
      refuse_setting(review, patch, key, "needs enableAutoScaling", advise("turn on enableAutoScaling"));
  }
}

// Azure does not say what becomes of a guard that a request leaves out.
void check_guards(Review& review, const Patch& patch) {
  for (const auto& [key, lifted] :
       {std::pair{"apiServerAccessProfile.authorizedIPRanges", "[]"}, {"disableLocalAccounts", "false"}}) {
    if (const std::string removed = patch.removal_of(key); !removed.empty() && review.is_sound(patch.path(removed))) {
      review.add("arm-conflict", patch.path(removed),
                 fmt::format("with null, it is unclear whether Azure keeps {}", key),
                 {drop(patch.path(removed)), use(patch.path(key), lifted, "which turns this protection off")});
    }
  }
}

void check_cluster_patch(Review& review, const Patch& patch) {
  constexpr std::string_view zone_key = "apiServerAccessProfile.privateDNSZone";
  constexpr std::string_view password_key = "windowsProfile.adminPassword";
  const auto refuse = [&](std::string_view key, std::string_view why) { refuse_setting(review, patch, key, why); };
  if (patch.has(password_key) && patch.word(password_key).size() < 14)
    refuse(password_key, "needs at least 14 characters");
  constexpr std::string_view idle_key = "networkProfile.loadBalancerProfile.idleTimeoutInMinutes";
  if (const std::int64_t minutes = core::integer_at(patch.at(idle_key), "");
      minutes > 100 && review.is_sound(patch.path(idle_key)))
    review.add("arm-bounds", patch.path(idle_key), fmt::format("{} must be 4 to 100, not {}", idle_key, minutes),
               {use(patch.path(idle_key), 100)});
  if (patch.at("disableLocalAccounts") == true && !review.cluster.control_plane.aks.entra &&
      review.is_sound("spec.controlPlane.aks.entra"))
    refuse("disableLocalAccounts", "needs entra, or nobody could get into the cluster");
  if (patch.at("oidcIssuerProfile.enabled") == false && review.cluster.workload_identities)
    refuse("oidcIssuerProfile.enabled", "cannot be false with workloadIdentities");
  if (patch.at("agentPoolProfiles").is_array())
    refuse("agentPoolProfiles", "cannot be replaced; a pool has its own arm");
  check_guards(review, patch);
  check_addon_names(review, patch);

  const std::string zone = patch.word(zone_key);
  const std::string& region = review.cluster.location;
  if (zone == "none" && patch.at("apiServerAccessProfile.enablePrivateClusterPublicFQDN") == false) {
    refuse(zone_key, "can be none only with the public FQDN");
  } else if (zone.starts_with('/') && !zone.ends_with(fmt::format("privatelink.{}.azmk8s.io", region)) &&
             !zone.ends_with(fmt::format("private.{}.azmk8s.io", region)) && zone.ends_with(".io")) {
    refuse(zone_key, fmt::format("must be named [NAME.]privatelink.{}.azmk8s.io", region));
  }
}

// A VM's body has these at its top, and a scale set's within its model.
void check_bootstrap(Review& review, const Machines& machines) {
  constexpr auto bootstrap_fields = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"osProfile.customData", "installs Kubernetes"},
       {"osProfile.computerName", "names the node"},
       {"osProfile.computerNamePrefix", "names the nodes"},
       {"osProfile.allowExtensionOperations", "allows the scripts that join a machine to the cluster"},
       {"osProfile.linuxConfiguration.provisionVMAgent", "allows the scripts that join a machine to the cluster"},
       {"extensionProfile.extensions", "joins new machines"}});
  const Patch patch(machines.arm, machines.at("arm"));
  for (const std::string_view model : {"", "virtualMachineProfile."}) {
    for (const auto& [below, job] : bootstrap_fields) {
      const std::string whole = fmt::format("{}{}", model, below);
      const std::string key = patch.has(whole) && patch.at(whole) != true ? whole : patch.removal_of(whole);
      if (key.empty() || !review.is_sound(patch.path(key))) continue;
      review.add("arm-bootstrap", patch.path(key), fmt::format("azkctl needs its own {}, which {}", below, job),
                 {drop(patch.path(key))}, "an image of your own can add more files and programs");
    }
  }
}

}  // namespace

void check_patches(Review& review) {
  if (!review.on_aks) {
    for (const Machines& each : review.machines | std::views::filter(&Machines::is_node)) check_bootstrap(review, each);
    return;
  }
  if (const core::Document& body = review.cluster.control_plane.aks.arm; !body->is_null()) {
    const std::string path(config::cluster_patch_path);
    check_ids(review, *body, path);
    check_cluster_patch(review, Patch(body, path));
  }
  for (const Machines& pool : review.machines) {
    if (pool.arm->is_null()) continue;
    const Patch patch(pool.arm, pool.at("arm"));
    check_ids(review, *pool.arm, pool.at("arm"));
    check_pool_patch(review, pool, patch);
  }
}

}  // namespace azkctl::rules
