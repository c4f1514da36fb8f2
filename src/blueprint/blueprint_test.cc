#include "blueprint/blueprint.h"

#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "blueprint/machines/cloud_provider.h"
#include "blueprint/machines/machine_group.h"
#include "bootstrap/kubeadm.h"
#include "config/decode.h"
#include "tests/support/files.h"

namespace azkctl::blueprint {
namespace {

Result<engine::Graph> graph_of(const std::string& text) {
  const config::File file = config::decode(text, "cluster.yaml");
  if (!file.diagnostics.empty()) return fail(file.diagnostics[0].message);
  return build(file.clusters.at(0), {.subscription = "00000000-0000-0000-0000-000000000000"});
}

// The body of the cluster, or of its one pool, with these `arm:` patches.
Result<Json> patched_body(const std::string& cluster_patch, const std::string& pool_patch = "{}") {
  const engine::Graph graph =
      TRY(graph_of("{metadata: {name: a}, spec: {location: eastus, tags: {x: '1', y: '2'}, controlPlane: {aks: {arm: " +
                   cluster_patch + "}}, nodePools: [{name: p, vmSize: Standard_D4s_v3, arm: " + pool_patch + "}]}}"));
  return engine::creation_body(graph.at(1));
}

TEST(Blueprint, EveryExampleGivesItsGoldenBodies) {
  int examples = 0;
  for (const auto& folder : std::filesystem::directory_iterator(AZKCTL_SOURCE_DIR "/examples")) {
    if (!std::filesystem::exists(folder.path() / "cluster.yaml")) continue;
    const Result<engine::Graph> graph = graph_of(core::read_file(folder.path() / "cluster.yaml").value());
    ASSERT_TRUE(graph) << folder.path() << ": " << graph.error().message;
    Json requests = Json::array();
    for (const engine::Resource& resource : *graph) {
      Json body = engine::creation_body(resource);
      for (const engine::Field& field : resource.fields) {
        if (!field.shown.empty()) core::put(body, field.pointer, field.shown);
      }
      if (resource.ownership != engine::Ownership::Borrowed)
        requests.push_back({{"PUT", resource.id.text()}, {"body", body}});
    }
    support::expect_golden("tests/golden/" + folder.path().filename().string() + ".json",
                           core::dump(requests, 2) + "\n");
    ++examples;
  }
  EXPECT_GE(examples, 6);
}

// tests/e2e/test_generated_files.py gives these to the programs that will read them.
TEST(Blueprint, ASelfManagedClusterGivesItsGoldenFiles) {
  const config::Cluster cluster =
      config::decode(core::read_file(AZKCTL_SOURCE_DIR "/tests/golden/bootstrap/cluster.yaml").value(), "cluster.yaml")
          .clusters.at(0);
  const Site site(cluster, "00000000-0000-0000-0000-000000000000");
  const bootstrap::Endpoint endpoint{"api.azkctl.internal", "10.224.0.4"};
  const core::Secret key(std::string(64, 'b'));
  const auto expect = [](const std::string& name, const std::string& text) {
    support::expect_golden("tests/golden/bootstrap/" + name, text);
  };

  for (const MachineGroup& group : machine_groups(site)) {
    const bool is_worker = group.duty == MachineRole::Worker;
    const bootstrap::Admission admission{core::Secret("abcdef.0123456789abcdef"), std::string(64, 'a'),
                                         is_worker ? core::Secret() : key};
    expect(group.pool.name + ".kubeadm.yaml", bootstrap::join_file(cluster, group.pool, endpoint, admission).reveal());
    if (is_worker) continue;
    const Json configuration = bootstrap::cluster_configuration(cluster, endpoint);
    expect("init.kubeadm.yaml", bootstrap::init_file(cluster, group.pool, configuration).reveal());
    expect("upload.kubeadm.yaml", bootstrap::init_file(cluster, group.pool, configuration, {}, key).reveal());
  }
  const ControllerLogin login{"AzureChinaCloud",
                              Json{{"properties", {{"clientId", "client"}, {"tenantId", "tenant"}}}}};
  Json values;
  for (const char* chart : {"cloud-provider-azure", "tigera-operator", "azuredisk-csi-driver", "cluster-autoscaler"})
    values[chart] = chart_values(site, login, chart);
  expect("values.json", core::dump(values, 2) + "\n");
  const std::vector<core::Document> objects = provider_objects(site, login);
  expect("azure.json", pki::from_base64(core::text_at(*objects.at(0), "/data/cloud-config")).value() + "\n");
  EXPECT_EQ(core::text_at(*objects.at(1), "/spec/clusterIP"), "10.96.0.53");
}

TEST(Blueprint, APatchAddsReplacesAndRemovesAsAMergePatchDoes) {
  const Json body = patched_body(
                        "{tags: {x: null, z: 3}, sku: {tier: Premium}, properties: {networkProfile: "
                        "{loadBalancerProfile: null}, addonProfiles: {}}}",
                        "{properties: {enableFIPS: true, nodeLabels: {a/b: c}}}")
                        .value();

  EXPECT_EQ(body["sku"], Json::parse(R"({"name": "Base", "tier": "Premium"})"));
  EXPECT_FALSE(body["tags"].contains("x"));
  EXPECT_EQ(body["tags"]["z"], "3");
  EXPECT_FALSE(body["properties"]["networkProfile"].contains("loadBalancerProfile"));
  EXPECT_EQ(body["properties"]["addonProfiles"], Json::object());
  EXPECT_EQ(core::at(body, "/properties/agentPoolProfiles/0/enableFIPS"), true);
  EXPECT_EQ(core::at(body, "/properties/agentPoolProfiles/0/nodeLabels/a~1b"), "c");
}

TEST(Blueprint, OwnOutboundAddressesTakeThePlaceOfManagedOnes) {
  const Json body =
      patched_body("{properties: {networkProfile: {loadBalancerProfile: {outboundIPs: {publicIPs: [{id: x}]}}}}}")
          .value();
  EXPECT_FALSE(core::at(body, "/properties/networkProfile/loadBalancerProfile").contains("managedOutboundIPs"));
}

TEST(Blueprint, APatchCannotTakeAwayOurMarksOrThePools) {
  for (const char* patch :
       {"{tags: {AZKCTL-owner: me}}", "{tags: null}", "{properties: null}", "{properties: {agentPoolProfiles: []}}"}) {
    EXPECT_TRUE(patched_body(patch).error().message.starts_with("spec.controlPlane.aks.arm: ")) << patch;
  }
}

}  // namespace
}  // namespace azkctl::blueprint
