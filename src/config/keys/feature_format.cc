// The rows of the field table for `AksFeatures`.

#include <algorithm>
#include <chrono>
#include <ranges>

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/autoscaler_profile.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

// In the pattern, 0 stands for any digit.
bool has_digits_as(std::string_view written, std::string_view pattern) {
  return std::ranges::equal(written, pattern,
                            [](char c, char wanted) { return wanted == '0' ? c >= '0' && c <= '9' : c == wanted; });
}

int digits_at(std::string_view written, std::size_t start, std::size_t length) {
  return static_cast<int>(core::parse_integer(written.substr(start, length)).value_or(0));
}

Result<std::string> parse_time_of_day(std::string_view written) {
  std::string time = fmt::format("{:0>5}", written);
  if (written.size() < 4 || !has_digits_as(time, "00:00") || digits_at(time, 0, 2) > 23 || digits_at(time, 3, 2) > 59)
    return fail(fmt::format("'{}' is not a time of day", written), "write it as 02:00, from 00:00 to 23:59");
  return time;
}

Result<std::string> parse_utc_offset(std::string_view written) {
  if ((!has_digits_as(written, "+00:00") && !has_digits_as(written, "-00:00")) || digits_at(written, 1, 2) > 14 ||
      digits_at(written, 4, 2) > 59)
    return fail(fmt::format("'{}' is not an offset from UTC", written), "write it as +05:30 or -07:00");
  return std::string(written);
}

Result<std::string> parse_calendar_date(std::string_view written) {
  const bool is_date =
      has_digits_as(written, "0000-00-00") &&
      (std::chrono::year(digits_at(written, 0, 4)) / digits_at(written, 5, 2) / digits_at(written, 8, 2)).ok();
  if (!is_date) return fail(fmt::format("'{}' is not a date", written), "write it as 2027-01-31");
  return std::string(written);
}

Codec<std::string> length_of_time() {
  return scalar<std::string>({.noun = "a length of time"}, [](std::string_view written) -> Result<std::string> {
    const std::int64_t amount = core::parse_integer(written.substr(0, written.size() - 1)).value_or(-1);
    if (amount < 0 || amount > 1'000'000 || !std::string_view("smh").contains(written.back()))
      return fail(fmt::format("'{}' is not a length of time", written), "write it as 30s, 10m or 2h");
    return fmt::format("{}{}", amount, written.back());
  });
}

Result<std::string> parse_zone_id(std::string_view written) {
  const Result<std::string> id = parse_id_of(written, types::private_dns_zone);
  return id ? id : parse_id_of(written, "Microsoft.Network/dnsZones");
}

Codec<Window> window_table() {
  const auto date = scalar<std::string>({.noun = "a date"}, parse_calendar_date);
  const auto span = object<DateSpan>({
      row("from", &DateSpan::from, date, {.meaning = "The first day, as 2026-12-23.", .required = true}),
      row("to", &DateSpan::to, date, {.meaning = "The day on which the span ends.", .required = true}),
  });
  return object<Window>({
      row("day", &Window::day, choice<Weekday>(),
          {"The day of the week. It makes the window weekly, or monthly together with week.", "daily"}),
      row("week", &Window::week, choice<Week>(),
          {"The week of the month. First with day: Monday is the first Monday."}),
      row("dayOfMonth", &Window::day_of_month, integer(1, 31), {"Makes the window monthly, on this day of the month."}),
      row("every", &Window::every, integer(1, 7),
          {"The interval between windows, in days (up to 7), weeks (up to 4) or months (up to 6)."}),
      row("start", &Window::start, scalar<std::string>({.noun = "a time of day"}, parse_time_of_day),
          {.meaning = "The time at which the window opens, as 02:00.", .required = true}),
      row("hours", &Window::hours, integer(4, 24), {"How many hours the window stays open."}),
      row("utcOffset", &Window::utc_offset, scalar<std::string>({.noun = "an offset from UTC"}, parse_utc_offset),
          {"The UTC offset of the window's times and dates. It does not follow daylight saving time."}),
      row("except", &Window::except, list(span), {"Date spans in which the window does not open."}),
  });
}

Codec<Maintenance> maintenance_table() {
  const Codec<Window> window = window_table();
  return object<Maintenance>({
      row("nodeOs", &Maintenance::node_os, window,
          {"When AKS may update the nodes' operating system (see nodeOsChannel).", "at any time"}),
      row("upgrades", &Maintenance::upgrades, window,
          {"When AKS may upgrade Kubernetes (see upgradeChannel).", "at any time"}),
      row("releases", &Maintenance::releases, window,
          {"When AKS may update the control plane and its add-ons. Weekly only.", "at any time"}),
  });
}

Codec<Monitoring> monitoring_table() {
  return object<Monitoring>({
      row("workspace", &Monitoring::workspace, link(types::workspace),
          {.meaning = "The Log Analytics workspace that receives the logs.", .required = true}),
      row("containerInsights", &Monitoring::container_insights, boolean(),
          {"Container insights: sends container logs, events and inventory to the workspace."}),
      row("logs", &Monitoring::logs, list(name()),
          {"The control plane's log categories to send to the workspace, as kube-audit-admin.", "none"}),
  });
}

Codec<AppRouting> app_routing_table() {
  return object<AppRouting>({
      row("nginx", &AppRouting::nginx, choice<Nginx>(),
          {.meaning = "The type of the default NGINX ingress controller.",
           .usual = "AnnotationControlled",
           .arm = {"ingressProfile/webAppRouting/nginx/defaultIngressControllerType",
                   "web_app_routing.default_nginx_controller"}}),
      row("istio", &AppRouting::istio, boolean(),
          {.meaning = "Serves Gateways of the class approuting-istio, without a service mesh. It needs gatewayApi.",
           .usual = "false",
           .arm = {"ingressProfile/webAppRouting/gatewayAPIImplementations/appRoutingIstio/mode",
                   "",
                   {"Disabled", "Enabled"}}}),
      row("dnsZones", &AppRouting::dns_zones, list(scalar<std::string>({.noun = "an Azure id"}, parse_zone_id)),
          {.meaning = "Ids of public or private DNS zones. The add-on gets a role to manage records in them.",
           .arm = {.path = "ingressProfile/webAppRouting/dnsZoneResourceIds",
                   .azurerm = "web_app_routing.dns_zone_ids",
                   .omitted = Omitted::Undone}}),
  });
}

Row<TextMap> autoscaler_row(const AutoscalerSetting& setting) {
  using enum AutoscalerSetting::Form;
  const std::string key(setting.key);
  const About about{.meaning = setting.meaning,
                    .usual = std::string(setting.usual),
                    .arm = {.path = fmt::format("autoScalerProfile/{}", setting.name),
                            .azurerm = fmt::format("auto_scaler_profile.{}", setting.argument),
                            .as_text = setting.form != Boolean}};
  switch (setting.form) {
    case Flag:
    case Boolean: return entry_row(key, boolean(), about);
    case Count: return entry_row(key, integer(0), about);
    case Percent: return entry_row(key, integer(0, 100), about);
    case Fraction: return entry_row(key, number(), about);
    case Expander: return entry_row(key, one_of({"random", "least-waste", "most-pods", "priority"}), about);
    default: return entry_row(key, length_of_time(), about);
  }
}

}  // namespace

std::vector<Row<AksFeatures>> feature_rows() {
  const auto secrets = object<KeyVaultSecrets>(
      {row("rotation", &KeyVaultSecrets::rotation, length_of_time(),
           {.meaning = "How often mounted secrets are read again, as 2m.", .fallback = "never"})});
  const auto autoscaler =
      object(autoscaler_settings() | std::views::transform(autoscaler_row) | std::ranges::to<std::vector>());
  return {
      row("nodeOsChannel", &AksFeatures::node_os_channel, choice<NodeOsChannel>(),
          {.meaning = "How the nodes' operating system is patched.",
           .usual = "NodeImage",
           .change =
               {{.way = Way::Reimage,
                 .remark =
                     "nodes are reimaged only for a change to or from Unmanaged; deleting the line restores NodeImage",
                 .only_with = "Unmanaged"}},
           .arm = {"autoUpgradeProfile/nodeOSUpgradeChannel", "node_os_upgrade_channel node_os_channel_upgrade"}}),
      row("maintenance", &AksFeatures::maintenance, maintenance_table(),
          {.meaning = "Planned maintenance windows, in which AKS may run its automatic updates.",
           .change = {in_place("a window that you remove from the file is deleted; after a change, `every` counts from "
                               "the day of that change")}}),
      row("monitoring", &AksFeatures::monitoring, monitoring_table(),
          {.meaning = "Sends logs to a Log Analytics workspace.",
           .fallback = "none",
           .change = {in_place("deleting the line stops sending logs; the workspace and its data stay")}}),
      row("keyVaultSecrets", &AksFeatures::key_vault_secrets, secrets,
          {.meaning = "The CSI driver that mounts secrets from Key Vault. `{}` turns it on.",
           .fallback = "off",
           .change = {in_place(
               "deleting the line turns the driver off, which AKS refuses while a SecretProviderClass exists")},
           .arm = {"addonProfiles/azureKeyvaultSecretsProvider/enabled",
                   "key_vault_secrets_provider addon_profile.azure_keyvault_secrets_provider.enabled"}}),
      row("azurePolicy", &AksFeatures::azure_policy, boolean(),
          {.meaning = "Enforces Azure Policy in the cluster.",
           .usual = "false",
           .change = {turns_off},
           .arm = {"addonProfiles/azurepolicy/enabled", "azure_policy_enabled addon_profile.azure_policy.enabled"}}),
      row("appRouting", &AksFeatures::app_routing, app_routing_table(),
          {.meaning = "The application routing add-on, which is AKS's managed ingress. `{}` turns it on.",
           .fallback = "off",
           .change = {in_place(
               "deleting the line turns the add-on off; removing a DNS zone removes its role assignment")},
           .arm = {"ingressProfile/webAppRouting/enabled", "web_app_routing"}}),
      row("keda", &AksFeatures::keda, boolean(),
          {.meaning = "KEDA, which scales workloads on events.",
           .usual = "false",
           .change = {turns_off},
           .arm = {"workloadAutoScalerProfile/keda/enabled", "workload_autoscaler_profile.keda_enabled"}}),
      row("autoscaler", &AksFeatures::autoscaler, autoscaler,
          {.meaning = "The cluster autoscaler's profile, for all pools.",
           .change = {in_place("deleting a line restores its default once; later changes made in Azure stay")}}),
  };
}

}  // namespace azkctl::config
