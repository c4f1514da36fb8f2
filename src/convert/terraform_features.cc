#include "convert/terraform_features.h"

#include <cctype>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "convert/import/aks_file.h"
#include "convert/terraform/azapi.h"

namespace azkctl::convert {
namespace {

struct WindowBlock {
  std::string_view key;
  std::string_view block;
  std::optional<config::Window> config::Maintenance::* member;
};

constexpr auto window_blocks = std::to_array<WindowBlock>({
    {"nodeOs", "maintenance_window_node_os", &config::Maintenance::node_os},
    {"upgrades", "maintenance_window_auto_upgrade", &config::Maintenance::upgrades},
});

// Whether all of the block can be known but for single values. If not, its key in our file is a gap.
bool is_readable_block(const TerraformReader& reader, const Setting& block, std::string_view key, Draft& draft) {
  if (block.is_absent()) return false;
  for (const Setting& part : {block, block["frequency"], block["not_allowed"], block["allowed"]}) {
    const hcl::Value* open = part.address.ends_with(".allowed") ? part.value.first_unknown() : &part.value;
    if (open == nullptr || !open->is(hcl::Kind::Unknown)) continue;
    draft.set(fmt::format("/controlPlane/aks/maintenance/{}", key), reader.gap_for(part, *open, block.address));
    return false;
  }
  return true;
}

// The provider ignores the arguments that are not for its frequency.
Json window_in(const TerraformReader& reader, const Setting& block) {
  const auto value = [&](const char* name, hcl::Kind kind = hcl::Kind::Text) {
    return reader.json_or_null(block[name], kind);
  };
  Json window{{"startTime", value("start_time")},
              {"durationHours", value("duration", hcl::Kind::Number)},
              {"utcOffset", value("utc_offset")}};
  if (window["startTime"].is_null()) window["startTime"] = gap(block.place(), "the missing argument start_time");
  for (const config::Cadence& cadence : config::cadences) {
    if (!core::equals_ignoring_case(cadence.schedule, core::text_at(value("frequency"), ""))) continue;
    Json& when = window["schedule"][cadence.schedule];
    when[cadence.interval] = value("interval", hcl::Kind::Number);
    if (cadence.schedule == "weekly" || cadence.schedule == "relativeMonthly") when["dayOfWeek"] = value("day_of_week");
    if (cadence.schedule == "relativeMonthly") when["weekIndex"] = value("week_index");
    if (cadence.schedule == "absoluteMonthly") when["dayOfMonth"] = value("day_of_month", hcl::Kind::Number);
  }
  window["notAllowedDates"] = value("not_allowed");
  if (!block["start_date"].is_absent() && !reader.configuration.is_exact)
    reader.into.drop(block["start_date"].place(),
                     block["start_date"].address + " is left out: a window takes effect on the day that it is applied");
  return window;
}

void import_windows(const TerraformReader& reader, const Setting& cluster, Draft& draft) {
  for (const WindowBlock& each : window_blocks) {
    if (is_readable_block(reader, cluster[each.block], each.key, draft))
      describe_window(draft, each.key, window_in(reader, cluster[each.block]));
  }
  const Setting block = cluster["maintenance_window"];
  if (!is_readable_block(reader, block, "releases", draft)) return;
  Json slots = Json::array();
  for (const Setting& allowed : block["allowed"].items())
    slots.push_back(
        {{"day", reader.json_of(allowed["day"])}, {"hourSlots", reader.json_of(allowed["hours"], hcl::Kind::Number)}});
  Json window = window_of_slots(slots);
  if (window.is_null()) {
    reader.into.drop(block.place(),
                     block.address + " is left out: a window must be four or more consecutive hours on one day",
                     "write the window as controlPlane.aks.maintenance.releases");
    return;
  }
  window["notAllowedDates"] = reader.json_of(block["not_allowed"]);
  describe_window(draft, "releases", window);
}

void import_logs(TerraformReader& reader, const Instance& instance, Draft& draft) {
  const Setting setting(instance);
  const Setting workspace = setting["log_analytics_workspace_id"];
  Json categories;
  for (const Setting& log : setting["enabled_log"].items()) {
    if (log["category"].is_absent()) return;  // A group of categories has no key.
    categories.push_back(reader.json_of(log["category"]));
  }
  if (workspace.is_absent() || categories.is_null() || !draft.at("/controlPlane/aks/monitoring/logs").is_null()) return;
  const Json present = draft.at("/controlPlane/aks/monitoring/workspace");
  const Setting agents_workspace = reader.origins.at("").at(
      "oms_agent.log_analytics_workspace_id", "addonProfiles.omsagent.config.logAnalyticsWorkspaceResourceID");
  const bool is_the_agents = !present.is_null() && is_same(workspace.value, agents_workspace.value);
  if (!describe_logs(draft, is_the_agents ? present : reader.json_of(workspace), categories)) return;
  reader.trace("/controlPlane/aks/monitoring/logs", setting["enabled_log"]);
  reader.use(&instance,
             {"target_resource_id", "log_analytics_workspace_id", "enabled_log", "log_analytics_destination_type"});
  reader.into.replace(
      instance.place,
      fmt::format("{} becomes a diagnostic setting named azkctl, with resource-specific tables", instance.address),
      "on a live cluster, delete the old setting first: Azure sends a log to a workspace only once");
}

void write_window_block(hcl::Section& block, const config::Window& window) {
  std::string frequency(config::cadence_of(window).schedule);
  frequency[0] = static_cast<char>(std::toupper(frequency[0]));
  block.set("frequency", hcl::quote(frequency));
  block.set("interval", std::to_string(window.every));
  if (window.day) block.set("day_of_week", hcl::quote(format_as(*window.day)));
  if (window.week) block.set("week_index", hcl::quote(format_as(*window.week)));
  if (window.day_of_month) block.set("day_of_month", std::to_string(*window.day_of_month));
  block.set("start_time", hcl::quote(window.start));
  block.set("duration", std::to_string(window.hours));
  block.set("utc_offset", hcl::quote(window.utc_offset));
}

void write_exceptions(hcl::Section& block, const config::Window& window) {
  for (const config::DateSpan& span : window.except) {
    block.sections.push_back(
        {.header = "not_allowed",
         .attributes = {{"start", hcl::quote(span.from + "T00:00:00Z")}, {"end", hcl::quote(span.to + "T00:00:00Z")}}});
  }
}

// The provider has only whole hours of one day in UTC, every week.
void write_release_window(TerraformWriter& writer, hcl::Section& cluster, const config::Window& window) {
  const auto first = core::parse_integer(window.start.substr(0, 2)).value_or(0);
  if (!window.day || window.every != 1 || !window.start.ends_with(":00") || !window.utc_offset.ends_with("00:00") ||
      first + window.hours > 24) {
    writer.notes.emplace_back(
        "maintenance.releases is not included: azurerm takes only whole hours of one day in UTC, every week.");
    return;
  }
  std::vector<std::int64_t> hours(window.hours);
  std::ranges::iota(hours, first);
  hcl::Section& block = cluster.inner("maintenance_window");
  block.set("allowed.day", hcl::quote(format_as(*window.day)));
  block.set("allowed.hours", writer.expression(hours));
  write_exceptions(block, window);
}

void write_collection_rule(TerraformWriter& writer, const ResourceId& id, Json& body) {
  hcl::Section& block = writer.add_located("monitor_data_collection_rule", id);
  writer.fill(block, "collector", body);
  const auto move = [&](const char* pointer, std::initializer_list<std::pair<const char*, const char*>> arguments) {
    const Json item = take(body, pointer).at(0);
    for (const auto& [key, argument] : arguments) block.set(argument, writer.expression(item.at(key)));
    return item;
  };
  move("/properties/dataFlows", {{"streams", "data_flow.streams"}, {"destinations", "data_flow.destinations"}});
  if (constexpr auto accounts = "/properties/destinations/monitoringAccounts"; !core::at(body, accounts).is_null()) {
    move(accounts, {{"name", "destinations.monitor_account.name"},
                    {"accountResourceId", "destinations.monitor_account.monitor_account_id"}});
    move("/properties/dataSources/prometheusForwarder", {{"name", "data_sources.prometheus_forwarder.name"},
                                                         {"streams", "data_sources.prometheus_forwarder.streams"}});
    return;
  }
  move("/properties/destinations/logAnalytics",
       {{"name", "destinations.log_analytics.name"},
        {"workspaceResourceId", "destinations.log_analytics.workspace_resource_id"}});
  const Json source =
      move("/properties/dataSources/extensions", {{"name", "data_sources.extension.name"},
                                                  {"extensionName", "data_sources.extension.extension_name"},
                                                  {"streams", "data_sources.extension.streams"}});
  block.set("data_sources.extension.extension_json", hcl::quote(core::dump(source.at("extensionSettings"))));
}

}  // namespace

void import_features(TerraformReader& reader, const Instance& cluster, Draft& draft) {
  import_windows(reader, Setting(cluster), draft);
  if (cluster.prevents_destroy) draft.set("/deletionProtection", true);
  import_azapi_windows(reader, cluster, draft);
  const auto aimed_at_it = [&](std::string_view type) {
    return reader.index.with(type, "target_resource_id", attribute_of(cluster, "id"));
  };
  const bool has_insights = !draft.at("/controlPlane/aks/monitoring").is_null();
  for (const Instance* association : aimed_at_it("azurerm_monitor_data_collection_rule_association")) {
    const Instance* rule =
        reader.find("azurerm_monitor_data_collection_rule", "id", association->written["data_collection_rule_id"]);
    if (!has_insights || rule == nullptr ||
        Setting(*rule)["data_sources"]["extension"]["extension_name"].value.text != "ContainerInsights")
      continue;
    reader.used.insert({association, rule});
    reader.into.replace(
        rule->place,
        fmt::format("{} becomes azkctl's data collection rule, which collects the default streams", rule->address));
  }
  for (const Instance* setting : aimed_at_it("azurerm_monitor_diagnostic_setting"))
    import_logs(reader, *setting, draft);
  import_extensions(reader, cluster, draft);
}

void write_feature_blocks(TerraformWriter& writer, hcl::Section& cluster) {
  const config::Maintenance& maintenance = writer.subject.cluster.control_plane.aks.features.maintenance;
  for (const WindowBlock& each : window_blocks) {
    const std::optional<config::Window>& window = maintenance.*each.member;
    if (!window) continue;
    write_window_block(cluster.inner(each.block), *window);
    write_exceptions(cluster.inner(each.block), *window);
  }
  if (maintenance.releases) write_release_window(writer, cluster, *maintenance.releases);
  if (writer.subject.cluster.deletion_protection) cluster.inner("lifecycle").set("prevent_destroy", "true");
}

void write_monitoring(TerraformWriter& writer, const engine::Resource& resource, Json& body) {
  const ResourceId& id = resource.id;
  if (id.is_a(types::collection_rule)) return write_collection_rule(writer, id, body);
  if (id.is_a(types::collection_endpoint))
    return writer.fill(writer.add_located("monitor_data_collection_endpoint", id), "collector", body);
  const bool is_setting = id.is_a(types::diagnostic_setting);
  hcl::Section& block =
      writer.add(is_setting ? "monitor_diagnostic_setting" : "monitor_data_collection_rule_association", id, id.name());
  block.set("target_resource_id", writer.attribute(id.parent(), "id"));
  if (!is_setting)
    return block.set("data_collection_rule_id", writer.expression(take(body, "/properties/dataCollectionRuleId")));
  block.set("log_analytics_workspace_id", writer.expression(take(body, "/properties/workspaceId")));
  block.set("log_analytics_destination_type", writer.expression(take(body, "/properties/logAnalyticsDestinationType")));
  for (const Json& log : take(body, "/properties/logs"))
    block.sections.push_back(
        {.header = "enabled_log", .attributes = {{"category", writer.expression(log.at("category"))}}});
}

}  // namespace azkctl::convert
