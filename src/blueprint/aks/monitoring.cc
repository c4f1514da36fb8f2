// What carries an AKS cluster's logs to a Log Analytics workspace, and its metrics to an Azure Monitor workspace.

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "blueprint/aks/features.h"
#include "blueprint/claims.h"
#include "blueprint/declare.h"
#include "blueprint/entries.h"
#include "config/scalars.h"

namespace azkctl::blueprint {
namespace {

// A rule or an endpoint, which must lie in its workspace's region.
engine::Resource collector(const Site& site, std::string_view type, std::string name, const ResourceId& workspace,
                           const std::string& region) {
  const bool is_rule = type == types::collection_rule;
  name.resize(std::min<std::size_t>(name.size(), is_rule ? 64 : 44));
  name.erase(name.find_last_not_of("-_") + 1);
  engine::Resource resource =
      located(site, site.group.provided(type, name), is_rule ? "collection rule" : "collection endpoint");
  resource.holder = claim_holder_id(site);
  resource.rank = rank_of(Stage::AfterCluster);
  resource.needs = {site.group, resource.holder, workspace};
  resource.fields = {creation_field("/location", region), creation_field("/kind", "Linux")};
  return resource;
}

// With managed-identity sign-in, the agent sends nothing until a rule in the workspace's region is associated with the
// cluster. The names are those of `az aks enable-addons`, so that other tools find the two:
// github.com/Azure/azure-cli/blob/dev/src/azure-cli/azure/cli/command_modules/acs/addonconfiguration.py.
engine::Resource collection_rule(const Site& site, const ResourceId& workspace, const std::string& region) {
  constexpr auto destination = "la-workspace";
  const Json streams = Json::array({"Microsoft-ContainerInsights-Group-Default"});
  const Json source{{"name", "ContainerInsightsExtension"},
                    {"extensionName", "ContainerInsights"},
                    {"streams", streams},
                    {"extensionSettings", {{"dataCollectionSettings", {{"enableContainerLogV2", true}}}}}};

  engine::Resource rule =
      collector(site, types::collection_rule, fmt::format("MSCI-{}-{}", region, site.cluster.name), workspace, region);
  // What it collects is sent only once, so that it can be tuned for cost afterwards.
  rule.fields.append_range(
      std::array{mutable_field("/properties/destinations/logAnalytics",
                               Json::array({{{"name", destination}, {"workspaceResourceId", workspace.text()}}})),
                 creation_field("/properties/dataSources/extensions", Json::array({source})),
                 creation_field("/properties/dataFlows",
                                Json::array({{{"streams", streams}, {"destinations", Json::array({destination})}}}))});
  return rule;
}

// As `az aks update --enable-azure-monitor-metrics` makes it:
// github.com/Azure/azure-cli/tree/dev/src/azure-cli/azure/cli/command_modules/acs/azuremonitormetrics/dc.
engine::Resource metrics_rule(const Site& site, const std::string& name, const ResourceId& endpoint,
                              const ResourceId& workspace, const std::string& region) {
  constexpr auto destination = "MonitoringAccount1";
  const Json streams = Json::array({"Microsoft-PrometheusMetrics"});
  engine::Resource rule = collector(site, types::collection_rule, name, workspace, region);
  rule.rank = rank_of(Stage::AfterCluster, 1);
  rule.needs.push_back(endpoint);
  rule.fields.append_range(
      std::array{creation_field("/properties/dataCollectionEndpointId", endpoint.text()),
                 mutable_field("/properties/destinations/monitoringAccounts",
                               Json::array({{{"name", destination}, {"accountResourceId", workspace.text()}}})),
                 creation_field("/properties/dataSources/prometheusForwarder",
                                Json::array({{{"name", "PrometheusDataSource"}, {"streams", streams}}})),
                 creation_field("/properties/dataFlows",
                                Json::array({{{"streams", streams}, {"destinations", Json::array({destination})}}}))});
  return rule;
}

engine::Resource collection_association(const Site& site, std::string_view name, const engine::Resource& collecting) {
  const ResourceId& rule = collecting.id;
  engine::Resource association =
      claimed(site, site.managed_cluster.provided(types::collection_association, name), "association");
  association.rank = collecting.rank + 1;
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

engine::Resource diagnostic_setting(const Site& site, const config::Monitoring& monitoring,
                                    const ResourceId& workspace) {
  Json logs = Json::array();
  for (const std::string& category : monitoring.logs) logs.push_back({{"category", category}, {"enabled", true}});

  engine::Resource setting = claimed(site, diagnostic_setting_id(site.managed_cluster), "diagnostic setting");
  setting.origin = "spec.controlPlane.aks.monitoring";
  setting.needs.push_back(workspace);
  // A reply may lack the kind of table: github.com/Azure/azure-rest-api-specs/issues/22400.
  setting.fields = {mutable_field("/properties/workspaceId", workspace.text()),
                    compared(mutable_field("/properties/logs", logs), same_enabled_logs),
                    {.pointer = "/properties/logAnalyticsDestinationType",
                     .value = Json("Dedicated"),
                     .update_policy = engine::UpdatePolicy::WriteOnly}};
  return setting;
}

// Makes sure that the workspace is in the graph, and returns its region.
std::string add_workspace(engine::Graph& graph, const Site& site, const ResourceId& workspace, const Inputs& inputs) {
  const auto find = [&](const ResourceId& id) { return std::ranges::find(graph, id, &engine::Resource::id); };
  if (find(workspace) == graph.end()) graph.insert(find(site.managed_cluster), borrowed(site, workspace, "workspace"));
  const std::string place = inputs.workspace_regions.contains(workspace)
                                ? inputs.workspace_regions.at(workspace)
                                : core::text_at(engine::creation_body(*find(workspace)), "/location");
  return config::parse_region(place).value_or(site.cluster.location);
}

}  // namespace

ResourceId diagnostic_setting_id(const ResourceId& cluster) {
  return cluster.provided(types::diagnostic_setting, "azkctl");
}

void add_monitoring(engine::Graph& graph, const Site& site, const config::Monitoring& monitoring,
                    const Inputs& inputs) {
  const ResourceId workspace = linked(site, monitoring.workspace);
  const std::string region = add_workspace(graph, site, workspace, inputs);
  if (!monitoring.logs.empty()) graph.push_back(diagnostic_setting(site, monitoring, workspace));
  if (!monitoring.container_insights) return;

  std::ranges::find(graph, site.managed_cluster, &engine::Resource::id)->needs.push_back(workspace);
  const engine::Resource rule = collection_rule(site, workspace, region);
  graph.append_range(std::array{rule, collection_association(site, log_association, rule)});
}

void add_metrics(engine::Graph& graph, const Site& site, const ResourceId& workspace, const Inputs& inputs) {
  const std::string region = add_workspace(graph, site, workspace, inputs);
  std::string name = fmt::format("MSProm-{}-{}", region, site.cluster.name);
  std::ranges::replace(name, '_', '-');
  engine::Resource endpoint = collector(site, types::collection_endpoint, name, workspace, region);
  endpoint.fields.push_back(creation_field("/properties/networkAcls/publicNetworkAccess", "Enabled"));
  const engine::Resource rule = metrics_rule(site, name, endpoint.id, workspace, region);
  graph.append_range(std::array{endpoint, rule, collection_association(site, metrics_association, rule)});
}

}  // namespace azkctl::blueprint
