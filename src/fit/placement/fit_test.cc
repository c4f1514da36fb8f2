// The filters and scores are held to the real scheduler's in tests/e2e/test_fit_differential.py. These cover the rest.
#include "fit/placement/fit.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/core/text.h"
#include "catalog/search.h"
#include "config/decode.h"
#include "fit/placement/node_cost.h"

namespace azkctl::placement {
namespace {

constexpr std::string_view reserved_pool =
    "{name: system, vmSize: Standard_D4s_v3, count: 2, taints: ['CriticalAddonsOnly=true:NoSchedule']}";
constexpr std::string_view on_spot = "tolerations: [{key: kubernetes.azure.com/scalesetpriority, operator: Exists}]";
constexpr std::string_view own_disk =
    "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: local}}]";
constexpr std::string_view local_disks =
    "---\n{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: "
    "disk.csi.azure.com, "
    "volumeBindingMode: WaitForFirstConsumer}\n";

struct App {
  std::string_view name = "web";
  int replicas = 1;
  std::string_view asks = "cpu: 1";
  std::string_view pod;
  std::string_view kind = "Deployment";
  std::string_view more;
};

std::string manifest(const App& app) {
  return fmt::format(
      "---\n{{apiVersion: apps/v1, kind: {0}, metadata: {{name: {1}}}, spec: {{{2} selector: {{matchLabels: {{app: "
      "{1}}}}}, template: "
      "{{metadata: {{labels: {{app: {1}}}}}, spec: {{containers: [{{name: a, resources: {{limits: {{{3}}}}}}}], "
      "{4}}}}}, {5}}}}}\n",
      app.kind, app.name, app.kind == "DaemonSet" ? "" : fmt::format("replicas: {},", app.replicas), app.asks, app.pod,
      app.more);
}

std::string zone_spread(std::string_view more = "") {
  return fmt::format(
      "topologySpreadConstraints: [{{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: "
      "DoNotSchedule, labelSelector: {{matchLabels: {{app: web}}}}, {}}}]",
      more);
}

struct Asking {
  std::string_view lose;
  bool peak = false;
  bool suggest = false;
  std::string_view plane;  // Empty: AKS, with `reserved_pool` first.
};

class Answer : public Fit {
 public:
  Answer(std::string_view more_pools, const std::string& manifests, const Asking& asking = {}) {
    const config::File file =
        config::decode(fmt::format("metadata: {{name: shop}}\nspec: {{location: eastus2, nodePools: [{}{}{}], {}}}",
                                   asking.plane.empty() ? reserved_pool : "", asking.plane.empty() ? "," : "",
                                   more_pools, asking.plane),
                       "cluster.yaml");
    const config::Cluster& written = file.clusters.at(0);
    const catalog::Catalog catalog;
    std::vector<core::Diagnostic> found;
    const std::vector<workload::Document> documents = workload::parse_documents(manifests, "work.yaml", found);
    Question question{
        .cluster = written, .catalog = catalog, .documents = documents, .peak = asking.peak, .suggest = asking.suggest};
    static const std::vector<catalog::Listing> sizes =
        catalog::search(catalog, {.region = "eastus2", .name = "s_v3", .least_vcpus = 2, .retiring = true});
    question.other_sizes.assign(written.node_pools.size(), sizes);
    if (!asking.lose.empty()) question.losses = {parse_loss(asking.lose, written).value()};
    static_cast<Fit&>(*this) = fit(question).value();
    EXPECT_TRUE(found.empty() && file.diagnostics.empty());
  }

  const WorkloadFit& of(std::string_view name = "web") const {
    return *std::ranges::find(workloads, name, [](const WorkloadFit& each) { return each.workload.name; });
  }
  std::string why(std::string_view name = "web") const { return core::join(of(name).reasons, "\n"); }

  // The messages and helps of one rule.
  std::string said(std::string_view rule) const {
    std::string text;
    for (const core::Diagnostic& each : diagnostics)
      text += each.rule == rule ? each.message + "; " + each.help + "\n" : "";
    return text;
  }
};

#define EXPECT_SAYS(text, words) EXPECT_TRUE((text).contains(words)) << (text)

TEST(Reasons, NameTheSmallestLargerSize) {
  EXPECT_SAYS(Answer("{name: work, vmSize: Standard_D2s_v3}", manifest({.asks = "cpu: 2"})).why(),
              "work: needs 2 CPU; a Standard_D2s_v3 has 1900m, 1550m after system pods; Standard_D4s_v3 fits");
  EXPECT_SAYS(Answer("{name: work, vmSize: Standard_D2s_v3}", manifest({.asks = "memory: 6Gi"})).why(),
              "Standard_E2s_v3 fits, or maxPods: 50 leaves enough");
  EXPECT_SAYS(Answer("", manifest({.asks = "nvidia.com/gpu: 2"})).why(), "the cheapest size that fits is Standard_N");
}

TEST(Reasons, NameACountThatWorksAlsoWhenOnlyEachThirdNodeHelps) {
  const std::string web = manifest({.replicas = 2, .pod = "nodeSelector: {topology.kubernetes.io/zone: eastus2-2}"});
  const auto with = [&](int count) {
    return Answer(fmt::format("{{name: work, vmSize: Standard_D2s_v3, zones: [1, 2, 3], count: {}}}", count), web);
  };
  EXPECT_SAYS(with(3).why(), "count: 5 places all");
  EXPECT_EQ(with(4).pending(), 1);
  EXPECT_EQ(with(5).pending(), 0);
}

TEST(Reasons, TellOfTheTaintedZoneThatHoldsASpreadBack) {
  constexpr std::string_view pool = "{name: work, vmSize: Standard_D8s_v3, zones: [1, 2, 3]}";
  const Answer held(pool, manifest({.replicas = 6, .pod = zone_spread()}));
  EXPECT_EQ(held.pending(), 3);
  EXPECT_SAYS(held.why(), "'0' has 0 such pods, and counts though it is tainted (nodeTaintsPolicy: Honor");
  EXPECT_EQ(Answer(pool, manifest({.replicas = 6, .pod = zone_spread("nodeTaintsPolicy: Honor")})).pending(), 0);
}

TEST(Reasons, OfAnOrderedDaemonSetNameNoStatefulSet) {
  const Answer answer("{name: work, vmSize: Standard_D2s_v3, count: 2}",
                      "{apiVersion: monitoring.coreos.com/v1, kind: PrometheusAgent, metadata: {name: web}, spec: "
                      "{mode: DaemonSet, podManagementPolicy: OrderedReady, resources: {requests: {cpu: 8}}}}");
  EXPECT_EQ(answer.pending(), 2);
  EXPECT_FALSE(answer.why().contains("StatefulSet")) << answer.why();
}

TEST(NodeNames, MatchWhateverTheirEightDigitsAndPassTheSchedulersTaintsBy) {
  EXPECT_EQ(Answer("", manifest({.pod = "nodeName: aks-system-36584864-vmss000001"})).pending(), 0);
  EXPECT_SAYS(Answer("", manifest({.pod = "nodeName: aks-system-36584864-vmss000002"})).why(), "no node has that name");
}

TEST(Priority, GoesFirstWhateverTheOrderOfTheFiles) {
  const Answer answer("{name: work, vmSize: Standard_D2s_v3, count: 1}",
                      manifest({}) + manifest({.name = "vital", .pod = "priority: 5"}));
  EXPECT_EQ(answer.of("vital").placed, 1);
  EXPECT_EQ(answer.of("web").pending, 1);
}

TEST(Autoscaler, PacksTheLargestFirstAndStartsDaemonSetsOnNewNodes) {
  // A node has 3000m left: 2 + 1 each, where the order of the file would give 1 + 1 + 1 and three nodes more.
  const Answer answer("{name: work, vmSize: Standard_D4s_v3, autoscale: {min: 0, max: 9}}",
                      manifest({.replicas = 3}) + manifest({.name = "big", .replicas = 3, .asks = "cpu: 2"}) +
                          manifest({.name = "agent", .asks = "cpu: 510m", .kind = "DaemonSet"}));
  EXPECT_EQ(answer.pools[1].nodes, 3);
  EXPECT_EQ(answer.of("agent").placed, 3);
  EXPECT_EQ(answer.pending(), 0);
}

TEST(Autoscaler, AddsNothingForAnExpendablePodOrOneThatNoNodeHelps) {
  constexpr std::string_view pool = "{name: work, vmSize: Standard_D4s_v3, autoscale: {min: 0, max: 9}}";
  EXPECT_SAYS(Answer(pool, manifest({.pod = "priority: -11"})).why(), "no node for a priority below -10");
  const Answer apart(
      pool,
      manifest({.replicas = 3,
                .pod = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                       "[{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: web}}}]}}"}));
  EXPECT_EQ(apart.pools[1].nodes, 1);
  EXPECT_SAYS(apart.why(), "a further node would not help");
}

TEST(Autoscaler, SaysWhereChanceDecides) {
  const Answer two(
      "{name: large, vmSize: Standard_D16s_v3, autoscale: {min: 0, max: 3}}, {name: small, vmSize: Standard_D2s_v3, "
      "autoscale: {min: 0, max: 3}}",
      manifest({}));
  EXPECT_EQ(two.pools[2].nodes, 1);
  EXPECT_SAYS(two.said("autoscaler-choice"), "large or small grow: AKS's autoscaler picks at random");
  constexpr std::string_view zonal =
      "{name: work, vmSize: Standard_D2s_v3, zones: [1, 2], autoscale: {min: 0, max: 3}}";
  EXPECT_SAYS(Answer(zonal, manifest({.pod = "nodeSelector: {topology.kubernetes.io/zone: eastus2-2}"}))
                  .said("autoscaler-choice"),
              "in certain zones");
  EXPECT_EQ(Answer(zonal, manifest({.replicas = 3})).said("autoscaler-choice"), "");
}

TEST(Estimates, AreMentionedOnlyNearALimit) {
  const auto doubt = [](std::string_view asks) {
    return Answer("{name: work, vmSize: Standard_D2s_v3}", manifest({.asks = asks})).said("near-limit");
  };
  EXPECT_SAYS(doubt("memory: 5300Mi"), "1.5% less memory and disk on each node, 1 pod would be pending");
  EXPECT_SAYS(doubt("memory: 5350Mi"), "1.5% more memory and disk on each node, 0 pods would be pending");
  EXPECT_EQ(doubt("memory: 5Gi") + doubt("memory: 6Gi"), "");
}

TEST(Peak, IsTriedBesideTheAnswerOrInItsPlace) {
  constexpr std::string_view pool = "{name: work, vmSize: Standard_D2s_v3, autoscale: {min: 1, max: 3}}";
  const std::string scaled = manifest({}) +
                             "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h}, "
                             "spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 5}}";
  const Answer usual(pool, scaled);
  EXPECT_EQ(usual.pending(), 0);
  EXPECT_EQ(usual.peak->nodes[1], 3);
  EXPECT_SAYS(usual.said("pending-at-peak"), "2 pods pending at its maxReplicas of 5");
  EXPECT_SAYS(Answer(pool, scaled, {.peak = true}).why(), "autoscale.max: 5 places all");
}

TEST(Warnings, GiveTheNearestLabel) {
  const auto help = [](std::string_view selector) {
    return Answer("{name: work, vmSize: Standard_D2s_v3, labels: {vmsize: large}}",
                  manifest({.pod = fmt::format("nodeSelector: {{{}}}", selector)}))
        .said("unmatched-selector");
  };
  EXPECT_SAYS(help("vmsize: Large"), "the nearest label is vmsize=large");
  EXPECT_SAYS(help("vm-size: large"), "the nearest label is vmsize=large");
  EXPECT_SAYS(help("cloud.google.com/gke-nodepool: work"), "agentpool=work");
  EXPECT_SAYS(help("kubernetes.io/e2e-az-name: a"), "add the label to a pool");
  EXPECT_SAYS(help("vmsize: large, agentpool: system"), "no one pool has together");
  EXPECT_EQ(help("vmsize: large"), "");
}

TEST(Warnings, TellOfAPodThatCanLandOnTheOtherSystem) {
  const auto said = [](std::string_view pod) {
    return Answer("{name: work, vmSize: Standard_D2s_v3}, {name: win, os: Windows, vmSize: Standard_D4s_v3}",
                  manifest({.pod = pod}))
        .said("other-os");
  };
  EXPECT_SAYS(said(""), "can land on Windows nodes of win");
  EXPECT_SAYS(said("os: {name: windows}"), "can land on Linux nodes of work");
  EXPECT_EQ(said("nodeSelector: {kubernetes.io/os: linux}") + said("nodeSelector: {kubernetes.io/os: windows}"), "");
}

TEST(Warnings, TellOfReplicasThatOneFailureWouldTake) {
  constexpr std::string_view pool = "{name: cheap, vmSize: Standard_D4s_v3, spot: {}, zones: [2]}";
  const Answer two(pool, manifest({.replicas = 2, .pod = on_spot}));
  EXPECT_SAYS(two.said("all-on-spot"), "all 2 replicas on Spot");
  EXPECT_SAYS(two.said("one-zone"), "all 2 replicas in zone 2");
  EXPECT_TRUE(Answer(pool, manifest({.pod = on_spot})).diagnostics.empty());
}

TEST(Warnings, TellOfABudgetThatLetsNoPodGo) {
  const auto said = [](int replicas, std::string_view budget) {
    return Answer("{name: work, vmSize: Standard_D2s_v3}",
                  manifest({.replicas = replicas}) +
                      fmt::format("---\n{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: b}}, "
                                  "spec: {{selector: {{matchLabels: {{app: web}}}}, {}}}}}",
                                  budget))
        .said("blocking-budget");
  };
  EXPECT_SAYS(said(3, "minAvailable: 67%"), "keeps 3 pods available and 3 will run");
  EXPECT_SAYS(said(3, "maxUnavailable: 0"), "would block an upgrade");
  EXPECT_SAYS(said(4, "maxUnavailable: 1"), "make room for the pending pods");
  EXPECT_EQ(said(3, "minAvailable: 66%") + said(1, "maxUnavailable: 1%"), "");
}

TEST(Warnings, TellOfDisksAndDevicesThatWillNotBeThere) {
  const Answer disk("{name: work, vmSize: Standard_D2_v3}",
                    manifest({.replicas = 2, .pod = "volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"}) +
                        "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: "
                        "{storageClassName: managed-premium}}");
  EXPECT_SAYS(disk.said("shared-disk"), "default/c on several nodes");
  EXPECT_SAYS(disk.said("premium-volume"), "Standard_D2_v3 cannot attach");
  const Answer gpu("{name: gpu, vmSize: Standard_NC64as_T4_v3, count: 1}",
                   manifest({.replicas = 5, .asks = "nvidia.com/gpu: 1"}));
  EXPECT_EQ(gpu.placed(), 4);
  EXPECT_SAYS(gpu.said("device-plugin"), "the files have none");
}

TEST(Losing, AZoneStrandsItsDisksAndStillCountsForASpread) {
  constexpr std::string_view pool = "{name: work, vmSize: Standard_D8s_v3, zones: [1, 2, 3]}";
  const std::string spread = zone_spread() + ", nodeSelector: {agentpool: work}";
  const Answer answer(pool,
                      manifest({.replicas = 3, .pod = spread}) + manifest({.name = "free", .replicas = 3}) +
                          std::string(local_disks) +
                          manifest({.name = "db", .replicas = 3, .kind = "StatefulSet", .more = own_disk}),
                      {.lose = "zone=1"});
  EXPECT_EQ(answer.of("free").survivors, 2);
  EXPECT_EQ(answer.of("free").placed, 3);
  EXPECT_SAYS(answer.why("web"), "counts though it is lost");
  EXPECT_SAYS(answer.why("db"), "the pod's disks are in eastus2-1");
  EXPECT_EQ(answer.pending(), 2);
}

TEST(Losing, AZoneTakesThePodsWhoseDisksAlreadyLieThere) {
  std::string objects =
      std::string(local_disks) + manifest({.name = "db", .replicas = 3, .kind = "StatefulSet", .more = own_disk});
  for (const int pod : {0, 1}) {
    objects += fmt::format(
        "---\n{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: data-db-{0}}}, spec: {{volumeName: "
        "v{0}}}}}\n"
        "---\n{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: v{0}}}, spec: {{nodeAffinity: {{required: "
        "{{nodeSelectorTerms: [{{matchExpressions: [{{key: {1}, operator: In, values: [eastus2-3]}}]}}]}}}}}}}}\n",
        pod, workload::disk_zone_label);
  }
  EXPECT_EQ(Answer("{name: work, vmSize: Standard_D8s_v3, zones: [1, 2, 3]}", objects, {.lose = "zone=3"}).pending(),
            2);
}

TEST(Losing, SpotMakesARegularPoolGrow) {
  const Answer answer(
      "{name: cheap, vmSize: Standard_D4s_v3, spot: {}, count: 1}, {name: work, vmSize: Standard_D2s_v3, autoscale: "
      "{min: 0, max: 2}}",
      manifest({.replicas = 3, .pod = on_spot}), {.lose = "spot"});
  EXPECT_EQ(answer.of().survivors, 0);
  EXPECT_EQ(answer.pools[1].nodes, 0);
  EXPECT_EQ(answer.pools[2].nodes, 2);
  EXPECT_SAYS(answer.why(), "cheap: the pool is lost");
}

TEST(Losing, APoolLetsItsUrgentPodsPreempt) {
  const Answer answer("{name: a, vmSize: Standard_D2s_v3, count: 1}, {name: b, vmSize: Standard_D2s_v3, count: 1}",
                      manifest({.name = "vital", .pod = "priority: 5"}) + manifest({}), {.lose = "pool=a"});
  EXPECT_EQ(answer.of("vital").survivors, 0);
  EXPECT_EQ(answer.of("vital").placed, 1);
  EXPECT_EQ(answer.of("web").pending, 1);
}

TEST(SelfManaged, NodesReserveLittleAndTheControlPlaneRunsOnlyWhatToleratesIt) {
  const Answer answer(
      "{name: work, vmSize: Standard_D2s_v3, count: 1, spot: {}, imageDisk: {sizeGiB: 64}}",
      manifest({.name = "agent", .asks = "", .pod = "tolerations: [{operator: Exists}]", .kind = "DaemonSet"}) +
          manifest({.asks = "cpu: 1800m", .pod = "nodeSelector: {azkctl/pool: work}"}),
      {.plane = "controlPlane: {kubeadm: {count: 3}}"});
  EXPECT_EQ(answer.pending(), 0);
  EXPECT_EQ(answer.of("agent").placed, 4);
  EXPECT_EQ(answer.pools[0].allocatable[scheduler::Disks], 3);
}

TEST(Suggesting, FindsWhatTryingEverySizeAndCountFinds) {
  const std::string work = manifest({.replicas = 5, .asks = "cpu: 2, memory: 3Gi"}) +
                           manifest({.name = "cache", .replicas = 2, .asks = "memory: 20Gi"});
  const Answer answer("{name: work, vmSize: Standard_D2s_v3}", work, {.suggest = true});
  const SuggestedPool& found = answer.suggestion->pools[1];
  const auto places_all = [&](const std::string& size, int count) {
    return Answer(fmt::format("{{name: work, vmSize: {}, count: {}}}", size, count), work).pending() == 0;
  };
  EXPECT_TRUE(answer.suggestion->hopeless.empty());
  EXPECT_TRUE(places_all(found.vm_size, found.count));
  const double cost = *found.hourly * found.count;
  for (const catalog::Listing& each :
       catalog::search({}, {.region = "eastus2", .name = "s_v3", .retiring = true, .most_price = cost})) {
    const auto cheaper = static_cast<int>((cost - 1e-6) / node_cost({.location = "eastus2"}, {}, each)->hourly());
    EXPECT_FALSE(places_all(each.size.name, cheaper)) << cheaper << " x " << each.size.name;
  }
}

TEST(Suggesting, MovesWorkToTheCheaperPoolAndNamesWhatNothingHelps) {
  const Answer answer(
      "{name: work, vmSize: Standard_D4s_v3}, {name: cheap, vmSize: Standard_D4s_v3, spot: {}, count: 0}",
      manifest({.replicas = 6, .pod = on_spot}) + manifest({.name = "lost", .pod = "nodeSelector: {a: b}"}),
      {.suggest = true});
  EXPECT_EQ(answer.suggestion->pools[1].count, 0);
  EXPECT_GT(answer.suggestion->pools[2].count, 0);
  EXPECT_EQ(answer.suggestion->hopeless, std::vector<std::string>{"Deployment default/lost"});
}

TEST(Suggesting, AllowsForALoss) {
  const Answer answer("{name: work, vmSize: Standard_D4s_v3, zones: [1, 2]}", manifest({.replicas = 3}),
                      {.lose = "zone=1", .suggest = true});
  const SuggestedPool& found = answer.suggestion->pools[1];
  EXPECT_EQ(Answer(fmt::format("{{name: work, vmSize: {}, zones: [1, 2], count: {}}}", found.vm_size, found.count),
                   manifest({.replicas = 3}), {.lose = "zone=1"})
                .pending(),
            0);
}

TEST(Partitions, AreOfferedByTheNameThatThePodsUse) {
  const auto with = [](std::string_view asks, std::string_view more = "") {
    return Answer(
        fmt::format("{{name: gpu, vmSize: Standard_NC48ads_A100_v4, count: 1, gpu: {{partition: MIG2g}}, {}}}", more),
        manifest({.replicas = 7, .asks = asks}));
  };
  EXPECT_EQ(with("nvidia.com/gpu: 1").placed(), 6);
  EXPECT_EQ(with("nvidia.com/mig-2g.20gb: 1").placed(), 6);
  EXPECT_EQ(with("nvidia.com/mig-2g.20gb: 1").said("not-modelled"), "");
  const Answer other = with("nvidia.com/mig-1g.10gb: 1");
  EXPECT_EQ(other.placed(), 0);
  EXPECT_SAYS(other.why(), "under the mixed strategy as nvidia.com/mig-2g.20gb");
  EXPECT_SAYS(other.why(), "Standard_NC24ads_A100_v4, with gpu.partition: MIG1g");
  EXPECT_SAYS(with("nvidia.com/gpu: 1", "arm: {properties: {gpuProfile: {nvidia: {migStrategy: Mixed}}}}").why(),
              "offered only as nvidia.com/mig-2g.20gb");
}

Answer provisioned(const std::string& manifests, std::string_view settings = "", std::string_view lose = "") {
  const std::string plane = fmt::format("controlPlane: {{aks: {{nodeAutoProvisioning: {{{}}}}}}}", settings);
  return {reserved_pool, manifests, {.lose = lose, .suggest = true, .plane = plane}};
}

std::string node_pool(std::string_view name, std::string_view node, std::string_view more = "") {
  return fmt::format(
      "---\n{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: {}}}, spec: {{template: {{spec: {{{}}}}}, "
      "{}}}}}\n",
      name, node, more);
}

const Pool& home_of(const Answer& answer) { return answer.pools[answer.of().pools.begin()->first].pool; }

TEST(Provisioning, MakesNodesThatHoldThePodsAndTheDaemonSets) {
  const Answer answer = provisioned(manifest({.replicas = 3, .asks = "cpu: 15", .pod = "priority: -20"}) +
                                    manifest({.name = "agent", .asks = "cpu: 1", .kind = "DaemonSet"}));
  EXPECT_EQ(answer.pending(), 0);
  EXPECT_EQ(home_of(answer).provisioner->name, "default");
  EXPECT_GT(home_of(answer).size.vcpus, 16);
  EXPECT_FALSE(answer.suggestion);
  EXPECT_EQ(answer.said("one-zone") + answer.said("autoscaler-choice"), "");
  EXPECT_EQ(provisioned(manifest({.replicas = 4}), "", "zone=1").pending(), 0);
  EXPECT_EQ(provisioned(manifest({.pod = "nodeSelector: {topology.kubernetes.io/zone: eastus2-3}"})).pending(), 0);
}

TEST(Provisioning, SaysWhyNoNodePoolHelpsAndGivesNoAdviceOnFixedPools) {
  const std::string gpu = provisioned(manifest({.asks = "nvidia.com/gpu: 1"})).why();
  EXPECT_SAYS(gpu, "the NodePool default: its requirements allow no size with nvidia.com/gpu");
  EXPECT_FALSE(gpu.contains("cheapest size"));
  EXPECT_SAYS(provisioned(manifest({.pod = "nodeSelector: {team: a}"})).why(), "allow no node with the labels");
  for (const std::string_view asks : {"cpu: 3", "cpu: 6"}) {
    const std::string full =
        provisioned(manifest({.replicas = 5, .asks = asks, .pod = "tolerations: [{operator: Exists}]"}),
                    "defaultPools: false")
            .why();
    EXPECT_SAYS(full, "the files have no NodePool");
    EXPECT_FALSE(full.contains("count:") || full.contains(" fits")) << full;
  }
}

TEST(Provisioning, FollowsTheNodePoolsOfTheFiles) {
  const std::string gpus = node_pool(
      "gpus",
      "taints: [{key: nvidia.com/gpu, effect: NoSchedule}], requirements: [{key: team, operator: In, values: [a, b]}, "
      "{key: karpenter.azure.com/sku-gpu-name, operator: In, values: [A100]}]");
  const Answer trained = provisioned(gpus + manifest({.asks = "nvidia.com/gpu: 2", .pod = "nodeSelector: {team: b}"}));
  EXPECT_EQ(home_of(trained).size.name, "Standard_NC48ads_A100_v4");
  EXPECT_EQ(home_of(provisioned(gpus + manifest({}))).provisioner->name, "default");
  EXPECT_EQ(home_of(provisioned(node_pool("first", "", "weight: 9") + manifest({}))).provisioner->name, "first");

  const Answer capped =
      provisioned(node_pool("default", "", "limits: {cpu: 8}") + manifest({.replicas = 5, .asks = "cpu: 3"}));
  EXPECT_EQ(capped.placed(), 2);
  EXPECT_SAYS(capped.why(), "would exceed the limits of the NodePool default");
}

}  // namespace
}  // namespace azkctl::placement
