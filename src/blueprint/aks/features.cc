#include "blueprint/aks/features.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/aks/key_fields.h"
#include "blueprint/claims.h"
#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "engine/compare.h"
#include "engine/ownership.h"

namespace azkctl::blueprint {
namespace {

// The write that turns an add-on off has none of its settings, as in every recording. Those of one that is on need no
// undoing, since they go with its key.
engine::Field addon_setting(const Json& live, std::string_view addon, std::string_view name, Json value,
                            std::string_view key) {
  return mutable_field(as_spelled_in(live, fmt::format("/properties/addonProfiles/{}/config{}", addon, name)),
                       std::move(value), aks_path(key));
}

void complete_key_vault_secrets(std::vector<engine::Field>& fields, const Site& site, const Json& live) {
  const auto setting = std::bind_front(addon_setting, std::cref(live), "azureKeyvaultSecretsProvider");
  const engine::Field* enabled = field_from(fields, "spec.controlPlane.aks.keyVaultSecrets");
  if (enabled == nullptr) return;
  if (*enabled->value == false) return fields.push_back(setting("", nullptr, "keyVaultSecrets"));
  const std::optional<std::string>& rotation = site.cluster.control_plane.aks.features.key_vault_secrets->rotation;
  constexpr auto key = "keyVaultSecrets.rotation";
  fields.push_back(absent_as(setting("/enableSecretRotation", rotation ? "true" : "false", key), "false"));
  if (!rotation) fields.back().update_policy = engine::UpdatePolicy::AfterCreation;
  if (rotation) fields.push_back(absent_as(setting("/rotationPollInterval", *rotation, key), "2m"));
}

void declare_log_agent(std::vector<engine::Field>& fields, const Site& site, const Json& live) {
  const auto setting = std::bind_front(addon_setting, std::cref(live), "omsagent");
  const std::optional<config::Monitoring>& monitoring = site.cluster.control_plane.aks.features.monitoring;
  const bool is_on = monitoring && monitoring->container_insights;
  const std::string enabled = as_spelled_in(live, "/properties/addonProfiles/omsagent/enabled");
  if (!is_on && !engine::read_record(live, engine::Mark::TopTags, site.id).written.contains(enabled)) return;
  fields.push_back(absent_as(undoable_field(enabled, is_on, is_on, "spec.controlPlane.aks.monitoring"), false));
  if (!is_on) return fields.push_back(setting("", nullptr, "monitoring"));
  fields.push_back(
      setting("/logAnalyticsWorkspaceResourceID", linked(site, monitoring->workspace).text(), "monitoring.workspace"));
  fields.push_back(setting("/useAADAuth", "true", "monitoring"));
}

Json schedule_of(const config::Window& window) {
  const config::Cadence& cadence = config::cadence_of(window);
  Json when = Json::object({{cadence.interval, window.every}});
  if (window.day) when["dayOfWeek"] = format_as(*window.day);
  if (window.week) when["weekIndex"] = format_as(*window.week);
  if (window.day_of_month) when["dayOfMonth"] = *window.day_of_month;
  return Json::object({{cadence.schedule, when}});
}

engine::Resource maintenance_window(const Site& site, const config::WindowKind& kind, const config::Window& window) {
  const std::string at = "/properties/maintenanceWindow";
  Json spans = Json::array();
  for (const config::DateSpan& span : window.except) spans.push_back({{"start", span.from}, {"end", span.to}});

  engine::Resource resource =
      claimed(site, site.managed_cluster.child("maintenanceConfigurations", kind.name), "maintenance window");
  resource.origin = fmt::format("spec.controlPlane.aks.maintenance.{}", kind.key);
  resource.exclusion = site.managed_cluster.text() + "/maintenanceConfigurations";
  resource.fields = {mutable_field(at + "/schedule", schedule_of(window)),
                     mutable_field(at + "/startTime", window.start), mutable_field(at + "/durationHours", window.hours),
                     absent_as(mutable_field(at + "/utcOffset", window.utc_offset), "+00:00"),
                     compared(mutable_field(at + "/notAllowedDates", spans), engine::as_set_ignoring_case)};
  // AKS fills in the day of the write, and refuses that date once it has passed:
  // github.com/hashicorp/terraform-provider-azurerm/issues/22762.
  resource.not_resent = {at + "/startDate"};
  return resource;
}

}  // namespace

void complete_addons(std::vector<engine::Field>& fields, const Site& site, const Json& live) {
  complete_key_vault_secrets(fields, site, live);
  declare_log_agent(fields, site, live);
}

// As `az aks approuting zone add --attach-zones` gives them: learn.microsoft.com/azure/aks/app-routing-dns-ssl.
std::vector<Grant> feature_grants(const Site& site) {
  std::vector<Grant> grants;
  const std::optional<config::AppRouting>& routing = site.cluster.control_plane.aks.features.app_routing;
  if (!routing || site.cluster.source.is_patched("spec.controlPlane.aks.appRouting.dnsZones")) return grants;
  for (const std::string& written : routing->dns_zones) {
    const ResourceId zone(written);
    grants.push_back(
        {addon_principal(site, "app routing add-on", "/properties/ingressProfile/webAppRouting/identity/objectId"),
         zone.is_a(types::private_dns_zone) ? "Private DNS Zone Contributor" : "DNS Zone Contributor", zone});
  }
  return grants;
}

void add_feature_resources(engine::Graph& graph, const Site& site, const Inputs& inputs) {
  const config::AksFeatures& wanted = site.cluster.control_plane.aks.features;
  for (const config::WindowKind& kind : config::window_kinds) {
    if (const std::optional<config::Window>& window = wanted.maintenance.*kind.member)
      graph.push_back(maintenance_window(site, kind, *window));
  }
  if (wanted.monitoring) add_monitoring(graph, site, *wanted.monitoring, inputs);
  const config::Aks& aks = site.cluster.control_plane.aks;
  if (aks.prometheus && aks.prometheus->workspace)
    add_metrics(graph, site, linked(site, *aks.prometheus->workspace), inputs);
  if (aks.flux) graph.append_range(flux_resources(site, *aks.flux));
}

}  // namespace azkctl::blueprint
