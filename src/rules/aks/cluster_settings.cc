// Rules for what AKS's optional features need of each other and of the cluster. Each has its page at
// learn.microsoft.com/azure/aks/.
#include <array>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/resource_id.h"
#include "config/defaults.h"
#include "rules/aks/conflict.h"

namespace azkctl::rules {
namespace {

// The identity's roles must be granted before the cluster is made, and a system-assigned identity is made only with the
// cluster.
void require_assigned_identity(Review& review, const std::string& path, std::string_view what) {
  if (review.cluster.identity.cluster || review.cluster.control_plane.aks.arm->contains("identity") ||
      !review.is_sound("spec.identity"))
    return;
  report_conflict(review, path, fmt::format("{} needs a user-assigned identity", what),
                  {use("spec.identity.cluster", "Create", "under identity")});
}

void check_tier_needs(Review& review, const config::Aks& aks) {
  if (!review.is_sound(aks_path("tier"))) return;
  if (aks.long_term_support == true && aks.tier != config::Tier::Premium)
    report_conflict(review, aks_path("longTermSupport"), "long-term support needs the Premium tier",
                    {use(aks_path("tier"), config::Tier::Premium)});
  if (aks.cost_analysis == true && aks.tier == config::Tier::Free)
    report_conflict(review, aks_path("costAnalysis"), "cost analysis needs the Standard or the Premium tier",
                    {use(aks_path("tier"), config::Tier::Standard)});
  if (aks.cost_analysis == true && aks.storage.disk == false)
    report_conflict(review, aks_path("costAnalysis"), "cost analysis needs the driver for Azure Disks",
                    {drop(aks_path("storage.disk"))});
}

void check_kms(Review& review, const config::Aks& aks) {
  const config::Kms& kms = *aks.kms;
  if (!review.is_sound(aks_path("kms"))) return;
  const std::string vault = core::lower(kms.vault.value_or("").substr(kms.vault.value_or("").rfind('/') + 1));
  if (kms.vault && !review.cluster.source.is_patched(aks_path("kms.vault")) &&
      !core::lower(kms.key).starts_with("https://" + vault + ".")) {
    review.add("aks-setting", aks_path("kms.vault"), fmt::format("the key is not in the vault {}", vault),
               {advise("name the vault that the key's URL starts with")});
  } else if (kms.is_private && !kms.vault) {
    report_conflict(review, aks_path("kms.private"), "AKS needs the id of a private vault",
                    {advise("add the id as vault")});
  } else if (kms.is_private && !aks.vnet_integration && aks.automatic != true) {
    report_conflict(review, aks_path("kms.private"), "the API server reaches a private vault only from within the VNet",
                    {advise("write vnetIntegration")});
  }
  require_assigned_identity(review, aks_path("kms"), "KMS");
}

void check_integration(Review& review, const config::Aks& aks) {
  const config::Cluster& cluster = review.cluster;
  const std::string path = aks_path(aks.vnet_integration ? "vnetIntegration" : "automatic");
  if (!config::vnet(cluster) || !review.is_sound("spec.network") || !review.is_sound(path)) return;
  const std::optional<std::string> name = aks.vnet_integration ? aks.vnet_integration->subnet : std::nullopt;
  if (!name && core::at(*aks.arm, "/properties/apiServerAccessProfile/subnetId").is_null()) {
    return report_conflict(review, path, "in a VNet of your own, the API server needs a subnet",
                           {advise("list a subnet under network.subnets, and name it as vnetIntegration.subnet")});
  }
  const auto uses_it = [&](const config::NodePool& pool) {
    const std::optional<config::Subnet> own = config::subnet(cluster, pool);
    return name && (pool.pod_subnet == name || (own && own->name == name));
  };
  const auto subnet = std::ranges::find(cluster.network.subnets, name, &config::Subnet::name);
  constexpr int smallest = 28;
  if (std::ranges::any_of(cluster.node_pools, uses_it)) {
    review.add("aks-setting", path + ".subnet",
               fmt::format("the subnet {} holds a pool, and the API server needs a subnet of its own", *name),
               {advise("list another subnet under network.subnets, after the first")});
  } else if (subnet != cluster.network.subnets.end() && subnet->cidr && subnet->cidr->prefix > smallest) {
    review.add("aks-setting", path + ".subnet",
               fmt::format("the API server needs a /{}, and {} is smaller", smallest, *subnet->cidr),
               {advise("give the subnet a larger range")});
  }
  require_assigned_identity(review, path, "an API server in a VNet of your own");
}

void check_proxy(Review& review, const config::HttpProxy& proxy) {
  const std::string path = aks_path("httpProxy");
  // A patch may have a URL that comes from a variable.
  const bool is_patched = !core::at(*review.cluster.control_plane.aks.arm, "/properties/httpProxyConfig").is_null();
  if (proxy.http.empty() && proxy.https.empty() && !is_patched)
    report_conflict(review, path, "a proxy needs http or https", {advise("write the proxy's URL")});
  if (std::ranges::any_of(review.machines, &Machines::windows))
    report_conflict(review, path, "AKS supports no proxy for a cluster with Windows pools");
  if (std::ranges::any_of(proxy.no_proxy, [](const std::string& host) { return host.starts_with("*."); }))
    report_conflict(review, path + ".noProxy", "noProxy takes no wildcard before a domain",
                    {advise("write .example.com instead of *.example.com")});
}

// The newest minor of Kubernetes for each revision from asm-1-17 on: istio-support-policy.
void check_revision(Review& review, const std::string& revision) {
  constexpr int oldest = 17;
  constexpr std::array newest_minors{28, 28, 28, 29, 30, 30, 32, 33, 33, 34, 35, 35, 36, 36};
  const std::int64_t index = core::parse_integer(revision.substr(revision.rfind('-') + 1)).value_or(0) - oldest;
  const std::optional<core::Version>& version = review.cluster.kubernetes_version;
  if (!version || index < 0 || index >= std::ssize(newest_minors) || version->minor <= newest_minors.at(index)) return;
  report_conflict(review, aks_path("istio.revisions"),
                  fmt::format("{} runs on Kubernetes up to 1.{}", revision, newest_minors.at(index)),
                  {advise("move the mesh to a later revision first")});
}

void check_meshes(Review& review, const config::Aks& aks) {
  if (aks.features.app_routing && aks.features.app_routing->istio == true) {
    if (aks.istio)
      report_conflict(review, aks_path("appRouting.istio"),
                      "app routing's Istio does not run beside the mesh, which serves Gateways itself");
    if (aks.gateway_api != true && review.is_sound(aks_path("gatewayApi")))
      report_conflict(review, aks_path("appRouting.istio"), "app routing's Istio needs the Gateway API",
                      {use(aks_path("gatewayApi"), "true")});
  }
  if (!aks.istio) return;
  const auto& [revisions, gateways] = *aks.istio;
  if (revisions.size() > 2 ||
      !std::ranges::all_of(revisions, [](const std::string& each) { return each.starts_with("asm-"); }))
    report_conflict(review, aks_path("istio.revisions"),
                    "the mesh must have one revision, with a name such as asm-1-27, or two during an upgrade");
  for (const std::string& revision : revisions) check_revision(review, revision);
  const auto installs_istio = [](const config::Addon& addon) {
    return addon.enabled && (addon.name == "istio" || addon.name == "istiod");
  };
  if (std::ranges::any_of(review.cluster.addons, installs_istio))
    report_conflict(review, aks_path("istio"), "AKS's Istio does not run beside the Istio under addons");
  if (gateways.size() > 2 || (gateways.size() == 2 && gateways[0].mode == gateways[1].mode))
    report_conflict(review, aks_path("istio.ingressGateways"), "the mesh has at most one ingress gateway of each mode");
  if (core::flag_at(*aks.arm, "/properties/addonProfiles/openServiceMesh/enabled"))
    report_conflict(review, aks_path("istio"), "Istio does not run beside Open Service Mesh");
}

void check_provisioning(Review& review, const config::Aks& aks) {
  const config::Cluster& cluster = review.cluster;
  const std::string_view what = aks.automatic == true ? "AKS Automatic" : "node auto-provisioning";
  const std::string path = aks_path(aks.automatic == true ? "automatic" : "nodeAutoProvisioning");
  for (const Machines& pool : review.machines) {
    if (pool.pool->autoscale)
      report_conflict(review, pool.at("autoscale"), fmt::format("the cluster autoscaler does not run beside {}", what));
  }
  const config::Plugin plugin = config::plugin(cluster);
  const std::string_view obstacle = std::ranges::any_of(review.machines, &Machines::windows) ? "Windows pools"
                                    : cluster.network.dual_stack                             ? "dualStack"
                                    : plugin == config::Plugin::Kubenet                      ? "Kubenet"
                                    : config::policy(cluster) == config::Policy::Calico      ? "Calico"
                                    : config::has_pod_subnets(cluster)                       ? "pod subnets"
                                                                                             : "";
  if (!obstacle.empty()) report_conflict(review, path, fmt::format("{} cannot be used with {}", what, obstacle));
}

void check_automatic(Review& review, const config::Aks& aks) {
  const auto require = [&](bool holds, const std::string& path, std::string_view what) {
    if (!holds) report_conflict(review, path, fmt::format("AKS Automatic always has {}", what));
  };
  require(aks.tier != config::Tier::Free, aks_path("tier"), "a paid tier");
  require(aks.upgrade_channel != config::UpgradeChannel::None, aks_path("upgradeChannel"), "an upgrade channel");
  require(aks.features.keda != false, aks_path("keda"), "KEDA");
  require(aks.vertical_pod_autoscaler != false, aks_path("verticalPodAutoscaler"), "the vertical pod autoscaler");
  require(aks.entra->azure_rbac, aks_path("entra.azureRbac"), "Azure's roles in Kubernetes");
  require(aks.entra->disable_local_accounts, aks_path("entra.disableLocalAccounts"), "its local accounts off");
  require(config::plugin(review.cluster) == config::Plugin::AzureOverlay, "spec.network.plugin", "AzureOverlay");
  require(config::dataplane(review.cluster) == config::Dataplane::Cilium, "spec.network.dataplane", "Cilium");
}

void check_flux(Review& review, const config::Flux& flux) {
  constexpr std::size_t longest = 30;
  for (std::size_t i = 0; i < flux.sources.size(); ++i) {
    const std::string& name = flux.sources[i].name;
    if (name.size() <= longest && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos)
      continue;
    review.add("aks-setting", config::item_path(aks_path("flux.sources"), i) + ".name",
               fmt::format("a Flux source's name must be up to {} lower-case letters, digits, '-' and '.'", longest),
               {advise("choose another name")});
  }
}

}  // namespace

void check_cluster_settings(Review& review) {
  if (!review.on_aks) return;
  const config::Aks& aks = review.cluster.control_plane.aks;
  if (aks.automatic == true) check_automatic(review, aks);
  check_tier_needs(review, aks);
  if (aks.kms) check_kms(review, aks);
  if (aks.vnet_integration || aks.automatic == true) check_integration(review, aks);
  if (aks.http_proxy) check_proxy(review, *aks.http_proxy);
  check_meshes(review, aks);
  if (config::provisions_nodes(review.cluster)) check_provisioning(review, aks);
  if (aks.flux) check_flux(review, *aks.flux);
  if (aks.prometheus && !aks.prometheus->workspace && review.cluster.source.is_written(aks_path("prometheus")) &&
      review.is_sound(aks_path("prometheus"))) {
    review.add("idle-setting", aks_path("prometheus"),
               "without a workspace, the metrics go nowhere unless someone else's collection rule takes them",
               {advise("name an Azure Monitor workspace as workspace"), drop(aks_path("prometheus"))});
  }
}

}  // namespace azkctl::rules
