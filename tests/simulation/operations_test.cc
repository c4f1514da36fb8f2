// Maintenance windows, monitoring, AKS's add-ons, stopping and starting, and deletion protection.

#include <random>

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

const std::string node_os_window = shop_cluster + "/maintenanceConfigurations/aksManagedNodeOSUpgradeSchedule";
const std::string log_setting = shop_cluster + "/providers/Microsoft.Insights/diagnosticSettings/azkctl";
const std::string insights_association =
    shop_cluster + "/providers/Microsoft.Insights/dataCollectionRuleAssociations/ContainerInsightsExtension";
const std::string sunday_window = "maintenance: {nodeOs: {day: Sunday, start: '02:00'}}";

std::string workspace_in(const std::string& region) {
  return "/resourceGroups/watch/providers/Microsoft.OperationalInsights/workspaces/" + region;
}

void lay_workspaces(World& world) {
  world.put("/resourceGroups/watch", "{location: eastus2}");
  for (const std::string region : {"eastus2", "westeurope"})
    world.put(workspace_in(region), "{location: " + region + "}");
}

std::string monitored(const std::string& region, const std::string& keys = "logs: [guard]") {
  return fmt::format("monitoring: {{workspace: /subscriptions/{}{}, {}}}", local::azure::subscription_id,
                     workspace_in(region), keys);
}

const std::string fully_operated = shop_with_aks(
    sunday_window + ", " + monitored("eastus2") +
    ", nodeOsChannel: SecurityPatch, keyVaultSecrets: {rotation: 5m}, azurePolicy: true, appRouting: {nginx: "
    "Internal}, "
    "keda: true, autoscaler: {expander: least-waste, scanInterval: 20s, ignoreDaemonsetsUtilization: true}");
const std::string operated_otherwise = shop_with_aks("maintenance: {upgrades: {start: '01:00'}}, keda: false, " +
                                                     monitored("westeurope", "logs: [kube-audit-admin]"));

// What the file decides, without what Azure makes up. A setting that is off counts as one that was never on.
Json operated_state(World& world) {
  Json state{{"tags", world.get(shop_cluster, "/tags")}};
  for (const std::string feature :
       {"addonProfiles/omsagent", "addonProfiles/azurepolicy", "ingressProfile/webAppRouting",
        "addonProfiles/azureKeyvaultSecretsProvider", "workloadAutoScalerProfile/keda"})
    state[feature] = world.get(shop_cluster, "/properties/" + feature + "/enabled") == true;
  state["channel"] = world.get(shop_cluster, "/properties/autoUpgradeProfile/nodeOSUpgradeChannel");
  for (const core::Document& resource : world.all()) {
    const std::string type = core::lower(core::text_at(*resource, "/type"));
    if (type.starts_with("microsoft.insights/") || type.ends_with("configurations") || type.ends_with("identities"))
      state[type].push_back(type.ends_with("ipconfigurations") ? Json() : core::at(*resource, "/name"));
  }
  return state;
}

TEST_F(Simulation, EveryOperationsKeyIsWrittenAndGoesWithItsLine) {
  lay_workspaces(*this);
  converge(fully_operated);
  const Json on = get(shop_cluster, "/properties");
  EXPECT_EQ(on["autoUpgradeProfile"]["nodeOSUpgradeChannel"], "SecurityPatch");
  EXPECT_EQ(on["addonProfiles"]["omsagent"]["config"]["useAADAuth"], "true");
  EXPECT_EQ(on["addonProfiles"]["azureKeyvaultSecretsProvider"]["config"],
            json_of("{enableSecretRotation: 'true', rotationPollInterval: 5m}"));
  EXPECT_EQ(on["ingressProfile"]["webAppRouting"]["nginx"]["defaultIngressControllerType"], "Internal");
  EXPECT_EQ(on["autoScalerProfile"]["scan-interval"], "20s");
  EXPECT_EQ(on["autoScalerProfile"]["ignore-daemonsets-utilization"], true);
  EXPECT_EQ(get(node_os_window, "/properties/maintenanceWindow/schedule"),
            json_of("{weekly: {intervalWeeks: 1, dayOfWeek: Sunday}}"));
  EXPECT_EQ(get(insights_association, "/properties/dataCollectionRuleId"), all(types::collection_rule).at(0)->at("id"));
  EXPECT_EQ(get(log_setting, "/properties/logAnalyticsDestinationType"), "Dedicated");

  converge(shop());
  World plain;
  ASSERT_EQ(plain.apply(shop()).error(), "");
  EXPECT_EQ(operated_state(*this), operated_state(plain));
  EXPECT_EQ(get(shop_cluster, "/properties/autoScalerProfile/scan-interval"), "10s");
  EXPECT_EQ(get(shop_cluster, "/properties/autoScalerProfile/expander"), "random");
}

TEST_F(Simulation, AnAddonThatSomeoneElseTurnedOnStaysOnInItsOwnSpelling) {
  converge(shop());
  edit(shop_cluster,
       "{properties: {addonProfiles: {azurePolicy: {enabled: true}}, autoScalerProfile: {expander: priority}}}");
  converge(shop_with_aks("autoscaler: {scanInterval: 30s}"));
  EXPECT_EQ(get(shop_cluster, "/properties/addonProfiles/azurePolicy/enabled"), true);
  EXPECT_EQ(get(shop_cluster, "/properties/autoScalerProfile/expander"), "priority");

  converge(shop_with_aks("azurePolicy: false"));
  EXPECT_EQ(get(shop_cluster, "/properties/addonProfiles"), json_of("{azurePolicy: {enabled: false, config: null}}"));
}

TEST_F(Simulation, AWindowChangesItsKindLongAfterItsStartDate) {
  converge(shop_with_aks(
      "maintenance: {nodeOs: {day: Sunday, start: '2:00', except: [{from: 2030-12-23, to: 2031-01-03}]}}"));
  ASSERT_TRUE(clock.sleep_for(std::chrono::days(3), {}));
  converge(
      shop_with_aks("maintenance: {nodeOs: {dayOfMonth: 3, every: 2, start: '03:30', hours: 6, utcOffset: '+05:30'}}"));

  EXPECT_EQ(writes.size(), 1);
  Json window = get(node_os_window, "/properties/maintenanceWindow");
  window.erase("startDate");
  EXPECT_EQ(window, json_of("{schedule: {absoluteMonthly: {intervalMonths: 2, dayOfMonth: 3}}, startTime: '03:30', "
                            "durationHours: 6, utcOffset: '+05:30'}"));
}

TEST_F(Simulation, SomeoneElsesWindowIsNeitherOverwrittenNorDeleted) {
  converge(shop());
  put(node_os_window,
      "{properties: {maintenanceWindow: {schedule: {daily: {intervalDays: 1}}, durationHours: 4, startTime: "
      "'05:00'}}}");
  const Json theirs = get(node_os_window);

  EXPECT_TRUE(apply(shop_with_aks(sunday_window)).error().contains("Azure allows only this name"));
  converge(shop(), true);
  EXPECT_EQ(get(node_os_window), theirs);
}

TEST_F(Simulation, TheCollectionRuleFollowsTheWorkspacesRegionAndKeepsItsTuning) {
  EXPECT_TRUE(
      apply(fully_operated).error().contains("the file lists this resource as existing, but it is not found in Azure"));
  EXPECT_TRUE(writes.empty());
  lay_workspaces(*this);
  const Lines before = ids();
  converge(fully_operated);
  const std::string rule = shop_group + "/providers/Microsoft.Insights/dataCollectionRules/MSCI-eastus2-shop";
  edit(rule, "{properties: {dataFlows: [{streams: [Microsoft-KubeEvents], destinations: [la-workspace]}]}}");
  EXPECT_EQ(plan(fully_operated).changes(), Lines());

  converge(operated_otherwise);
  ASSERT_EQ(all(types::collection_rule).size(), 1);
  EXPECT_EQ(all(types::collection_rule)[0]->at("location"), "westeurope");

  // Azure keeps a diagnostic setting when its resource goes, and applies it to the next one of that name.
  EXPECT_EQ(destroy(operated_otherwise).error(), "");
  EXPECT_TRUE(writes.at(0).url.contains("/Microsoft.Insights/") || writes.at(0).url.contains("/maintenance"));
  EXPECT_TRUE(
      std::ranges::any_of(writes, [](const http::Request& each) { return each.url.contains("/diagnosticSettings/"); }));
  EXPECT_EQ(ids(), before);
}

TEST_F(Simulation, AppRoutingGetsAndLosesItsRoleOnAZone) {
  const std::string zone = "/resourceGroups/watch/providers/Microsoft.Network/privateDnsZones/shop.internal";
  lay_workspaces(*this);
  put(zone, "{location: global}");
  converge(shop_with_aks(
      fmt::format("appRouting: {{dnsZones: [/subscriptions/{}{}]}}", local::azure::subscription_id, zone)));
  const auto holders_on_zone = [&] {
    Json holders = Json::array();
    for (const core::Document& role : all(types::role_assignment)) {
      if (core::text_at(*role, "/id").contains("shop.internal"))
        holders.push_back(core::at(*role, "/properties/principalId"));
    }
    return holders;
  };
  EXPECT_EQ(holders_on_zone(),
            Json::array({get(shop_cluster, "/properties/ingressProfile/webAppRouting/identity/objectId")}));

  converge(shop_with_aks("appRouting: {}"));
  EXPECT_EQ(holders_on_zone(), Json::array());
  EXPECT_TRUE(get(shop_cluster, "/properties/ingressProfile/webAppRouting/dnsZoneResourceIds").empty());
}

TEST_F(Simulation, TheWorkspaceMayBeOneOfTheFilesResources) {
  const std::string file = shop_with_aks(
      fmt::format("monitoring: {{workspace: /subscriptions/{}{}/providers/{}/logs, logs: [guard]}}",
                  local::azure::subscription_id, shop_group, types::workspace),
      fmt::format("resources: [{{name: logs, type: {}, apiVersion: 2023-09-01, body: {{location: westeurope}}}}]",
                  types::workspace));
  converge(file);
  EXPECT_EQ(all(types::collection_rule).at(0)->at("location"), "westeurope");
  EXPECT_EQ(destroy(file, true).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(Simulation, APlanWarnsOfAChannelThatReimages) {
  converge(shop());
  EXPECT_EQ(plan(shop_with_aks("nodeOsChannel: None")).plan.warnings.texts(), Lines());
  EXPECT_EQ(plan(shop_with_aks("nodeOsChannel: Unmanaged")).plan.warnings.texts(),
            Lines({"cluster shop: AKS reimages every node for this change of spec.controlPlane.aks.nodeOsChannel",
                   "the plan's effect on the workloads of shop is not checked: no Kubernetes runs here"}));
}

TEST_F(Simulation, AnySequenceOfOperationsEditsEndsAsAFreshCreateWould) {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
  const auto one_of = [&](const Lines& choices) {
    const std::size_t index = random() % (choices.size() + 1);
    return index < choices.size() ? choices[index] + ", " : "";
  };
  lay_workspaces(*this);
  for (int edits = rounds(5, 200); edits > 0 && !HasFailure(); --edits) {
    std::string keys =
        one_of({sunday_window, "maintenance: {nodeOs: {start: '04:00'}, releases: {day: Friday, start: '20:00'}}"});
    keys += one_of({monitored("eastus2"), monitored("westeurope", "logs: []"),
                    monitored("westeurope", "containerInsights: false, logs: [kube-audit]")});
    keys += one_of({"keyVaultSecrets: {}", "keyVaultSecrets: {rotation: 1h}"});
    keys += one_of({"appRouting: {}", "nodeOsChannel: None", "azurePolicy: true", "keda: true"});
    const std::string file = shop_with_aks(keys, fmt::format("deletionProtection: {}", random() % 2 == 0));
    converge(file);
    World fresh;
    lay_workspaces(fresh);
    ASSERT_EQ(fresh.apply(file).error(), "");
    EXPECT_EQ(operated_state(*this), operated_state(fresh)) << file;
  }
}

// Creating, changing and destroying, each as a run that may be disturbed.
const std::vector<std::function<Attempt(World&)>> operated_life{
    [](World& world) { return world.apply(fully_operated); },
    [](World& world) { return world.apply(operated_otherwise); },
    [](World& world) { return world.stop_cluster(operated_otherwise); },
    [](World& world) { return world.start_cluster(operated_otherwise); },
    [](World& world) { return world.destroy(operated_otherwise); },
};

std::vector<Json> undisturbed_life(int& most_changes) {
  World world;
  lay_workspaces(world);
  std::vector<Json> states;
  for (const auto& command : operated_life) {
    EXPECT_EQ(command(world).error(), "");
    most_changes = std::max(most_changes, world.changes_sent);
    states.push_back({operated_state(world), world.get(shop_cluster, "/properties/powerState")});
  }
  return states;
}

TEST(Operating, AKillAfterEachWriteAndARerunEndAsAnUndisturbedRun) {
  int most_changes = 0;
  const std::vector<Json> expected = undisturbed_life(most_changes);
  for (int fatal = 1; fatal <= most_changes && !HasFailure(); ++fatal) {
    World world;
    lay_workspaces(world);
    for (std::size_t i = 0; i < operated_life.size(); ++i) {
      SCOPED_TRACE(fmt::format("run {} killed after write {}", i, fatal));
      world.kill_after = fatal;
      operated_life[i](world);
      EXPECT_EQ(operated_life[i](world).error(), "");
      EXPECT_EQ(Json({operated_state(world), world.get(shop_cluster, "/properties/powerState")}), expected[i]);
      EXPECT_EQ(operated_life[i](world).changes(), Lines());
    }
  }
}

TEST(Operating, LostRepliesAndRefusalsAreAbsorbed) {
  int most_changes = 0;
  const std::vector<Json> expected = undisturbed_life(most_changes);
  for (int seed = 0; seed < rounds(2, 100) && !HasFailure(); ++seed) {
    World world;
    lay_workspaces(world);
    std::set<std::string> answered;
    world.wire = [&, random = std::mt19937(seed)](const http::Request& request,
                                                  const auto& deliver) mutable -> Result<http::Response> {
      if (random() % 10 == 0) return http::Response{.status = 503};
      Result<http::Response> response = deliver();
      if (request.method == "GET" || !answered.insert(request.method + request.url).second) return response;
      return fail("connection reset", {}, core::codes::unreachable);
    };
    for (std::size_t i = 0; i < operated_life.size(); ++i) {
      SCOPED_TRACE(fmt::format("run {} with seed {}", i, seed));
      EXPECT_EQ(operated_life[i](world).error(), "");
      EXPECT_EQ(Json({operated_state(world), world.get(shop_cluster, "/properties/powerState")}), expected[i]);
    }
  }
}

TEST_F(DayTwo, AStoppedClusterIsPlannedForButNotChangedUntilItIsStarted) {
  const std::string file = aks_file("vmSize: Standard_D4ds_v5, count: 1");
  change_to(file);
  EXPECT_EQ(stop_cluster(file).error(), "");
  EXPECT_EQ(get(shop_pool("work"), "/properties/count"), 0);
  EXPECT_EQ(stop_cluster(file).plan.notes.texts(), Lines({"cluster shop is stopped already"}));

  kubernetes_wire = [](const http::Request& request, const auto& deliver) {
    ADD_FAILURE() << "a stopped cluster was asked for " << request.url;
    return deliver();
  };
  const Attempt idle = apply(file);
  EXPECT_EQ(idle.changes(), Lines());
  EXPECT_EQ(idle.plan.notes.texts(), Lines({"cluster shop is stopped; `azkctl start` starts it"}));
  for (const std::string& changed : {aks_file("vmSize: Standard_D8ds_v5, count: 1"), shop(), shop("tags: {a: b}")}) {
    EXPECT_TRUE(apply(changed, true).error().contains("run `azkctl start` first")) << changed;
    EXPECT_EQ(changes_sent, 0);
  }
  kubernetes_wire = nullptr;

  EXPECT_EQ(start_cluster(file).error(), "");
  EXPECT_EQ(nodes().size(), 3);
  expect_at_rest(*this, file);
}

TEST_F(DayTwo, AStopYieldsToAnotherRunAndLeavesNoLeaseBehind) {
  change_to(shop());
  give_lease_to("kim@laptop");
  EXPECT_TRUE(stop_cluster(shop()).error().starts_with("kim@laptop has been changing the cluster"));
  EXPECT_EQ(changes_sent, 0);

  kubernetes_wire = nullptr;
  Json holder_at_stop;
  wire = [&](const http::Request& request, const auto& deliver) {
    if (request.url.contains("/stop?")) holder_at_stop = kubernetes.objects.at(lease_object)["spec"]["holderIdentity"];
    return deliver();
  };
  EXPECT_EQ(stop_cluster(shop()).error(), "");
  EXPECT_EQ(holder_at_stop, "");
}

TEST_F(Simulation, AStoppedClusterIsDestroyedWithItsWindows) {
  const std::string file = shop_with_aks(sunday_window);
  converge(file);
  ASSERT_EQ(stop_cluster(file).error(), "");
  EXPECT_TRUE(apply(shop()).error().contains("run `azkctl start` first"));
  EXPECT_EQ(destroy(file).error(), "");
  EXPECT_EQ(ids(), Lines());
}

TEST_F(DayTwo, AStopIsRefusedWhileTenantsWouldLoseTheirControlPlane) {
  ASSERT_EQ(apply(tenant_file("count: 1, vmSize: Standard_D4ds_v5")).error(), "");
  EXPECT_TRUE(stop_cluster(hub_file()).error().contains("the tenant shop (group shop) would stop too"));
  EXPECT_EQ(changes_sent, 0);
  options.allow_outage = true;
  EXPECT_EQ(stop_cluster(hub_file()).error(), "");
}

TEST_F(Simulation, OnlyAnAksClusterOfOursIsStopped) {
  EXPECT_TRUE(stop_cluster(shop()).error().contains("it does not exist"));
  EXPECT_TRUE(stop_cluster(kubeadm_file("vmSize: Standard_D4ds_v5")).error().contains("only an AKS cluster"));
  converge(shop());
  edit(shop_cluster, "{tags: {azkctl-owner: null}}");
  EXPECT_TRUE(stop_cluster(shop()).error().contains("not have this file's ownership tag"));
  EXPECT_EQ(get(shop_cluster, "/properties/powerState/code"), "Running");
}

TEST_F(Simulation, AProtectedClustersPoolsCanStillBePruned) {
  converge(shop_with_work("count: 1", "deletionProtection: true"));
  EXPECT_EQ(converge(shop("deletionProtection: true"), true).changes(), Lines({"delete pool work"}));
}

}  // namespace
}  // namespace azkctl::simulation
