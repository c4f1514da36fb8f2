// The rows of the field table for `AksFeatures`.

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/resource_id.h"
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

// The id of a resource of one of these types.
Codec<std::string> id_among(std::vector<std::string_view> kinds) {
  const auto shape = share({.noun = "an Azure id"});
  return {shape, [shape, kinds = std::move(kinds), read = scope().read](const Cursor& cursor, std::string& target) {
            if (!cursor.fits(*shape)) return false;
            const ResourceId id(cursor.node.text);
            if (!id.text().starts_with('/') || id.parent() != id.group() ||
                std::ranges::none_of(kinds, [&](std::string_view kind) { return id.is_a(kind); })) {
              cursor.reject("bad-value", fmt::format("'{}' is not the id of one of {}", id, kinds[0]),
                            fmt::format("write /subscriptions/GUID/resourceGroups/NAME/providers/{}/NAME", kinds[0]));
              return false;
            }
            Scope checked;
            if (!read(cursor, checked)) return false;
            target = id.text();
            return true;
          }};
}

Codec<Window> window_table() {
  const auto date = scalar<std::string>({.noun = "a date"}, parse_calendar_date);
  const auto span = object<DateSpan>({
      row("from", &DateSpan::from, date, {.meaning = "The first day, as 2026-12-23.", .required = true}),
      row("to", &DateSpan::to, date, {.meaning = "The day on which it ends.", .required = true}),
  });
  return object<Window>({
      row("day", &Window::day, choice<Weekday>(), {"Makes it weekly, or with week monthly.", "daily"}),
      row("week", &Window::week, choice<Week>(), {"Which such day of the month."}),
      row("dayOfMonth", &Window::day_of_month, integer(1, 31), {"Makes it monthly, on this date."}),
      row("every", &Window::every, integer(1, 7), {"Every so many days (up to 7), weeks (4) or months (6).", "1"}),
      row("start", &Window::start, scalar<std::string>({.noun = "a time of day"}, parse_time_of_day),
          {.meaning = "When it opens, as 02:00.", .required = true}),
      row("hours", &Window::hours, integer(4, 24), {"How long it stays open.", "4"}),
      row("utcOffset", &Window::utc_offset, scalar<std::string>({.noun = "an offset from UTC"}, parse_utc_offset),
          {"Of its times and dates, all year.", "+00:00"}),
      row("except", &Window::except, list(span), {"Spans of days on which it stays shut."}),
  });
}

Codec<Maintenance> maintenance_table() {
  const Codec<Window> window = window_table();
  return object<Maintenance>({
      row("nodeOs", &Maintenance::node_os, window, {"When nodeOsChannel may renew the nodes.", "at any hour"}),
      row("upgrades", &Maintenance::upgrades, window, {"When upgradeChannel may upgrade Kubernetes.", "at any hour"}),
      row("releases", &Maintenance::releases, window,
          {"When AKS may update the control plane and its add-ons. Weekly only.", "at any hour"}),
  });
}

Codec<Monitoring> monitoring_table() {
  return object<Monitoring>({
      row("workspace", &Monitoring::workspace, id_among({types::workspace}),
          {.meaning = "The id of a Log Analytics workspace that exists.", .required = true}),
      row("containerInsights", &Monitoring::container_insights, boolean(),
          {"Sends containers' logs, events and inventory there.", "true"}),
      row("logs", &Monitoring::logs, list(name()),
          {"The control plane's logs to send there, as kube-audit-admin.", "none"}),
  });
}

Codec<AppRouting> app_routing_table() {
  return object<AppRouting>({
      row("nginx", &AppRouting::nginx, choice<Nginx>(), {"Its default ingress controller.", "AnnotationControlled"}),
      row("dnsZones", &AppRouting::dns_zones, list(id_among({"Microsoft.Network/dnsZones", types::private_dns_zone})),
          {"Ids of public or private DNS zones, in which it gets the right to keep records."}),
  });
}

// Keeps what the codec reads as text.
template <typename Value>
Codec<std::string> spelled_out(const Codec<Value>& codec) {
  return {codec.shape, [read = codec.read](const Cursor& cursor, std::string& target) {
            Value value{};
            if (!read(cursor, value)) return false;
            target = fmt::to_string(value);
            return true;
          }};
}

Codec<std::string> setting_codec(AutoscalerSetting::Form form) {
  using enum AutoscalerSetting::Form;
  static constexpr auto expanders = words("random", "least-waste", "most-pods", "priority");
  if (form == Flag || form == Boolean) return spelled_out(boolean());
  if (form == Count || form == Percent) return spelled_out(form == Count ? integer(0) : integer(0, 100));
  if (form == Fraction) return spelled_out(number());
  if (form != Expander) return length_of_time();
  return scalar<std::string>(
      {.kind = Shape::Kind::Choice, .noun = "one word", .choices = {expanders.begin(), expanders.end()}},
      [](std::string_view written) -> Result<std::string> {
        return std::string(expanders.at(TRY(parse_choice(written, expanders))));
      });
}

Codec<TextMap> autoscaler_table() {
  std::vector<Row<TextMap>> rows;
  for (const AutoscalerSetting& setting : autoscaler_settings()) {
    const Codec<std::string> codec = setting_codec(setting.form);
    rows.push_back({{std::string(setting.key), codec.shape, {std::string(setting.meaning), std::string(setting.usual)}},
                    [its_name = setting.name, read = codec.read](const Cursor& cursor, TextMap& profile) {
                      if (std::string value; cursor.node.kind != yaml::Kind::Null && read(cursor, value))
                        profile[std::string(its_name)] = std::move(value);
                    }});
  }
  return object<TextMap>(std::move(rows));
}

std::vector<Row<AksFeatures>> feature_rows() {
  const auto secrets = object<KeyVaultSecrets>({row("rotation", &KeyVaultSecrets::rotation, length_of_time(),
                                                    {"How often mounted secrets are read again, as 2m.", "never"})});
  return {
      row("nodeOsChannel", &AksFeatures::node_os_channel, choice<NodeOsChannel>(),
          {"How the nodes' operating system is patched.", "NodeImage"}),
      row("maintenance", &AksFeatures::maintenance, maintenance_table(), {"When AKS may do its own work."}),
      row("monitoring", &AksFeatures::monitoring, monitoring_table(), {"Logs, to a Log Analytics workspace.", "none"}),
      row("keyVaultSecrets", &AksFeatures::key_vault_secrets, secrets,
          {"The CSI driver that mounts secrets from Key Vault. `{}` turns it on.", "off"}),
      row("azurePolicy", &AksFeatures::azure_policy, boolean(), {"Enforces Azure Policy in the cluster.", "false"}),
      row("appRouting", &AksFeatures::app_routing, app_routing_table(),
          {"AKS's managed ingress. `{}` turns it on.", "off"}),
      row("keda", &AksFeatures::keda, boolean(), {"KEDA, which scales workloads on events.", "false"}),
      row("autoscaler", &AksFeatures::autoscaler, autoscaler_table(),
          {"The cluster autoscaler's profile, for all pools."}),
  };
}

}  // namespace

std::vector<Row<Aks>> with_feature_rows(std::vector<Row<Aks>> rows) {
  for (Row<AksFeatures>& each : feature_rows()) {
    rows.insert(rows.end() - 1, {std::move(each.field), [read = std::move(each.read)](const Cursor& cursor, Aks& aks) {
                                   read(cursor, aks.features);
                                 }});
  }
  return rows;
}

}  // namespace azkctl::config
