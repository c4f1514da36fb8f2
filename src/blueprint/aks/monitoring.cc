// What carries an AKS cluster's logs to a Log Analytics workspace.

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/aks/features.h"
#include "blueprint/claims.h"
#include "blueprint/declare.h"
#include "config/scalars.h"

namespace azkctl::blueprint {
namespace {

// With managed-identity sign-in, the agent sends nothing until a rule in the workspace's region is associated with the
// cluster. The names are those of `az aks enable-addons`, so that other tools find the two:
// github.com/Azure/azure-cli/blob/dev/src/azure-cli/azure/cli/command_modules/acs/addonconfiguration.py.
engine::Resource collection_rule(const Site& site, const ResourceId& workspace, const std::string& region) {
  constexpr auto destination = "la-workspace";
  std::string name = fmt::format("MSCI-{}-{}", region, site.cluster.name).substr(0, 64);
  name.erase(name.find_last_not_of("-_") + 1);
  const Json streams = Json::array({"Microsoft-ContainerInsights-Group-Default"});
  const Json source{{"name", "ContainerInsightsExtension"},
                    {"extensionName", "ContainerInsights"},
                    {"streams", streams},
                    {"extensionSettings", {{"dataCollectionSettings", {{"enableContainerLogV2", true}}}}}};

  engine::Resource rule = located(site, site.group.provided(types::collection_rule, name), "collection rule");
  rule.holder = claim_holder_id(site);
  rule.rank = rank_of(Stage::AfterCluster);
  rule.needs = {site.group, rule.holder, workspace};
  // What it collects is sent only once, so that it can be tuned for cost afterwards.
  rule.fields = {creation_field("/location", region), creation_field("/kind", "Linux"),
                 mutable_field("/properties/destinations/logAnalytics",
                               Json::array({{{"name", destination}, {"workspaceResourceId", workspace.text()}}})),
                 creation_field("/properties/dataSources/extensions", Json::array({source})),
                 creation_field("/properties/dataFlows",
                                Json::array({{{"streams", streams}, {"destinations", Json::array({destination})}}}))};
  return rule;
}

engine::Resource collection_association(const Site& site, const ResourceId& rule) {
  engine::Resource association = claimed(
      site, site.managed_cluster.provided(types::collection_association, "ContainerInsightsExtension"), "association");
  association.rank = rank_of(Stage::AfterCluster, 1);
  association.needs.push_back(rule);
  association.fields = {mutable_field("/properties/dataCollectionRuleId", rule.text())};
  return association;
}

// Azure's reply lists every category, the others as disabled.
engine::Verdict same_enabled_logs(const Json& wanted, const Json& live) {
  const auto enabled_in = [](const Json& logs) {
    std::set<std::string> names;
    for (const Json& log : logs) {
      if (core::flag_at(log, "/enabled"))
        names.insert(core::lower(core::text_at(log, "/category") + core::text_at(log, "/categoryGroup")));
    }
    return names;
  };
  return {enabled_in(wanted) == enabled_in(live)};
}

engine::Resource diagnostic_setting(const Site& site, const config::Monitoring& monitoring) {
  Json logs = Json::array();
  for (const std::string& category : monitoring.logs) logs.push_back({{"category", category}, {"enabled", true}});

  engine::Resource setting = claimed(site, diagnostic_setting_id(site.managed_cluster), "diagnostic setting");
  setting.needs.emplace_back(monitoring.workspace);
  // A reply may lack the kind of table: github.com/Azure/azure-rest-api-specs/issues/22400.
  setting.fields = {mutable_field("/properties/workspaceId", monitoring.workspace),
                    compared(mutable_field("/properties/logs", logs), same_enabled_logs),
                    {.pointer = "/properties/logAnalyticsDestinationType",
                     .value = Json("Dedicated"),
                     .update_policy = engine::UpdatePolicy::WriteOnly}};
  return setting;
}

}  // namespace

ResourceId diagnostic_setting_id(const ResourceId& cluster) {
  return cluster.provided(types::diagnostic_setting, "azkctl");
}

void add_monitoring(engine::Graph& graph, const Site& site, const config::Monitoring& monitoring,
                    const std::optional<std::string>& region) {
  const ResourceId workspace(monitoring.workspace);
  const auto find = [&](const ResourceId& id) { return std::ranges::find(graph, id, &engine::Resource::id); };
  if (find(workspace) == graph.end()) graph.insert(find(site.managed_cluster), borrowed(site, workspace, "workspace"));
  if (!monitoring.logs.empty()) graph.push_back(diagnostic_setting(site, monitoring));
  if (!monitoring.container_insights) return;

  find(site.managed_cluster)->needs.push_back(workspace);
  const std::string place = region.value_or(core::text_at(engine::creation_body(*find(workspace)), "/location"));
  const engine::Resource rule =
      collection_rule(site, workspace, config::parse_region(place).value_or(site.cluster.location));
  graph.append_range(std::array{rule, collection_association(site, rule.id)});
}

}  // namespace azkctl::blueprint
