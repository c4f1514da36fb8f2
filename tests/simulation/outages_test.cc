// Every kind of change, on every kind of cluster, reaches the rehearsal and the gate.

#include <fmt/format.h>

#include "tests/simulation/world.h"

namespace azkctl::simulation {
namespace {

struct OutageCase {
  std::string keys;  // Of the pool work. Empty: it is pruned.
  std::string words;
};

std::string versioned_file(const std::string& plane, const std::string& keys, const std::string& version) {
  const std::string spec = fmt::format("kubernetesVersion: '{}', {}", version, plane);
  return keys.empty() ? shop(spec) : shop(spec, fmt::format("{}, {{name: work, {}}}", system_pool, keys));
}

// The fake's nodes have none of the file's labels, so one is given to those of the pool work.
void serve_from_work(World& world, const std::string& pod) {
  world.kubernetes.follow_cloud();
  for (const Json& node : world.kubernetes.list("/api/v1/nodes")) {
    const std::string name = node["metadata"]["name"];
    if (!name.contains("work")) continue;
    world.kubernetes.node(name)["metadata"]["labels"]["role"] = "apps";
    world.kubernetes.pods["web-" + name] = name;
    world.kubernetes.pod_patches["web-" + name] = json_of(pod);
  }
}

// `keys` are those beside its metadata.
void add_budget(World& world, const std::string& keys) {
  world.kubernetes.objects["/apis/policy/v1/poddisruptionbudgets/web"] =
      json_of("{metadata: {name: web, namespace: default}, " + keys + "}");
}

TEST(Outages, AreRefusedBeforeTheFirstWriteUnlessAllowed) {
  const std::string usual = "vmSize: Standard_D4ds_v5, count: 2, labels: {role: apps}";
  const std::string pod =
      "{spec: {nodeSelector: {role: apps}, containers: [{name: a, resources: {requests: {cpu: 3}}}]}}";
  for (const std::string plane : {"", "controlPlane: {kubeadm: {vmSize: Standard_D4ds_v5}}"}) {
    for (const auto& [after, words] : std::vector<OutageCase>{
             {usual + ", taints: ['x=y:NoExecute']", "does not tolerate the taint x=y:NoExecute"},
             {"vmSize: Standard_D4ds_v5, count: 2", "no place at its next restart: the pod asks for role=apps"},
             {"vmSize: Standard_D4ds_v5, count: 1, labels: {role: apps}", "give pool work count: 2"},
             {"vmSize: Standard_D2ds_v5, count: 2, labels: {role: apps}", "give pool work larger nodes"},
             {"", "keep pool work"},
         }) {
      SCOPED_TRACE(plane + after);
      World world(Reach::Kubernetes);
      ASSERT_EQ(world.apply(versioned_file(plane, usual, "1.33")).error(), "");
      serve_from_work(world, pod);
      const Attempt refused = world.apply(versioned_file(plane, after, "1.33"), true);
      EXPECT_TRUE(refused.error().contains("ReplicaSet default/web") && refused.says(words) &&
                  refused.error().contains("--allow-outage"))
          << refused.error();
      EXPECT_EQ(world.changes_sent, 0);
      world.options.allow_outage = true;
      EXPECT_EQ(world.apply(versioned_file(plane, after, "1.33"), true).error(), "");
    }
  }
}

TEST(Outages, ABudgetThatAllowsNothingStopsEveryUpgradeAndRollUpFront) {
  const std::string keys = "vmSize: Standard_D4ds_v5, count: 2";
  for (const std::string plane :
       {"", "controlPlane: {aks: {upgradeChannel: Patch}}", "controlPlane: {kubeadm: {vmSize: Standard_D4ds_v5}}"}) {
    SCOPED_TRACE(plane);
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(versioned_file(plane, keys, "1.33")).error(), "");
    serve_from_work(world, "{}");
    const Attempt quiet = world.plan(versioned_file(plane, keys, "1.34"));
    EXPECT_FALSE(quiet.says("would") || quiet.says("not checked")) << quiet.error();

    add_budget(world, "spec: {maxUnavailable: 0, selector: {}}");
    EXPECT_TRUE(world.plan(versioned_file(plane, keys, "1.34")).error().contains("would stop the drain of"));
    world.options.roll = {"work"};
    EXPECT_TRUE(world.plan(versioned_file(plane, keys, "1.33")).error().contains("PodDisruptionBudget default/web"));
    // Our flag does not reach Azure's drain.
    world.options.draining.manner = Drain::Force;
    EXPECT_EQ(world.plan(versioned_file(plane, keys, "1.33")).error().empty(), plane.contains("kubeadm"));
  }
}

// AKS takes the version in a request of its own, which would otherwise come first.
TEST(Outages, WhatHelpsThePodsThroughAnUpgradeIsWrittenBeforeIt) {
  const std::string keys = "vmSize: Standard_D4ds_v5, ";
  for (const std::string plane : {"", "controlPlane: {aks: {upgradeChannel: Patch}}"}) {
    for (const std::string help : {"count: 2, maxSurge: 1", "count: 3, maxUnavailable: 1"}) {
      SCOPED_TRACE(plane + help);
      World world(Reach::Kubernetes);
      ASSERT_EQ(
          world.apply(versioned_file(plane, keys + "count: 2, maxUnavailable: 1, taints: ['x:NoSchedule']", "1.33"))
              .error(),
          "");
      serve_from_work(world,
                      "{spec: {nodeSelector: {role: apps}, containers: [{name: a, resources: {requests: {cpu: 3}}}]}}");
      std::vector<Json> written;
      world.wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
        if (request.method == "PUT" && request.url.contains("/managedClusters/"))
          written.push_back(core::parse_json(request.body).value());
        return deliver();
      };
      const std::string after = versioned_file(plane, keys + help + ", labels: {role: apps}", "1.34");
      const Attempt attempt = world.apply(after);
      ASSERT_EQ(attempt.error(), "");
      EXPECT_FALSE(attempt.says("would wait")) << "the rehearsal knows of the room";
      const Json& first = written.at(0)["properties"];
      EXPECT_TRUE(core::text_at(first, "/orchestratorVersion").starts_with("1.33")) << first;
      EXPECT_EQ(core::text_at(first, "/nodeLabels/role"), "apps");
      EXPECT_TRUE(core::list_at(first, "/nodeTaints").empty());
      EXPECT_EQ(std::pair(core::integer_at(first, "/count"), core::text_at(first, "/upgradeSettings/maxSurge")),
                help.contains("maxSurge") ? std::pair(2L, std::string("1")) : std::pair(3L, std::string("0")));
      EXPECT_FALSE(world.plan(after).plan.has_changes());
    }
  }
}

TEST(Outages, ATaintThatEvictsWaitsForTheNewPool) {
  World world(Reach::Kubernetes);
  ASSERT_EQ(world.apply(shop_with_work("count: 2")).error(), "");
  const Attempt attempt = world.plan(
      shop("", fmt::format("{}, {{name: work, vmSize: Standard_D4ds_v5, count: 2, taints: ['x:NoExecute']}}, "
                           "{{name: more, vmSize: Standard_D4ds_v5}}",
                           system_pool)));
  const auto place_of = [&](std::string_view label) {
    const auto is_it = [&](const engine::Step& step) { return step.resource.label == label; };
    return static_cast<std::size_t>(std::ranges::find_if(attempt.plan.steps, is_it) - attempt.plan.steps.begin());
  };
  EXPECT_TRUE(std::ranges::contains(attempt.plan.steps.seal().value().dependants.at(place_of("pool more")),
                                    place_of("pool work")));
}

TEST(Outages, ATolerationThatExpiresDoesNotKeepAPodOnItsNode) {
  const std::string keys = "vmSize: Standard_D4ds_v5, count: 2";
  for (const std::string seconds : {"", ", tolerationSeconds: 60"}) {
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(versioned_file("", keys, "1.33")).error(), "");
    serve_from_work(world, "{spec: {tolerations: [{key: x, operator: Exists, effect: NoExecute" + seconds + "}]}}");
    EXPECT_EQ(world.plan(versioned_file("", keys + ", taints: ['x:NoExecute']", "1.33")).says("default/web"),
              !seconds.empty());
  }
}

TEST(Outages, AShrinkIsNoOutageOfTheDiskDriverThatShrinksWithIt) {
  const std::string keys = "vmSize: Standard_D4ds_v5, labels: {role: apps}, count: ";
  for (const auto& [name, is_refused] : {std::pair{"csi-azuredisk-controller", false}, {"other-controller", true}}) {
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(kubeadm_file(keys + "2", "", "vmSize: Standard_D4ds_v5, count: 1")).error(), "");
    serve_from_work(world,
                    fmt::format("{{metadata: {{namespace: kube-system, labels: {{pod-template-hash: h}}, "
                                "ownerReferences: [{{kind: ReplicaSet, name: {}-h, controller: true}}]}}, "
                                "spec: {{nodeSelector: {{role: apps}}, "
                                "containers: [{{name: a, ports: [{{containerPort: 29604, hostPort: 29604}}]}}]}}}}",
                                name));
    const std::string error = world.plan(kubeadm_file(keys + "1", "", "vmSize: Standard_D4ds_v5, count: 1")).error();
    EXPECT_EQ(error.contains("left with no place"), is_refused) << error;
    EXPECT_EQ(error.empty(), !is_refused) << error;
  }
}

TEST(Outages, OldPodsMakeWayForTheirDeploymentsNewOnes) {
  const auto pod_of = [](std::string_view hash, int day, std::string_view role) {
    return fmt::format(
        "{{metadata: {{creationTimestamp: '2026-01-0{1}T00:00:00Z', labels: {{pod-template-hash: {0}}}, "
        "ownerReferences: "
        "[{{kind: ReplicaSet, name: web-{0}, controller: true}}]}}, spec: {{nodeSelector: {{role: {2}}}}}}}",
        hash, day, role);
  };
  const std::string keys = "vmSize: Standard_D4ds_v5, count: 2, labels: ";
  for (const int day : {1, 3}) {
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(versioned_file("", keys + "{role: apps}", "1.33")).error(), "");
    serve_from_work(world, pod_of("a", 2, "apps"));
    world.kubernetes.pods["web-pending"] = "";
    world.kubernetes.pod_patches["web-pending"] = json_of(pod_of("b", day, "shop"));
    EXPECT_EQ(world.plan(versioned_file("", keys + "{role: shop}", "1.33")).error().empty(), day == 3);
  }
}

TEST(Outages, AnUpgradeThatHasFailedIsRehearsedBeforeItIsSentAgain) {
  const std::string file = versioned_file("", "vmSize: Standard_D4ds_v5, count: 2", "1.34");
  World world(Reach::Kubernetes);
  ASSERT_EQ(world.apply(file).error(), "");
  serve_from_work(world, "{}");
  add_budget(world, "spec: {maxUnavailable: 0, selector: {}}");
  world.wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    http::Response response = TRY(deliver());
    if (!request.url.contains("/agentPools?")) return response;
    Json pools = TRY(core::parse_json(response.body));
    for (Json& pool : pools["value"]) {
      if (pool["name"] == "work") pool["properties"]["provisioningState"] = "Failed";
    }
    response.body = core::dump(pools);
    return response;
  };
  EXPECT_EQ(world.plan(file).error(), "") << "it has failed at something else";
  const std::string node = world.kubernetes.pods.begin()->second;
  world.kubernetes.node(node)["status"]["nodeInfo"]["kubeletVersion"] = "v1.33.2";
  EXPECT_TRUE(world.plan(file).error().contains("would stop the drain of " + node)) << world.plan(file).error();
}

TEST(Outages, AStatefulSetsPodThatIsShuttingDownComesBack) {
  World world(Reach::Kubernetes);
  ASSERT_EQ(world.apply(shop_with_work("count: 2")).error(), "");
  serve_from_work(world, "{metadata: {ownerReferences: [{kind: StatefulSet, name: web, controller: true}]}}");
  world.kubernetes.pod_patches.begin()->second["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z";
  add_budget(world, "spec: {maxUnavailable: 1, selector: {}}, status: {expectedPods: 2}");
  world.options.roll = {"work"};
  EXPECT_EQ(world.plan(shop_with_work("count: 2")).error(), "");
}

// The error of a plan that rolls the pool work, after these patches to its two nodes and their pods.
std::string refusal_of_roll(const std::string& node, const std::string& pod, const std::string& budget = {}) {
  const std::string file = shop_with_work("count: 2");
  World world(Reach::Kubernetes);
  EXPECT_EQ(world.apply(file).error(), "");
  serve_from_work(world, pod);
  for (const std::string& name : world.kubernetes.pods | std::views::values)
    world.kubernetes.node(name).merge_patch(json_of(node));
  if (!budget.empty()) add_budget(world, budget);
  world.options.roll = {"work"};
  return world.plan(file).error();
}

TEST(Outages, AFreshNodeHasThePoolsDevicesAndLabelsButNotThoseSetByHand) {
  const std::string selecting = "{spec: {nodeSelector: {role: apps}}}";
  const auto set_by = [](std::string_view manager) {
    return fmt::format(
        "{{metadata: {{managedFields: [{{manager: {}, fieldsV1: {{'f:metadata': {{'f:labels': {{'f:role': "
        "{{}}}}}}}}}}]}}}}",
        manager);
  };
  EXPECT_EQ(refusal_of_roll(set_by("node-feature-discovery"), selecting), "");
  EXPECT_TRUE(refusal_of_roll(set_by("kubectl-label"), selecting).contains("write that label into pool work"));
  EXPECT_EQ(refusal_of_roll(
                "{metadata: {labels: {node.kubernetes.io/instance-type: Standard_D4ds_v5}}, "
                "status: {allocatable: {hugepages-2Mi: 1Gi, nvidia.com/gpu: '1'}}}",
                "{spec: {containers: [{name: a, resources: {limits: {hugepages-2Mi: 2Mi, nvidia.com/gpu: 1}}}]}}"),
            "");
}

TEST(Outages, ABudgetCountsAsKubernetesAndItsOperatorTreatIt) {
  const std::string primary = "{cnpg.io/cluster: db, cnpg.io/instanceRole: primary}";
  const auto owned_by = [&](std::string_view kind) {
    return fmt::format("{{metadata: {{labels: {}, ownerReferences: [{{kind: {}, name: db, controller: true}}]}}}}",
                       primary, kind);
  };
  const std::string budget = "spec: {maxUnavailable: 0, selector: {matchLabels: " + primary + "}}";
  EXPECT_EQ(refusal_of_roll("{}", owned_by("Cluster"), budget), "");
  EXPECT_TRUE(refusal_of_roll("{}", owned_by("Widget"), budget).contains("Widget default/db would stop the drain"));

  const std::string loose = "spec: {maxUnavailable: 1, selector: {}}";
  EXPECT_EQ(refusal_of_roll("{}", "{}", loose), "");
  EXPECT_TRUE(refusal_of_roll("{}", "{}", loose + ", status: {expectedPods: 3}").contains("the pods that are missing"));
  EXPECT_TRUE(
      refusal_of_roll("{}", "{}", loose + ", status: {conditions: [{reason: SyncFailed}]}").contains("cannot count"));
}

TEST(Outages, APlanSaysSoWhenItCannotLook) {
  World world(Reach::Kubernetes);
  ASSERT_EQ(world.apply(shop_with_work("")).error(), "");
  int requests = 0;
  world.kubernetes_wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    ++requests;
    if (request.url.contains("poddisruptionbudgets"))
      return http::Response{403, {}, R"({"message": "no budgets for you"})"};
    return deliver();
  };
  EXPECT_EQ(world.plan(shop_with_work("tags: {a: b}")).plan.warnings.texts(), Lines());
  EXPECT_EQ(requests, 0);
  EXPECT_EQ(world.plan(shop_with_work("taints: ['x:NoExecute']")).plan.warnings.texts(),
            Lines{"the plan's effect on the workloads of shop is not checked: no budgets for you"});
}

}  // namespace
}  // namespace azkctl::simulation
