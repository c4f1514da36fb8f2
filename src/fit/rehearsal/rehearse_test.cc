// The plays are held to a real scheduler and eviction API in tests/e2e/test_rehearsal_differential.py. These cover the
// figures, the words and the remedies.
#include "fit/rehearsal/rehearse.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "config/decode.h"

namespace azkctl::rehearsal {
namespace {

using enum Move::Kind;

struct App {
  std::string_view name = "web";
  int replicas = 2;
  std::string_view cpu = "100m";
  std::string_view pod = "nodeSelector: {role: apps}";
  std::string_view budget;
  std::string_view kind = "Deployment";
};

std::string manifest(const App& app) {
  const std::string match = fmt::format("selector: {{matchLabels: {{app: {}}}}}", app.name);
  std::string text = fmt::format(
      "---\n{{apiVersion: apps/v1, kind: {}, metadata: {{name: {}}}, spec: {{{} {}, template: {{metadata: {{labels: "
      "{{app: {}}}}}, spec: {{containers: [{{name: a, resources: {{limits: {{cpu: {}}}}}}}], {}}}}}, {}}}}}\n",
      app.kind, app.name, app.kind == "DaemonSet" ? "" : fmt::format("replicas: {},", app.replicas), match, app.name,
      app.cpu, app.pod,
      app.kind == "StatefulSet" ? "volumeClaimTemplates: [{metadata: {name: d}, spec: {storageClassName: lrs}}]" : "");
  if (!app.budget.empty())
    text += fmt::format(
        "---\n{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {}}}, spec: {{{}, {}}}}}\n",
        app.name, app.budget, match);
  return text;
}

// The pool apps has these keys, and 1550m of CPU for workloads on each node. Only system pods may run on the other.
config::Cluster cluster_with(std::string_view keys) {
  return config::decode(
             fmt::format("metadata: {{name: shop}}\nspec: {{location: eastus2, nodePools: [{{name: system, vmSize: "
                         "Standard_D4s_v3, count: 2, taints: ['CriticalAddonsOnly=true:NoSchedule']}}, {{name: "
                         "apps, {}{}, {}}}]}}",
                         keys.contains("vmSize") ? "" : "vmSize: Standard_D2s_v3, ",
                         keys.contains("labels") ? "tags: {}" : "labels: {role: apps}", keys),
             "cluster.yaml")
      .clusters.at(0);
}

class Trial {
 public:
  Trial(std::string_view keys, const std::string& manifests) : cluster_(cluster_with(keys)) {
    std::vector<core::Diagnostic> found;
    const auto documents = workload::parse_documents(
        manifests +
            "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: lrs}, provisioner: "
            "disk.csi.azure.com, volumeBindingMode: WaitForFirstConsumer}",
        "work.yaml", found);
    scene = scene_of(placement::fit({.cluster = cluster_, .catalog = catalog_, .documents = documents}).value());
  }

  Rehearsal upgraded(int minors = 1) const { return changed(cluster_, upgrade_of(cluster_, minors)); }

  Rehearsal with_labels_and_taints(std::string_view keys) const {
    const config::Cluster after = cluster_with(keys);
    return changed(after, {{.kind = Relabel,
                            .pool = "apps",
                            .before = labelling_of(cluster_.node_pools[1]),
                            .after = labelling_of(after.node_pools[1])}});
  }

  Rehearsal shrunk(std::string_view keys, int count, Manner manner = {}) const {
    return changed(cluster_with(keys), {{.kind = Remove, .pool = "apps", .count = count, .manner = manner}});
  }

  Rehearsal replaced(std::string_view keys) const {
    const config::Cluster after = cluster_with(keys);
    const std::optional<int> count = after.node_pools[1].count;
    return changed(after, {{.pool = "tmp", .count = count, .temporary_for = "apps"},
                           {.kind = Remove, .pool = "apps"},
                           {.pool = "apps", .count = count},
                           {.kind = Remove, .pool = "tmp"}});
  }

  Rehearsal changed(const config::Cluster& after, const Moves& moves) const {
    Scene copy = scene;
    const Moves all = add_pools(copy, after, catalog_, moves);
    return rehearse(copy, all);
  }

  Pod& first_pod_of(std::string_view name) {
    return *std::ranges::find(scene.pods, name, [&](const Pod& pod) { return scene.workloads[pod.workload].name; });
  }

  Scene scene;

 private:
  catalog::Catalog catalog_;
  config::Cluster cluster_;
};

// Of the worst finding.
std::string told(const Rehearsal& rehearsal) {
  if (rehearsal.is_all_well()) return "all is well";
  const Finding& worst = rehearsal.findings.front();
  return fmt::format("{}: {}; {}", worst.is_outage ? "outage" : "warning", worst.sentence(), worst.remedy);
}

constexpr std::string_view apart =
    "nodeSelector: {role: apps}, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
    "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}";

TEST(Rehearsal, AnUpgradeUnderABudgetKeepsAPodReadyAndCountsTheMoves) {
  const Trial trial("count: 2", manifest({.pod = apart, .budget = "maxUnavailable: 1"}));
  const Rehearsal rehearsal = trial.upgraded();
  ASSERT_EQ(rehearsal.findings.size(), 1);
  const Finding& web = rehearsal.findings[0];
  EXPECT_EQ(std::tuple(web.verdict, web.ready, web.fewest_ready, web.moves), std::tuple(Verdict::Fine, 2, 1, 2));
  EXPECT_EQ(trial.upgraded(2).findings.at(0).moves, 4);
}

TEST(Rehearsal, ABriefGapIsOnlyAWarning) {
  EXPECT_EQ(
      told(Trial("count: 2", manifest({.replicas = 1})).upgraded()),
      "warning: Deployment default/web would have no ready pod while new ones start; run a second replica, with a "
      "PodDisruptionBudget");
  const Trial spot("count: 1, spot: {}",
                   manifest({.pod = "tolerations: [{operator: Exists}], nodeSelector: {role: apps}",
                             .budget = "maxUnavailable: 0"}));
  EXPECT_NE(spot.upgraded().findings.at(0).verdict, Verdict::Stuck);
}

TEST(Rehearsal, AFreshNodeHasNoTaintButThoseOfTheFile) {
  Trial trial("count: 1", manifest({}));
  for (NodeType& type : trial.scene.types) type.group.taints.push_back({"by", "hand", "NoSchedule"});
  EXPECT_FALSE(trial.upgraded().has_outage());
}

TEST(Rehearsal, ACordonedNodeIsNamed) {
  Trial trial("count: 2", manifest({.replicas = 1}));
  for (NodeType& type : trial.scene.types) type.group.taints.push_back(cordon_taint());
  const std::string own = trial.scene.nodes[trial.first_pod_of("web").node].name;
  EXPECT_TRUE(told(trial.changed(cluster_with("count: 1"), {{.kind = Remove, .pool = "apps", .nodes = {{own}}}}))
                  .ends_with("is cordoned; first uncordon that node"));
}

TEST(Rehearsal, ATaintThatEvictsLeavesNoPlace) {
  EXPECT_EQ(
      told(Trial("count: 2", manifest({.budget = "maxUnavailable: 0"}))
               .with_labels_and_taints("count: 2, taints: ['x=y:NoExecute']")),
      "outage: Deployment default/web would be left with no place, and 0 of 2 ready: the pod does not tolerate the "
      "taint "
      "x=y:NoExecute of pool apps; remove that taint, or first give the pod the toleration {key: x, value: \"y\", "
      "effect: "
      "NoExecute}");
  const std::string tolerant = manifest({.pod = "tolerations: [{key: x, operator: Exists}]"});
  EXPECT_TRUE(
      Trial("count: 2", tolerant).with_labels_and_taints("count: 2, taints: ['x=y:NoExecute']").findings.empty());
}

TEST(Rehearsal, ADroppedLabelOrANewTaintShowsAtTheNextRestart) {
  const Trial trial("count: 2", manifest({}));
  EXPECT_EQ(told(trial.with_labels_and_taints("count: 2, labels: {}")),
            "outage: Deployment default/web would have no place at its next restart: the pod asks for role=apps, which "
            "the nodes "
            "of pool apps would not have; keep that label on pool apps, or first change what the pod selects");
  const Finding tainted = trial.with_labels_and_taints("count: 2, taints: ['x:NoSchedule']").findings.at(0);
  EXPECT_EQ(std::tuple(tainted.verdict, tainted.fewest_ready, tainted.moves),
            std::tuple(Verdict::NoPlaceAtRestart, 2, 0));
  EXPECT_TRUE(trial.with_labels_and_taints("count: 2, labels: {role: apps, more: one}, taints: ['x:PreferNoSchedule']")
                  .findings.empty());
}

TEST(Rehearsal, ADaemonSetThatLosesEveryNodeToATaintIsAnOutage) {
  const Trial trial("count: 2", manifest({.kind = "DaemonSet"}));
  EXPECT_TRUE(trial.with_labels_and_taints("count: 2, labels: {}").has_outage());
  EXPECT_EQ(trial.with_labels_and_taints("count: 2, taints: ['x:NoSchedule']").findings.at(0).verdict,
            Verdict::NoPlaceAtRestart);
  EXPECT_TRUE(trial.replaced("count: 2, taints: ['x:NoSchedule']").has_outage());
  EXPECT_TRUE(trial.replaced("count: 2").findings.empty());
  EXPECT_TRUE(trial.shrunk("count: 0", 0).findings.empty());
}

TEST(Rehearsal, NarrowedZonesStrandTheDisksOfTheOthers) {
  const Trial trial("count: 3, zones: [1, 2, 3]", manifest({.replicas = 3, .pod = apart, .kind = "StatefulSet"}));
  const std::string words = told(trial.replaced("count: 3, zones: [1]"));
  EXPECT_TRUE(words.starts_with("outage: StatefulSet default/web would be left with no place, and ")) << words;
  EXPECT_TRUE(words.contains("the pod's disk is in eastus2-2") && words.contains("keep a node of pool apps in zone 2"))
      << words;
  EXPECT_FALSE(trial.replaced("count: 3, zones: [1, 2, 3], vmSize: Standard_D4s_v3").has_outage());
  EXPECT_FALSE(trial.replaced("count: 3, vmSize: Standard_D4s_v3").has_outage()) << "omitted zones stay";
}

TEST(Rehearsal, NodesAreDrainedInTheOrderOfTheirNames) {
  const Trial trial("count: 3", manifest({.replicas = 3, .pod = apart, .budget = "maxUnavailable: 1"}));
  EXPECT_EQ(trial.shrunk("count: 1", 1).findings.at(0).node, "aks-apps-00000000-vmss000002");
}

TEST(Rehearsal, APodThatSelectsItsPoolByNameCannotUseTheTemporaryOne) {
  EXPECT_EQ(
      told(Trial("count: 2", manifest({.replicas = 1, .pod = "nodeSelector: {agentpool: apps}"})).replaced("count: 2")),
      "outage: Deployment default/web would wait for a node, with 0 of 1 ready: the pod selects pool apps by name, so "
      "it "
      "cannot run on the temporary pool tmp; first add a label to the pool, and have the pod select that label");
}

TEST(Rehearsal, TheRemedyIsTheFewestNodesThatWouldDo) {
  const std::string large = manifest({.replicas = 5, .cpu = "1"});
  EXPECT_TRUE(told(Trial("count: 6", large).shrunk("count: 2", 2)).ends_with("; give pool apps count: 5"));
  EXPECT_FALSE(Trial("count: 6", large).shrunk("count: 5", 5).has_outage());
  EXPECT_TRUE(told(Trial("count: 6", large).shrunk("autoscale: {min: 1, max: 3}", 3)).ends_with("autoscale.max: 5"));
  EXPECT_TRUE(told(Trial("count: 2, vmSize: Standard_D8s_v3", manifest({.cpu = "3"})).replaced("count: 2"))
                  .ends_with("give pool apps larger nodes, or lower the pod's requests"));
}

TEST(Rehearsal, TheAutoscalerMakesUpForNodesThatGo) {
  const Rehearsal rehearsal =
      Trial("count: 3", manifest({.replicas = 3, .cpu = "1"})).shrunk("autoscale: {min: 1, max: 4}", 1);
  EXPECT_FALSE(rehearsal.has_outage()) << told(rehearsal);
  EXPECT_EQ(rehearsal.findings.at(0).verdict, Verdict::Waits);
  EXPECT_TRUE(told(rehearsal).contains("raise autoscale.min of pool apps")) << told(rehearsal);
  EXPECT_EQ(rehearsal.grown, (std::map<std::string, int>{{"apps", 3}}));
}

TEST(Rehearsal, EveryBudgetThatAllowsNoEvictionIsNamedWithItsNode) {
  const Trial trial("count: 2",
                    manifest({.replicas = 1, .cpu = "1", .budget = "minAvailable: 1"}) +
                        manifest({.name = "api", .replicas = 1, .cpu = "1", .budget = "maxUnavailable: 0"}));
  const Rehearsal rehearsal = trial.upgraded();
  EXPECT_EQ(
      told(rehearsal),
      "outage: Deployment default/web would stop the drain of aks-apps-00000000-vmss000000: the PodDisruptionBudget "
      "default/web keeps 1 pod ready, and has 1 ready now; give the budget maxUnavailable: 1, or run more replicas "
      "than its "
      "minAvailable");
  EXPECT_EQ(rehearsal.findings.at(1).node, "aks-apps-00000000-vmss000001");
  EXPECT_FALSE(trial.shrunk("count: 2", 2).has_outage());
}

TEST(Rehearsal, ABudgetSticksOnceThePodBeforeHasNoPlace) {
  const std::string full = manifest({.replicas = 4, .cpu = "700m", .budget = "maxUnavailable: 1"});
  const std::string words = told(Trial("count: 2, maxUnavailable: 1", full).upgraded());
  EXPECT_TRUE(
      words.contains(
          "keeps 3 pods ready, and the pod that was evicted finds no place: in pool apps, the pod needs 700m CPU") &&
      words.ends_with("give pool apps maxSurge: 1 in place of maxUnavailable"))
      << words;
  EXPECT_EQ(told(Trial("count: 2, maxSurge: 1", full).upgraded()), "all is well");
}

TEST(Rehearsal, AZonalDiskWaitsForItsNodeWhereTheSurgeLiesElsewhere) {
  const Trial trial("count: 3, zones: [1, 2, 3]",
                    manifest({.replicas = 3, .pod = apart, .budget = "maxUnavailable: 1", .kind = "StatefulSet"}));
  const Finding finding = trial.upgraded().findings.at(0);
  EXPECT_EQ(std::tuple(finding.verdict, finding.is_outage, finding.fewest_ready), std::tuple(Verdict::Waits, false, 2));
}

TEST(Rehearsal, WhatIsAlreadyBrokenBlocksNothing) {
  EXPECT_FALSE(Trial("count: 2", manifest({.replicas = 5, .cpu = "1"})).upgraded().has_outage());

  Trial crashing("count: 1", manifest({.replicas = 1}));
  crashing.first_pod_of("web").health = Health::Unready;
  EXPECT_EQ(told(crashing.with_labels_and_taints("count: 1, taints: ['x:NoExecute']")), "all is well");

  Trial unlabelled("count: 2", manifest({}));
  for (NodeType& type : unlabelled.scene.types) type.group.labels.erase("role");
  EXPECT_EQ(
      told(unlabelled.changed(cluster_with("count: 2"), {{.kind = Relabel, .pool = "apps", .after = {{{"a", "b"}}}}})),
      "all is well");
}

TEST(Rehearsal, AnUnreadyPodIsEvictedAsItsBudgetsPolicySays) {
  Trial trial("count: 1", manifest({.replicas = 1, .budget = "minAvailable: 1"}));
  trial.first_pod_of("web").health = Health::Unready;
  EXPECT_TRUE(told(trial.upgraded()).ends_with("unhealthyPodEvictionPolicy: AlwaysAllow"));
  trial.scene.budgets[0].evicts_unready = true;
  EXPECT_EQ(told(trial.upgraded()), "all is well");
}

TEST(Rehearsal, APodWithoutAControllerStopsOurDrainAndIsLostInAzures) {
  const Trial trial("count: 1",
                    "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a}]}}\n");
  EXPECT_EQ(trial.replaced("count: 1").findings.at(0).verdict, Verdict::Stuck);
  EXPECT_TRUE(told(trial.upgraded()).starts_with("outage: Pod default/web would be left with no place"));
  EXPECT_TRUE(told(trial.shrunk("count: 0", 0, {.may_lose_bare_pods = true})).starts_with("warning: "));
}

TEST(Rehearsal, APodOfHigherPriorityTakesThePlaceOfAnother) {
  const Trial trial("count: 2", manifest({.name = "spare", .replicas = 1, .cpu = "1", .pod = "priority: -1"}) +
                                    manifest({.replicas = 1, .cpu = "1", .pod = "priority: 5"}));
  const Rehearsal rehearsal = trial.changed(
      cluster_with("count: 1"), {{.kind = Remove, .pool = "apps", .nodes = {{"aks-apps-00000000-vmss000000"}}}});
  EXPECT_TRUE(told(rehearsal).starts_with("outage: Deployment default/spare would be left with no place"))
      << told(rehearsal);
  EXPECT_EQ(rehearsal.findings.at(1).verdict, Verdict::Gap);
}

TEST(Rehearsal, AFreshNodeLacksALabelThatWasSetByHand) {
  Trial trial("count: 2, labels: {role: apps, disk: fast}", manifest({.pod = "nodeSelector: {disk: fast}"}));
  const config::Cluster file = cluster_with("count: 2");
  EXPECT_FALSE(trial.changed(file, upgrade_of(file, 1)).has_outage()) << "something gives it to every node";
  for (NodeType& type : trial.scene.types) type.labels_by_hand = {"disk"};
  EXPECT_TRUE(told(trial.changed(file, upgrade_of(file, 1))).contains("write that label into pool apps"));
}

TEST(Rehearsal, NodeAutoProvisioningServesAPodUnlessItSelectsALabelOfThePool) {
  config::Cluster after = cluster_with("count: 0");
  after.control_plane.aks.node_auto_provisioning.emplace();
  const Moves removal{{.kind = Remove, .pool = "apps"}};
  const std::string words = told(Trial("count: 2", manifest({.pod = ""})).changed(after, removal));
  EXPECT_TRUE(words.starts_with("warning: ") && words.contains("auto-provisioning adds a node")) << words;
  EXPECT_TRUE(Trial("count: 2", manifest({})).changed(after, removal).has_outage());
}

TEST(Rehearsal, ALargeClusterFindsItsOnlyFreeNode) {
  const Trial trial("count: 300", manifest({.replicas = 300, .cpu = "1", .budget = "maxUnavailable: 10%"}));
  const Finding finding = trial.upgraded().findings.at(0);
  EXPECT_EQ(std::tuple(finding.verdict, finding.fewest_ready), std::tuple(Verdict::Fine, 270));
}

}  // namespace
}  // namespace azkctl::rehearsal
