#include "fit/workload/inventory.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace azkctl::workload {
namespace {

using Texts = std::vector<std::string>;

Inventory read(const std::string& text) {
  std::vector<core::Diagnostic> findings;
  const Platform platform{.storage_classes = {{"disk", {{.disk = true, .zonal = true}}}}, .default_class = "disk"};
  Inventory inventory = take_inventory(parse_documents(text, "work.yaml", findings), platform);
  inventory.diagnostics.append_range(findings);
  return inventory;
}

std::string object(std::string_view version, std::string_view kind, std::string_view name, std::string_view rest) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}\n", version, kind, name, rest);
}

std::string pod_with(std::string_view fields, std::string_view container = "") {
  return object("v1", "Pod", "p", fmt::format("spec: {{containers: [{{name: a, {}}}], {}}}", container, fields));
}

std::string controller(std::string_view kind, std::string_view name, std::string_view fields) {
  return object(
      kind == "Job" ? "batch/v1" : "apps/v1", kind, name,
      fmt::format("spec: {{selector: {{matchLabels: {{app: a}}}}, template: {{metadata: {{labels: {{app: a}}}}, "
                  "spec: {{containers: [{{name: a}}]}}}}, {}}}",
                  fields));
}

Pod pod_of(const std::string& text) {
  Inventory inventory = read(text);
  EXPECT_FALSE(core::has_errors(inventory.diagnostics)) << inventory.diagnostics.front().message;
  return inventory.workloads.at(0).pod;
}

Texts counts_of(const std::string& text) {
  Texts counts;
  for (const Workload& each : read(text).workloads) counts.push_back(fmt::format("{} {}", each.name, each.replicas));
  return counts;
}

TEST(Requests, AnInitContainerRunsBesideTheSidecarsBeforeIt) {
  const auto cpu_with = [](std::string_view init) {
    return amount_of(
        pod_of(pod_with(fmt::format("initContainers: [{}]", init), "resources: {requests: {cpu: 1}}")).requests, "cpu");
  };
  const std::string sidecar = "{name: s, restartPolicy: Always, resources: {requests: {cpu: 500m}}}";
  const std::string setup = "{name: i, resources: {limits: {cpu: 2}}}";
  EXPECT_EQ(cpu_with(sidecar), 1500);
  EXPECT_EQ(cpu_with(setup + "," + sidecar), 2000);
  EXPECT_EQ(cpu_with(sidecar + "," + setup), 2500);
}

TEST(Requests, ThePodsOwnReplaceItsContainersAndOverheadComesOnTop) {
  const Pod pod = pod_of(pod_with("resources: {requests: {cpu: 2}, limits: {memory: 1Gi}}, runtimeClassName: kata",
                                  "resources: {requests: {cpu: 1}}") +
                         object("node.k8s.io/v1", "RuntimeClass", "kata", "overhead: {podFixed: {cpu: 250m}}"));
  EXPECT_EQ(pod.requests, (Amounts{{"cpu", 2250}, {"memory", 1 << 30}}));
}

TEST(Requests, ThePodsOwnAreScoredOnlyOnceItIsOnANode) {
  const Pod pod = pod_of(pod_with("resources: {requests: {cpu: 2, memory: 1Gi}}", "resources: {requests: {cpu: 1}}"));
  EXPECT_EQ(pod.on_arrival.cpu, 1000);
  EXPECT_EQ(pod.on_arrival.memory, 200 << 20);
  EXPECT_EQ(pod.on_node.cpu, 2000);
  EXPECT_EQ(pod.on_node.memory, 1 << 30);
}

TEST(Requests, ALimitRangeFillsThemInAndRefusesWhatPassesIt) {
  const std::string range =
      object("v1", "LimitRange", "r", "spec: {limits: [{type: Container, default: {cpu: 500m}, max: {memory: 1Gi}}]}");
  EXPECT_EQ(pod_of(pod_with("") + range).requests, (Amounts{{"cpu", 500}, {"memory", 1 << 30}}));
  EXPECT_TRUE(pod_of(pod_with("", "resources: {requests: {cpu: 1}}") + range).hold.contains("default limit of 500m"));
  EXPECT_TRUE(pod_of(pod_with("", "resources: {limits: {memory: 2Gi}}") + range).hold.contains("maximum of 1 GiB"));
}

TEST(Replicas, FollowParallelismSuspensionAndTheAutoscalersRange) {
  EXPECT_EQ(
      counts_of(controller("Job", "few", "parallelism: 5, completions: 3") +
                controller("Job", "asleep", "suspend: true") + controller("Deployment", "web", "") +
                object("autoscaling/v2", "HorizontalPodAutoscaler", "h",
                       "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: 4, maxReplicas: 9}") +
                object("batch/v1", "CronJob", "daily",
                       "spec: {jobTemplate: {spec: {parallelism: 2, template: {spec: {containers: [{name: a}]}}}}}")),
      (Texts{"few 3", "asleep 0", "web 4", "daily 2"}));
}

TEST(RunningPods, CountOnceAndForgetTheirOldNodes) {
  const auto running = [](std::string_view name, std::string_view owner, std::string_view phase = "Running") {
    return object("v1", "Pod",
                  fmt::format("{}, ownerReferences: [{{controller: true, kind: ReplicaSet, name: {}}}]", name, owner),
                  fmt::format("spec: {{nodeName: old, containers: [{{name: a}}]}}, status: {{phase: {}}}", phase));
  };
  const std::string pods = running("a", "web-5d") + running("b", "web-5d") + running("c", "web-5d", "Failed");
  EXPECT_EQ(counts_of(pods + controller("Deployment", "web", "replicas: 3")), Texts{"web 3"});
  EXPECT_EQ(counts_of(pods), Texts{"web-5d 2"});
  EXPECT_EQ(pod_of(pods).node_name, "");
}

TEST(Documents, MayBeListsOrJsonObjectsInARow) {
  const auto json = [](std::string_view name) {
    return fmt::format(
        R"({{"apiVersion": "v1", "kind": "Pod", "metadata": {{"name": "{}", "annotations": {{"a": "}}\"{{"}}}},
                           "spec": {{"containers": [{{"name": "a"}}]}}}})",
        name);
  };
  EXPECT_EQ(counts_of(json(R"(\ud83d\ude00\\)")), Texts{"\U0001F600\\ 1"});
  EXPECT_EQ(counts_of(json("a") + json("b") + "\n" + json("c")), (Texts{"a 1", "b 1", "c 1"}));
  EXPECT_EQ(
      counts_of("{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}, spec: {containers: [{name: a}]}}]}"),
      Texts{"a 1"});
}

TEST(Documents, OfOtherKindsPassQuietly) {
  const Inventory inventory = read(object("v1", "ConfigMap", "c", "data: {a: 1}") +
                                   object("jobs.example.com/v1", "Job", "j", "spec: {owner: me}"));
  EXPECT_TRUE(inventory.workloads.empty());
  EXPECT_TRUE(inventory.diagnostics.empty());
}

TEST(Documents, GivenTwiceCountAsTheLast) {
  const std::string text =
      controller("Deployment", "web", "replicas: 1") + controller("Deployment", "web", "replicas: 2, replicas: 3");
  EXPECT_EQ(counts_of(text), Texts{"web 3"});
  EXPECT_EQ(std::ranges::count(read(text).diagnostics, "given-twice", &core::Diagnostic::rule), 2);
}

TEST(Mistakes, AreEachOneErrorWithTheLineAndTheCause) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {pod_with("nodeSelecter: {a: b}"), "did you mean 'nodeSelector'"},
           {pod_with("", "tolerations: []"), "belongs beside `containers`"},
           {pod_with("", "resources: {requests: {memory: 512MB}}"), "'512MB' is not a quantity"},
           {pod_with("", "resources: {requests: {cpu: 2}, limits: {cpu: 1}}"), "above its limit of 1"},
           {pod_with("", "resources: {limits: {gpu: 1}}"), "nvidia.com/gpu"},
           {pod_with("nodeSelector: {ssd: true}"), "write \"true\""},
           {pod_with("tolerations: {key: a}"), "must be a list"},
           {pod_with("tolerations: [{key: a, operator: exists}]"), "did you mean 'Exists'"},
           {pod_with("affinity: [a]"), "must be a mapping"},
           {pod_with("topologySpreadConstraints: [{maxSkew: 0, topologyKey: a, whenUnsatisfiable: DoNotSchedule, "
                     "labelSelector: {matchLabels: {a: b}}}]"),
            "at least 1"},
           {controller("Deployment", "web", "replicas: '3'"), "remove the quotes"},
           {controller("deployment", "web", ""), "did you mean 'Deployment'"},
           {controller("Rollout", "web", ""), "apps/v1 has no kind 'Rollout'"},
           {object("extensions/v1beta1", "Deployment", "web", ""), "use apiVersion: apps/v1"},
           {object("apps/v1", "Deployment", "web", ""), "spec is missing"},
           {object("apps/v1", "Deployment", "web",
                   "spec: {selector: {matchLabels: {a: b}}, template: {spec: {containers: [{name: a}]}}}"),
            "does not match"},
           {"---\nreplicaCount: 3", "helm template"},
       }) {
    const std::vector<core::Diagnostic> found = read(text).diagnostics;
    ASSERT_EQ(found.size(), 1) << text;
    EXPECT_TRUE(core::has_errors(found)) << text;
    EXPECT_EQ(found[0].position.line, 2) << text;
    EXPECT_TRUE((found[0].message + " " + found[0].help).contains(words)) << found[0].message << " " << found[0].help;
  }
}

TEST(Features, ThatAreNotModelledAreNamed) {
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {pod_with("schedulerName: volcano"), "volcano"},
           {pod_with("schedulingGates: [{name: quota}]"), "schedulingGates"},
           {pod_with("resourceClaims: [{name: gpu}]"), "dynamic resource allocation"},
           {pod_with("", "resources: {limits: {hugepages-2Mi: 1Gi}}"), "hugepages-2Mi"},
           {object("v1", "ResourceQuota", "q", ""), "ResourceQuota"},
           {object("v1", "Namespace", "shop, labels: {istio-injection: enabled}", ""), "sidecar injection"},
           {object("storage.k8s.io/v1", "StorageClass", "s", "provisioner: disk.csi.azure.com"), "Immediate"},
       }) {
    const std::vector<core::Diagnostic> found = read(text).diagnostics;
    ASSERT_EQ(found.size(), 1) << text;
    EXPECT_EQ(found[0].rule, "not-modelled");
    EXPECT_TRUE(found[0].message.contains(words)) << found[0].message;
  }
}

TEST(Claims, HoldTheirPodUnlessAVolumeWillCome) {
  const auto with = [](std::string_view spec, const std::string& more = "") {
    return pod_of(pod_with("volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]") + more +
                  object("v1", "PersistentVolumeClaim", "c", fmt::format("spec: {{{}}}", spec)));
  };
  EXPECT_TRUE(with("accessModes: [ReadWriteOnce]").volumes.at(0).zonal);
  EXPECT_TRUE(with("storageClassName: disc").hold.contains("did you mean disk"));
  EXPECT_TRUE(with("accessModes: [ReadWriteMany]").hold.contains("Azure Files"));
  EXPECT_TRUE(with("storageClassName: ''").hold.contains("PersistentVolume"));
  EXPECT_EQ(with("storageClassName: ''", object("v1", "PersistentVolume", "v", "spec: {nfs: {}}")).hold, "");
  EXPECT_TRUE(
      pod_of(pod_with("volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")).hold.contains("default/c"));
}

}  // namespace
}  // namespace azkctl::workload
