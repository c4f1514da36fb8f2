#include "blueprint/aks/settings.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "blueprint/aks/key_fields.h"
#include "blueprint/aks/network_changes.h"
#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "config/about.h"
#include "config/defaults.h"
#include "engine/compare.h"

namespace azkctl::blueprint {
namespace {

using Settings = std::vector<engine::Field>;

// Azure takes the vault's id only for a private one, and the kind of access can be chosen anew while KMS is off.
void complete_kms(Settings& fields, const config::Kms& kms, const Json& live) {
  engine::Field* access = field_from(fields, aks_path("kms.private"));
  if (access == nullptr) return;
  if (!core::flag_at(live, "/properties/securityProfile/azureKeyVaultKms/enabled"))
    *access = mutable_field(access->pointer, *access->value, access->origin);
  engine::Field& vault = *field_from(fields, aks_path("kms.vault"));
  if (!kms.is_private) vault.value = core::text_at(live, vault.pointer).empty() ? Json() : Json("");
}

void complete_integration(Settings& fields, const Site& site, const std::string& subnet, const Json& live) {
  constexpr auto pointer = "/properties/apiServerAccessProfile/subnetId";
  engine::Field& field =
      fields.emplace_back(fixed_field(pointer, site.subnet(subnet).text(), true, aks_path("vnetIntegration.subnet")));
  if (!core::flag_at(live, "/properties/apiServerAccessProfile/enableVnetIntegration"))
    field.update_policy = engine::UpdatePolicy::Always;
}

// A cluster from before httpProxyConfig.enabled existed lacks that field, and its proxy is on.
void complete_proxy(Settings& fields, const Json& live) {
  engine::Field* enabled = field_from(fields, aks_path("httpProxy"));
  if (enabled != nullptr && !core::at(live, "/properties/httpProxyConfig").empty()) enabled->absent_means = Json(true);
}

// learn.microsoft.com/azure/aks/: intro-aks-automatic and automatic/aks-automatic-sku-migration.
void complete_automatic(Settings& fields, const Json& live) {
  engine::Field* sku = field_from(fields, aks_path("automatic"));
  if (sku != nullptr && *sku->value == "Automatic")
    refuse_difference(*sku, fmt::format("an existing cluster cannot become Automatic; {}", config::second_cluster));
  if (core::at(live, "/sku/name") != "Automatic" || (sku != nullptr && *sku->value != "Automatic")) return;
  // Without their lines, Automatic's own values hold.
  std::erase_if(fields, [](const engine::Field& field) {
    return field.update_policy == engine::UpdatePolicy::Fallback &&
           std::ranges::any_of(config::words("azurePolicy", "imageCleaner", "keda", "nodeAutoProvisioning",
                                             "nodeOsChannel", "verticalPodAutoscaler", "vnetIntegration"),
                               [&](std::string_view key) { return field.origin == aks_path(key); });
  });
}

// learn.microsoft.com/azure/aks/istio-upgrade.
void complete_istio(Settings& fields, const Json& live) {
  engine::Field* revisions = field_from(fields, aks_path("istio.revisions"));
  if (revisions == nullptr || core::at(live, "/properties/serviceMeshProfile/mode") != "Istio") return;
  const auto runs = [&](const Json& each) {
    return std::ranges::contains(core::list_at(live, revisions->pointer), each);
  };
  if (std::ranges::none_of(*revisions->value, runs))
    refuse_difference(*revisions,
                      "list the old revision beside the new one, move the workloads, and then remove the old revision");
}

// AKS has one Istio at a time, and takes one away and brings the other in two requests:
// learn.microsoft.com/azure/aks/app-routing-gateway-api.
void turn_istio_off_first(Settings& fields, const Json& live) {
  constexpr auto of_routing = "/properties/ingressProfile/webAppRouting/gatewayAPIImplementations/appRoutingIstio/mode";
  const engine::Field* routing = field_from(fields, aks_path("appRouting"));
  if (routing != nullptr && *routing->value == false && core::at(live, of_routing) == "Enabled")
    fields.push_back(mutable_field(of_routing, "Disabled", aks_path("appRouting.istio")));
  for (const char* key : {"istio", "appRouting.istio"}) {
    engine::Field* field = field_from(fields, aks_path(key));
    if (field != nullptr && *field->value == "Disabled") field->turn = std::to_underlying(Turn::PolicyOff);
  }
}

// The cluster is written before its pools, so one `apply` cannot turn their autoscaler off first.
void refuse_provisioning_beside_autoscaler(Settings& fields, const Json& live) {
  engine::Field* mode = field_from(fields, aks_path("nodeAutoProvisioning"));
  const auto scales = [](const Json& pool) { return core::flag_at(pool, "/enableAutoScaling"); };
  if (mode != nullptr && *mode->value == "Auto" &&
      std::ranges::any_of(core::list_at(live, "/properties/agentPoolProfiles"), scales))
    refuse_difference(*mode, "a pool still has the autoscaler; remove autoscale from all pools and run `apply` first");
}

}  // namespace

void complete_settings(std::vector<engine::Field>& fields, const Site& site, const Json& live) {
  const config::Aks& aks = site.cluster.control_plane.aks;
  if (aks.kms) complete_kms(fields, *aks.kms, live);
  if (aks.vnet_integration && aks.vnet_integration->subnet)
    complete_integration(fields, site, *aks.vnet_integration->subnet, live);
  complete_proxy(fields, live);
  complete_automatic(fields, live);
  complete_istio(fields, live);
  turn_istio_off_first(fields, live);
  refuse_provisioning_beside_autoscaler(fields, live);
}

// Beside those of `own_no_proxy`, AKS adds its VNet's ranges. Those of a VNet that is someone else's are not known
// here, so there any range that the file lacks passes for AKS's.
void allow_for_added_hosts(std::vector<engine::Field>& fields, const Site& site, const Json& live) {
  const auto no_proxy = std::ranges::find(fields, "/properties/httpProxyConfig/noProxy", &engine::Field::pointer);
  if (no_proxy == fields.end()) return;
  const std::optional<config::Vnet> vnet = config::vnet(site.cluster);
  Json kept = own_no_proxy(live, core::list_at(live, no_proxy->pointer));
  std::erase_if(kept.get_ref<Json::array_t&>(), [&](const Json& entry) {
    const Result<core::Cidr> range = core::parse_cidr(core::text_at(entry, ""));
    return range && vnet && (!vnet->cidr || vnet->cidr->contains(*range));
  });
  Json added = core::list_at(live, no_proxy->pointer);
  std::erase_if(added.get_ref<Json::array_t&>(), [&](const Json& entry) { return std::ranges::contains(kept, entry); });
  no_proxy->compare = [added = std::move(added)](const Json& wanted, const Json& has) {
    const auto is_in = [](const Json& list) {
      return [&](const Json& each) { return std::ranges::contains(list, each); };
    };
    // What is added to a new cluster is not known yet.
    return engine::Verdict{std::ranges::all_of(wanted, is_in(has)) &&
                           (added.empty() || std::ranges::all_of(has, [&](const Json& each) {
                              return is_in(wanted)(each) || is_in(added)(each);
                            }))};
  };
}

// learn.microsoft.com/azure/aks/: use-kms-etcd-encryption and azure-disk-customer-managed-keys.
std::vector<std::pair<std::string, ResourceId>> roles_for_settings(const Site& site) {
  std::vector<std::pair<std::string, ResourceId>> roles;
  const config::Aks& aks = site.cluster.control_plane.aks;
  const auto need = [&](const char* role, const std::optional<std::string>& word, const std::string& path) {
    if (word && !site.cluster.source.is_patched(path)) roles.emplace_back(role, linked(site, *word));
  };
  if (aks.kms) need("Key Vault Crypto User", aks.kms->vault, aks_path("kms.vault"));
  if (aks.kms && aks.kms->is_private) need("Key Vault Contributor", aks.kms->vault, aks_path("kms.vault"));
  need("Reader", aks.disk_encryption_set, aks_path("diskEncryptionSet"));
  for (std::size_t i = 0; i < site.cluster.node_pools.size(); ++i) {
    need("Network Contributor", site.cluster.node_pools[i].public_ip_prefix,
         config::item_path("spec.nodePools", i) + ".publicIPPrefix");
  }
  return roles;
}

// As in the recording of azure-cli's test_aks_create_and_update_with_http_proxy_config.
Json own_no_proxy(const Json& live, const Json& entries) {
  Json added = {"localhost", "127.0.0.1", "168.63.129.16", "169.254.169.254", "konnectivity"};
  for (const char* pointer : {"/properties/fqdn", "/properties/privateFQDN", "/properties/networkProfile/podCidr",
                              "/properties/networkProfile/serviceCidr"})
    added.push_back(core::at(live, pointer));
  if (core::text_at(live, "/properties/agentPoolProfiles/0/vnetSubnetID").empty()) added.push_back("10.224.0.0/12");
  Json own = Json::array();
  std::ranges::copy_if(entries, std::back_inserter(own),
                       [&](const Json& each) { return !std::ranges::contains(added, each); });
  return own;
}

}  // namespace azkctl::blueprint
