#include "blueprint/aks/features.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/claims.h"
#include "blueprint/declare.h"
#include "config/autoscaler_profile.h"
#include "engine/compare.h"
#include "engine/ownership.h"

namespace azkctl::blueprint {
namespace {

// Each tool spells an add-on's keys its own way, as omsagent and omsAgent, and AKS keeps what it was given.
std::string as_spelled_in(const Json& live, std::string_view pointer) {
  std::string spelled;
  for (const std::string_view key : core::split(pointer.substr(1), '/')) {
    std::string found(key);
    for (const auto& entry : core::at(live, spelled).items()) {
      if (core::equals_ignoring_case(entry.key(), key)) found = entry.key();
    }
    spelled += "/" + found;
  }
  return spelled;
}

class ClusterSettings {
 public:
  ClusterSettings(const Site& site, const Json& live)
      : live_(live), written_(engine::read_record(live, engine::Mark::TopTags, site.id).written) {}

  // A null `value` is one that the file omits. If an earlier run wrote it, `usual` is written once in its place.
  void undoable(const std::string& key, std::string_view pointer, const Json& value, const Json& usual) {
    const auto earlier = std::ranges::find_if(
        written_, [&](const std::string& each) { return core::equals_ignoring_case(each, pointer); });
    if (value.is_null() && earlier == written_.end()) return;
    const bool is_written = !value.is_null();
    add(undoable_field(is_written ? as_spelled_in(live_, pointer) : *earlier, is_written ? value : usual, is_written,
                       origin_of(key)),
        usual);
  }

  // The write that turns an add-on off has none of its settings, as in every recording.
  void addon(const std::string& key, const std::string& profile, bool is_on) {
    const std::size_t before = fields.size();
    undoable(key, profile + "/enabled", is_on ? Json(true) : Json(), false);
    if (!is_on && fields.size() > before) part(key, profile + "/config", nullptr);
  }

  // A part of an add-on that is on. It needs no undoing, since the add-on goes with its key.
  void part(const std::string& key, std::string_view pointer, const Json& value, const Json& usual = {}) {
    add(mutable_field(as_spelled_in(live_, pointer), value, origin_of(key)), usual);
  }

  std::vector<engine::Field> fields;

 private:
  static std::string origin_of(const std::string& key) { return "spec.controlPlane.aks." + key; }

  void add(engine::Field field, const Json& usual) {
    if (field.value->is_array()) field.compare = engine::as_set_ignoring_case;
    fields.push_back(absent_as(std::move(field), usual));
  }

  const Json& live_;
  std::set<std::string> written_;
};

Json on_or_omitted(bool is_on) { return is_on ? Json(true) : Json(); }
Json flag_or_omitted(std::optional<bool> flag) { return flag ? Json(*flag) : Json(); }

template <config::Choice Enum>
Json word_or_omitted(std::optional<Enum> word) {
  return word ? Json(format_as(*word)) : Json();
}

void declare_addons(ClusterSettings& settings, const config::AksFeatures& wanted) {
  const std::string agent = "/properties/addonProfiles/omsagent";
  const bool has_insights = wanted.monitoring && wanted.monitoring->container_insights;
  settings.addon("monitoring", agent, has_insights);
  if (has_insights) {
    settings.part("monitoring.workspace", agent + "/config/logAnalyticsWorkspaceResourceID",
                  wanted.monitoring->workspace);
    settings.part("monitoring", agent + "/config/useAADAuth", "true");
  }

  const std::string vault = "/properties/addonProfiles/azureKeyvaultSecretsProvider";
  settings.addon("keyVaultSecrets", vault, wanted.key_vault_secrets.has_value());
  if (wanted.key_vault_secrets) {
    const std::optional<std::string>& rotation = wanted.key_vault_secrets->rotation;
    settings.part("keyVaultSecrets.rotation", vault + "/config/enableSecretRotation", rotation ? "true" : "false",
                  "false");
    if (!rotation) settings.fields.back().update_policy = engine::UpdatePolicy::Follower;
    if (rotation) settings.part("keyVaultSecrets.rotation", vault + "/config/rotationPollInterval", *rotation, "2m");
  }

  const std::string routing = "/properties/ingressProfile/webAppRouting";
  const config::AppRouting routes = wanted.app_routing.value_or(config::AppRouting());
  settings.undoable("appRouting", routing + "/enabled", on_or_omitted(wanted.app_routing.has_value()), false);
  settings.undoable("appRouting.nginx", routing + "/nginx/defaultIngressControllerType", word_or_omitted(routes.nginx),
                    "AnnotationControlled");
  settings.undoable("appRouting.dnsZones", routing + "/dnsZoneResourceIds",
                    routes.dns_zones.empty() ? Json() : Json(routes.dns_zones), Json::array());

  settings.undoable("azurePolicy", "/properties/addonProfiles/azurepolicy/enabled",
                    flag_or_omitted(wanted.azure_policy), false);
  settings.undoable("keda", "/properties/workloadAutoScalerProfile/keda/enabled", flag_or_omitted(wanted.keda), false);
}

void declare_autoscaler(ClusterSettings& settings, const config::TextMap& profile) {
  for (const config::AutoscalerSetting& setting : config::autoscaler_settings()) {
    const auto typed = [&](std::string_view text) {
      return setting.form == config::AutoscalerSetting::Form::Boolean ? Json(text == "true") : Json(text);
    };
    const auto found = profile.find(std::string(setting.name));
    settings.undoable(fmt::format("autoscaler.{}", setting.key), setting.pointer(),
                      found != profile.end() ? typed(found->second) : Json(), typed(setting.usual));
  }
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

std::vector<engine::Field> feature_fields(const Site& site, const Inputs& inputs) {
  const config::AksFeatures& wanted = site.cluster.control_plane.aks.features;
  ClusterSettings settings(site, *inputs.live_cluster);
  settings.undoable("nodeOsChannel", "/properties/autoUpgradeProfile/nodeOSUpgradeChannel",
                    word_or_omitted(wanted.node_os_channel), "NodeImage");
  declare_addons(settings, wanted);
  declare_autoscaler(settings, wanted.autoscaler);
  return std::move(settings.fields);
}

// As `az aks approuting zone add --attach-zones` gives them: learn.microsoft.com/azure/aks/app-routing-dns-ssl.
std::vector<Grant> feature_grants(const Site& site) {
  std::vector<Grant> grants;
  const std::optional<config::AppRouting>& routing = site.cluster.control_plane.aks.features.app_routing;
  if (!routing) return grants;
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
  if (wanted.monitoring) add_monitoring(graph, site, *wanted.monitoring, inputs.workspace_region);
}

}  // namespace azkctl::blueprint
