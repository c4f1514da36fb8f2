#include <fmt/format.h>
#include <gtest/gtest.h>

#include "fit/workload/inventory.h"

namespace azkctl::workload {
namespace {

using Rows = std::vector<std::string>;

constexpr std::int64_t mebi = 1 << 20;
constexpr std::string_view argo = "argoproj.io/v1alpha1";
constexpr std::string_view keda = "keda.sh/v1alpha1";
constexpr std::string_view monitoring = "monitoring.coreos.com/v1";
constexpr std::string_view strimzi = "kafka.strimzi.io/v1beta2";
constexpr std::string_view postgres = "postgresql.cnpg.io/v1";
constexpr std::string_view web_pods =
    "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, "
    "resources: {requests: {cpu: 2}}}]}}";

std::string custom(std::string_view version, std::string_view kind, std::string_view name, std::string_view spec) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, spec: {{{}}}}}\n", version, kind, name,
                     spec);
}

std::string web(std::string_view version, std::string_view kind, std::string_view name, int replicas) {
  return custom(version, kind, name, fmt::format("replicas: {}, {}", replicas, web_pods));
}

std::string owned(std::string_view name, std::string_view version, std::string_view kind, std::string_view owner) {
  return fmt::format("{}, ownerReferences: [{{apiVersion: {}, kind: {}, name: {}, controller: true}}]", name, version,
                     kind, owner);
}

std::string pod_from(std::string_view version, std::string_view kind, std::string_view owner) {
  return custom("v1", "Pod", owned(fmt::format("{}-0", owner), version, kind, owner), "containers: [{name: a}]");
}

Inventory operate(const std::string& text) {
  std::vector<core::Diagnostic> findings;
  const Platform platform{.storage_classes = {{"disk", {{.disk = true, .zonal = true}}}, {"share", {}}},
                          .default_class = "disk"};
  Inventory inventory = take_inventory(parse_documents(text, "work.yaml", findings), platform);
  EXPECT_TRUE(findings.empty()) << findings.front().message;
  return inventory;
}

// Of objects that give no cause for a warning.
Rows rows_of(const std::string& text) {
  const Inventory inventory = operate(text);
  EXPECT_TRUE(inventory.diagnostics.empty()) << inventory.diagnostics.front().message;
  Rows rows;
  for (const Workload& each : inventory.workloads) {
    rows.push_back(fmt::format("{} {} {}", each.kind, each.name, each.replicas));
    if (each.range) rows.back() += fmt::format(" ({} to {})", each.range->min, each.range->max);
  }
  return rows;
}

Pod first_pod(const std::string& text) {
  EXPECT_FALSE(rows_of(text).empty());
  return operate(text).workloads.at(0).pod;
}

TEST(Rollouts, HaveATemplateOrTakeOverThatOfADeployment) {
  EXPECT_EQ(rows_of(web(argo, "Rollout", "shop", 5)), Rows{"Rollout shop 5"});
  const auto with = [](std::string_view more) {
    return custom(argo, "Rollout", "shop", fmt::format("workloadRef: {{kind: Deployment, name: web, {}}}", more));
  };
  const std::string running = web("apps/v1", "Deployment", "web", 3);
  EXPECT_EQ(rows_of(running + with("scaleDown: onsuccess")), (Rows{"Rollout shop 1", "Deployment web 0"}));
  EXPECT_EQ(amount_of(first_pod(web("apps/v1", "Deployment", "web", 0) + with("")).requests, "cpu"), 2000);
  EXPECT_TRUE(operate(running + with("")).diagnostics.at(0).message.contains("until it is scaled down"));
  EXPECT_TRUE(operate(with("")).diagnostics.at(0).message.ends_with("no Deployment web for its workloadRef"));
  EXPECT_EQ(operate(with("")).uncounted, Rows{"Rollout default/shop"});
}

TEST(Autoscalers, SetWhatTheKindLetsThemSet) {
  const auto scaling = [](std::string_view kind) {
    return custom("autoscaling/v2", "HorizontalPodAutoscaler", "h",
                  fmt::format("scaleTargetRef: {{kind: {}, name: a}}, minReplicas: 3, maxReplicas: 5", kind));
  };
  EXPECT_EQ(rows_of(scaling("Rollout") + web(argo, "Rollout", "a", 1)), Rows{"Rollout a 3 (3 to 5)"});
  EXPECT_EQ(rows_of(scaling("Prometheus") + custom(monitoring, "Prometheus", "a", "replicas: 2")),
            Rows{"Prometheus a 6 (6 to 10)"});
}

TEST(Keda, ScalesFromZeroToAHundredUnlessItIsToldOtherwise) {
  const auto with = [](int replicas, std::string_view spec, std::string_view name = "s") {
    return rows_of(web("apps/v1", "Deployment", "web", replicas) +
                   custom(keda, "ScaledObject", name, fmt::format("scaleTargetRef: {{name: web}}, {}", spec)))
        .at(0);
  };
  EXPECT_EQ(with(1, ""), "Deployment web 1 (0 to 100)");
  EXPECT_EQ(with(0, "minReplicaCount: 2, maxReplicaCount: 9"), "Deployment web 2 (2 to 9)");
  EXPECT_EQ(with(1, "", "s, annotations: {autoscaling.keda.sh/paused-replicas: '4'}"), "Deployment web 4 (4 to 4)");
  EXPECT_EQ(with(1, "minReplicaCount: 2", "s, annotations: {autoscaling.keda.sh/paused: 'true'}"), "Deployment web 1");
  EXPECT_EQ(operate(custom(keda, "ScaledObject", "s", "scaleTargetRef: {name: web}")).diagnostics.at(0).rule,
            "idle-autoscaler");
}

TEST(Keda, RunsEachJobsParallelPods) {
  const auto with = [](std::string_view spec, std::string_view job) {
    return rows_of(
        custom(keda, "ScaledJob", "j",
               fmt::format("jobTargetRef: {{template: {{spec: {{containers: [{{name: a}}]}}}}, {}}}, {}", job, spec)));
  };
  EXPECT_EQ(with("", ""), Rows{"ScaledJob j 0 (0 to 100)"});
  EXPECT_EQ(with("minReplicaCount: 1, maxReplicaCount: 5", "parallelism: 3, completions: 2"),
            Rows{"ScaledJob j 2 (2 to 10)"});
  EXPECT_EQ(operate(custom(keda, "ScaledJob", "j", "")).uncounted, Rows{"ScaledJob default/j"});
}

TEST(Prometheus, HasItsReplicasInEachShardWithTheirSidecars) {
  const std::string text = custom(monitoring, "Prometheus", "main", R"(replicas: 2, shards: 3,
      resources: {requests: {cpu: 1, memory: 1000Mi}}, thanos: {resources: {requests: {cpu: 100m}}},
      containers: [{name: config-reloader, resources: {requests: {cpu: 20m}}}, {name: proxy, resources: {limits: {cpu: 3m}}}],
      nodeSelector: {pool: watch}, tolerations: [{key: watch, operator: Exists}], podMetadata: {labels: {team: a}},
      storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}},
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule,
                                   additionalLabelSelectors: OnResource}],
      affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host,
                 labelSelector: {matchLabels: {app.kubernetes.io/name: prometheus, prometheus: main, team: a}}}]}})");
  EXPECT_EQ(rows_of(text), Rows{"Prometheus main 6"});
  const Pod pod = first_pod(text);
  EXPECT_EQ(pod.requests, (Amounts{{"cpu", 1123}, {"memory", 1050 * mebi}}));
  EXPECT_EQ(describe(pod.node_selector), "pool=watch");
  EXPECT_TRUE(tolerates(pod, {"watch", "", "NoSchedule"}));
  EXPECT_TRUE(pod.volumes.at(0).zonal);
  EXPECT_TRUE(matches(pod.spreads.at(0).selector, pod.labels));
  EXPECT_TRUE(selects(pod.anti_affinity.at(0), pod));
}

TEST(Prometheus, RelatedKindsHaveDefaultsOfTheirOwn) {
  for (const std::string_view kind : {"Alertmanager", "ThanosRuler"}) {
    EXPECT_EQ(rows_of(custom(monitoring, kind, "a", "replicas: 3")), Rows{fmt::format("{} a 3", kind)});
    EXPECT_EQ(amount_of(first_pod(custom(monitoring, kind, "a", "")).requests, "memory"), 250 * mebi);
  }
  EXPECT_EQ(rows_of(custom(monitoring, "PrometheusAgent", "a", "shards: 0")), Rows{"PrometheusAgent a 1"});
  EXPECT_TRUE(operate(custom(monitoring, "PrometheusAgent", "a", "mode: DaemonSet")).workloads.at(0).is_daemon());
}

TEST(Strimzi, CountsEachPartOfAKafka) {
  const std::string text = custom(strimzi, "Kafka", "log", R"(zookeeper: {replicas: 3},
      kafka: {replicas: 5, rack: {topologyKey: zone}, storage: {type: jbod, volumes: [{type: persistent-claim},
              {type: ephemeral}, {type: persistent-claim, class: share}]}},
      entityOperator: {topicOperator: {resources: {requests: {cpu: 1}}}, userOperator: {resources: {requests: {cpu: 2}}}},
      cruiseControl: {})");
  EXPECT_EQ(rows_of(text), (Rows{"Kafka log 5", "Kafka log-zookeeper 3", "Kafka log-entity-operator 1",
                                 "Kafka log-cruise-control 1"}));
  const Inventory inventory = operate(text);
  const Pod& broker = inventory.workloads.at(0).pod;
  EXPECT_EQ(broker.volumes.size(), 2);
  EXPECT_EQ(describe(broker.node_selector), "a label zone");
  EXPECT_TRUE(selects(inventory.budgets.at(0).pods, broker));
  EXPECT_EQ(amount_of(inventory.workloads.at(2).pod.requests, "cpu"), 3000);
  EXPECT_EQ(rows_of(custom(strimzi, "KafkaConnect", "c", "") +
                    custom(strimzi, "KafkaMirrorMaker2", "m", "replicas: 2") + custom(strimzi, "KafkaBridge", "b", "")),
            (Rows{"KafkaConnect c 3", "KafkaMirrorMaker2 m 2", "KafkaBridge b 1"}));
}

TEST(Strimzi, NodePoolsReplaceTheBrokersAndInheritWhatTheyDoNotSay) {
  const std::string kafka =
      custom(strimzi, "Kafka", "log, annotations: {strimzi.io/node-pools: enabled}",
             "kafka: {replicas: 9, resources: {requests: {cpu: 2}}, template: {pod: {tolerations: [{key: log}]}}}");
  const auto pool = [](std::string_view more) {
    return custom(strimzi, "KafkaNodePool", "brokers, labels: {strimzi.io/cluster: log}",
                  fmt::format("replicas: 3, roles: [broker], storage: {{type: persistent-claim}}, {}", more));
  };
  EXPECT_EQ(rows_of(kafka + pool("")), Rows{"KafkaNodePool brokers 3"});
  const Pod inheriting = first_pod(kafka + pool(""));
  EXPECT_EQ(amount_of(inheriting.requests, "cpu"), 2000);
  EXPECT_EQ(inheriting.tolerations.size(), 1);
  EXPECT_EQ(inheriting.volumes.size(), 1);
  EXPECT_TRUE(matches(selector_of({{"strimzi.io/name", "log-kafka"},
                                   {"strimzi.io/broker-role", "true"},
                                   {"strimzi.io/controller-role", "false"}}),
                      inheriting.labels));
  const Pod own = first_pod(kafka + pool("resources: {requests: {memory: 1Mi}}, template: {pod: {}}"));
  EXPECT_EQ(own.requests, (Amounts{{"memory", mebi}}));
  EXPECT_TRUE(own.tolerations.empty());
  EXPECT_EQ(operate(kafka).uncounted, Rows{"Kafka default/log"});
}

TEST(CloudNativePg, KeepsInstancesApartAsItsAffinitySays) {
  const auto with = [](std::string_view affinity) {
    return first_pod(custom(postgres, "Cluster", "db",
                            fmt::format("instances: 3, storage: {{size: 1Gi}}, walStorage: {{storageClass: share}}, "
                                        "tablespaces: [{{storage: {{size: 1Gi}}}}], affinity: {{{}}}",
                                        affinity)));
  };
  const Pod usual = with("nodeSelector: {pool: db}, tolerations: [{key: db}]");
  EXPECT_EQ(usual.preferences.at(0).weight, -100);
  EXPECT_EQ(usual.preferences.at(0).topology_key, host_label);
  EXPECT_EQ(describe(usual.node_selector), "pool=db");
  EXPECT_EQ(usual.tolerations.size(), 1);
  EXPECT_EQ(std::ranges::count(usual.volumes, true, &Volume::disk), 2);
  const Pod strict = with("podAntiAffinityType: required, topologyKey: zone");
  EXPECT_EQ(strict.anti_affinity.at(0).topology_key, "zone");
  EXPECT_TRUE(selects(strict.anti_affinity.at(0), strict) && strict.preferences.empty());
  const Pod loose = with("enablePodAntiAffinity: false, podAntiAffinityType: required");
  EXPECT_TRUE(loose.anti_affinity.empty() && loose.preferences.empty());
}

TEST(CloudNativePg, GuardsALoneInstanceAndRunsPoolers) {
  EXPECT_EQ(operate(custom(postgres, "Cluster", "db", "")).budgets.at(0).min_available->amount, 1);
  EXPECT_EQ(operate(custom(postgres, "Cluster", "db", "instances: 2")).budgets.at(0).max_unavailable->amount, 1);
  EXPECT_TRUE(operate(custom(postgres, "Cluster", "db", "enablePDB: false")).budgets.empty());
  EXPECT_EQ(rows_of(custom(postgres, "Cluster", "db, annotations: {cnpg.io/hibernation: 'on'}", "") +
                    custom(postgres, "Pooler", "p", "instances: 2, template: {spec: {containers: []}}")),
            (Rows{"Cluster db 0", "Pooler p 2"}));
}

TEST(ARunningCluster, CountsEachOperatorsPodsOnceWhateverElseIsListed) {
  const std::string prometheus = custom(monitoring, "Prometheus", "main", "shards: 2") +
                                 pod_from("apps/v1", "StatefulSet", "prometheus-main") +
                                 pod_from("apps/v1", "StatefulSet", "prometheus-main-shard-1");
  EXPECT_EQ(rows_of(prometheus), Rows{"Prometheus main 2"});
  EXPECT_EQ(rows_of(prometheus +
                    web("apps/v1", "StatefulSet", owned("prometheus-main", monitoring, "Prometheus", "main"), 1)),
            Rows{"Prometheus main 2"});
  EXPECT_EQ(rows_of(web(argo, "Rollout", "shop", 2) + pod_from("apps/v1", "ReplicaSet", "shop-5d") +
                    web("apps/v1", "ReplicaSet", owned("shop-6e", argo, "Rollout", "shop"), 2)),
            Rows{"Rollout shop 2"});
  EXPECT_EQ(rows_of(custom(postgres, "Cluster", "db", "") + pod_from(postgres, "Cluster", "db")), Rows{"Cluster db 1"});
  EXPECT_EQ(rows_of(custom(strimzi, "KafkaNodePool", "a, labels: {strimzi.io/cluster: log}", "replicas: 3") +
                    custom("core.strimzi.io/v1beta2", "StrimziPodSet", owned("log-a", strimzi, "KafkaNodePool", "a"),
                           "pods: [{spec: {containers: []}}]") +
                    pod_from("core.strimzi.io/v1beta2", "StrimziPodSet", "log-a")),
            Rows{"KafkaNodePool a 3"});
  EXPECT_EQ(rows_of(custom("example.com/v1", "Widget", "w", "replicas: 2") +
                    web("apps/v1", "Deployment", owned("web", "example.com/v1", "Widget", "w"), 2)),
            Rows{"Deployment web 2"});
}

TEST(OtherKinds, AreNamedIfTheyMayMakePods) {
  for (const auto& [version, kind, spec] : std::vector<std::array<std::string_view, 3>>{
           {"example.com/v1", "Widget", "replicas: 2"},
           {"example.com/v1", "Widget", "workers: [{resources: {requests: {cpu: 1}}}]"},
           {"example.com/v1", "Widget", "template: {}"},
           {"example.com/v1", "Cluster", "instances: 3"},
           {"helm.toolkit.fluxcd.io/v2", "HelmRelease", ""},
           {argo, "Application", ""},
           {"serving.knative.dev/v1", "Service", ""},
           {"batch.volcano.sh/v1alpha1", "Job", ""},
           {"jobset.x-k8s.io/v1alpha2", "JobSet", "replicatedJobs: [{replicas: 1}]"}}) {
    const Inventory inventory = operate(custom(version, kind, "a", spec));
    EXPECT_EQ(inventory.uncounted, Rows{fmt::format("{} default/a", kind)});
    EXPECT_EQ(inventory.diagnostics.at(0).rule, "not-modelled");
  }
  EXPECT_EQ(rows_of(custom("cert-manager.io/v1", "Certificate", "a", "secretTemplate: {}") +
                    custom(monitoring, "ServiceMonitor", "a", "selector: {}") +
                    custom(strimzi, "KafkaTopic", "a", "replicas: 3") +
                    custom("bitnami.com/v1alpha1", "SealedSecret", "a", "template: {}") +
                    custom("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a", "versions: [{replicas: {}}]") +
                    "---\n{apiVersion: example.com/v1, kind: Odd, metadata: 3, spec: [a]}"),
            Rows{});
}

TEST(Operators, ASlipInTheKindOrNoNameIsRefused) {
  for (const std::string_view kind : {"cluster", "Cluster."})
    EXPECT_EQ(operate(custom(postgres, kind, "a", "")).diagnostics.at(0).help, "did you mean 'Cluster'?");
  EXPECT_TRUE(operate(custom(postgres, "Cluster", "null", "")).diagnostics.at(0).message.contains("name"));
  EXPECT_TRUE(operate(custom(postgres, "Backup", "a", "")).diagnostics.empty());
}

TEST(Operators, AMistakeIsNamedAtTheObjectsOwnLine) {
  const Inventory inventory = operate(custom(monitoring, "Prometheus", "a", "\nresources: {requests: {memory: 1GB}}"));
  ASSERT_EQ(inventory.diagnostics.size(), 1);
  EXPECT_TRUE(inventory.diagnostics[0].message.contains("'1GB' is not a quantity"));
  EXPECT_EQ(inventory.diagnostics[0].position.line, 3);
}

}  // namespace
}  // namespace azkctl::workload
