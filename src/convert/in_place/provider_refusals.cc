#include "convert/in_place/provider_refusals.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "convert/in_place/in_place.h"

namespace azkctl::convert {
namespace {

bool is_surely_set(const Setting& setting) { return !setting.is_absent() && !setting.value.is(hcl::Kind::Unknown); }

bool is_surely(const Setting& setting, std::string_view word) {
  return !setting.value.secret && setting.value.is(hcl::Kind::Text) &&
         core::equals_ignoring_case(setting.value.text, word);
}

bool is_surely_off(const Setting& flag) {
  const hcl::Value value = hcl::convert(flag.value, hcl::Kind::Bool).value_or(flag.value);
  return value.is(hcl::Kind::Null) || (value.is(hcl::Kind::Bool) && !value.is_true());
}

class ProviderChecks {
 public:
  explicit ProviderChecks(const config::Source& source) : source_(source) {}

  // `validateKubernetesCluster` in kubernetes_cluster_validate.go.
  void check_ranges(const Setting& network) {
    const bool lacks_range = network["service_cidr"].is_absent() && network["service_cidrs"].is_absent();
    const bool has_range = is_surely_set(network["service_cidr"]) || is_surely_set(network["service_cidrs"]);
    if (network["dns_service_ip"].is_absent() ? has_range : lacks_range && is_surely_set(network["dns_service_ip"]))
      refuse(has_range ? "spec.network.serviceCidr" : "spec.network.dnsServiceIP",
             "azurerm takes service_cidr and dns_service_ip only together", "write both, or neither");
    if (is_surely_set(network["pod_cidr"]) && is_surely(network["network_plugin"], "azure") &&
        network["network_plugin_mode"].is_absent())
      refuse("spec.network.podCidr", "azurerm refuses pod_cidr with the plugin azure, unless its mode is overlay",
             R"(remove pod_cidr, or write network_plugin_mode = "overlay")");
    const Setting families = network["ip_versions"];
    for (const auto& [argument, key] : {std::pair{"pod_cidrs", "podCidr"}, {"service_cidrs", "serviceCidr"}}) {
      if (network[argument].value.items().size() == 2 && !families.value.is(hcl::Kind::Unknown) &&
          families.value.items().size() != 2)
        refuse(fmt::format("spec.network.dualStack.{}", key),
               fmt::format("azurerm takes two {} only with both IP versions", argument),
               R"(write ip_versions = ["IPv4", "IPv6"])");
    }
  }

  // From azurerm 5 on, the issuer is on by default. A plan shows that.
  void check_issuer(const Setting& cluster, const Configuration& configuration) {
    const Setting issuer = cluster["oidc_issuer_enabled"];
    const bool is_off_by_default =
        configuration.is_exact ? cluster["id"].is_absent() : configuration.is_before_azurerm5;
    if (cluster["workload_identity_enabled"].value.is_true() && is_surely_off(issuer) &&
        (!issuer.is_absent() || is_off_by_default))
      refuse("spec.workloadIdentities", "azurerm refuses workload identity without the OIDC issuer",
             "write oidc_issuer_enabled = true");
  }

  void check_private_prefix(const Setting& cluster) {
    const Setting zone = cluster["private_dns_zone_id"];
    const bool lacks_zone = zone.is_absent() || is_surely(zone, "System") || is_surely(zone, "None");
    if (is_surely_set(cluster["dns_prefix_private_cluster"]) &&
        (lacks_zone || is_surely_off(cluster["private_cluster_enabled"])))
      refuse("spec.controlPlane.aks.arm.properties.fqdnSubdomain",
             "azurerm takes dns_prefix_private_cluster only for a private cluster with a DNS zone of your own",
             "write dns_prefix instead");
  }

  void check_spot_terms(const Setting& pool, const std::string& path) {
    if (!pool["priority"].is_absent() && !is_surely(pool["priority"], "Regular")) return;
    const bool has_policy = is_surely_set(pool["eviction_policy"]);
    if (has_policy || pool["spot_max_price"].value.number > 0)
      refuse(path + (has_policy ? ".spot.evictionPolicy" : ".spot.maxPrice"),
             "azurerm refuses eviction_policy and spot_max_price on a pool that is not Spot",
             R"(remove them, or write priority = "Spot")");
  }

  std::vector<core::Diagnostic> findings() && { return std::move(findings_); }

 private:
  void refuse(const std::string& path, std::string message, std::string help) {
    if (auto finding = in_terraforms_words(source_, "provider-refusal", path, std::move(message), std::move(help)))
      findings_.push_back(*std::move(finding));
  }

  const config::Source& source_;
  std::vector<core::Diagnostic> findings_;
};

}  // namespace

std::vector<core::Diagnostic> provider_refusals(const DraftedCluster& cluster, const Configuration& configuration,
                                                const config::Source& source) {
  ProviderChecks checks(source);
  if (const auto& [whole, is_arm] = cluster.origins.at(""); !is_arm) {
    checks.check_ranges(whole["network_profile"]);
    checks.check_issuer(whole, configuration);
    checks.check_private_prefix(whole);
  }
  for (std::size_t i = 0; cluster.origins.contains(fmt::format("/nodePools/{}", i)); ++i) {
    if (const auto& [pool, is_arm] = cluster.origins.at(fmt::format("/nodePools/{}", i)); !is_arm)
      checks.check_spot_terms(pool, config::item_path("spec.nodePools", i));
  }
  return std::move(checks).findings();
}

}  // namespace azkctl::convert
