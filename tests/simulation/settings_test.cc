// The settings of a kubeadm control plane, and the setup of all machines, change in place.

#include <fmt/format.h>

#include "base/pki/digest.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

class Settings : public DayTwo {
 protected:
  static std::string file_with(const std::string& kubeadm, const std::string& spec = {}, const std::string& pool = {}) {
    return kubeadm_file("vmSize: Standard_D4ds_v5, count: 2, " + pool, spec, "count: 3, " + kubeadm);
  }
  Json& configuration_text() {
    return kubernetes.objects.at(
        "/api/v1/namespaces/kube-system/configmaps/kubeadm-config")["data"]["ClusterConfiguration"];
  }
  bool configuration_has(const std::string& words) { return core::text_at(configuration_text(), "").contains(words); }
  Lines uids() {
    return cloud.machines() | std::views::transform(&local::azure::Machine::uid) | std::ranges::to<Lines>();
  }

  // How many of the machines have these words in that file.
  std::int64_t having(const std::string& path, const std::string& words) {
    return std::ranges::count_if(uids(),
                                 [&](const std::string& uid) { return guests.files[uid][path].contains(words); });
  }
};

TEST_F(Settings, ReachEachControlPlaneAndThoseThatJoinLaterAndGoWithTheirLine) {
  start_serving(*this, file_with(""));
  const std::string file = file_with(
      "certSANs: [api.example], oidc: {issuer: 'https://id.example', clientId: k}, extraArgs: {apiServer: "
      "[--audit-log-maxage=90]}");
  EXPECT_TRUE(change_to(file).step("settings of the control plane").reason.contains("apiServer.certSANs api.example"));
  EXPECT_EQ(guests.restarts, 3);
  EXPECT_TRUE(configuration_has("https://id.example") && configuration_has("90") && !configuration_has("\"30\""));

  lose_control_planes(*this, {1});
  change_to(file);
  EXPECT_EQ(guests.restarts, 3);
  change_to(file_with(""));
  EXPECT_FALSE(configuration_has(".example"));
}

TEST_F(Settings, ThatAnApiServerRefusesStopAtTheFirstMachine) {
  start_serving(*this, file_with(""));
  EXPECT_TRUE(apply(file_with("extraArgs: {apiServer: [--no-such-flag]}")).says("unknown flag: --no-such-flag"));
  EXPECT_EQ(std::ranges::count_if(writes, [](const auto& each) { return each.url.contains("azkctl-reconfigure"); }), 1);
  EXPECT_FALSE(configuration_has("no-such-flag"));
  change_to(file_with(""));
}

TEST_F(Settings, AClusterWithoutThemGetsTheDefaultsWithNoMachineReplaced) {
  start_serving(*this, file_with(""));
  make_as_released(*this);
  kubernetes.objects["/api/v1/namespaces/a/secrets/b"] = json_of("{metadata: {namespace: a, name: b}}");
  const Lines before = uids();
  EXPECT_EQ(change_to(file_with("")).changes(),
            Lines({"update setup of the control plane", "update settings of the control plane",
                   "update setup of the workers", "update encryption of Secrets"}));
  EXPECT_EQ(uids(), before);
  EXPECT_EQ(guests.restarts, 6);
  EXPECT_EQ(having("/etc/kubernetes/kubelet.d/50-azkctl.conf", "kubeReserved"), 5);
  EXPECT_TRUE(kubernetes.objects["/api/v1/namespaces/a/secrets/b"]["metadata"].contains("resourceVersion"));
}

TEST_F(Settings, EncryptionWaitsForAKubeletThatIsSilentAfterItsApiServersRestart) {
  start_serving(*this, file_with(""));
  make_as_released(*this);
  std::optional<core::Time> restarted;
  kubernetes_wire = [&](const http::Request&, const auto& deliver) {
    if (!restarted && guests.restarts == 3) restarted = clock.now();
    const bool is_silent = restarted && clock.now() < *restarted + std::chrono::seconds(100);
    kubernetes.node("shop-control-plane-2")["status"]["conditions"][0]["status"] = is_silent ? "Unknown" : "True";
    return deliver();
  };
  EXPECT_EQ(apply(file_with("")).error(), "");
  EXPECT_EQ(guests.restarts, 6);
}

TEST_F(Settings, ASecretThatAPolicyHoldsIsNamedAndRestartsNothingAgain) {
  const std::string file = kubeadm_file("vmSize: Standard_D4ds_v5");
  start_serving(*this, file);
  make_as_released(*this);
  kubernetes.objects["/api/v1/namespaces/default/secrets/held"] =
      json_of("{metadata: {name: held, namespace: default}}");
  kubernetes_wire = [](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (request.method != "PATCH" || !request.url.contains("/secrets/held")) return deliver();
    return http::Response{.status = 400, .body = R"({"kind": "Status", "message": "a webhook denies it"})"};
  };
  EXPECT_TRUE(apply(file).says("default/secrets/held: "));
  EXPECT_EQ(plan(file).changes(), Lines({"update encryption of Secrets"}));
  kubernetes_wire = {};
  EXPECT_TRUE(change_to(file).step("encryption of Secrets").reason.starts_with("some Secrets are still plain"));
}

TEST_F(Settings, ThatWereMadeByHandAreNotLost) {
  start_serving(*this, file_with(""));
  make_as_released(*this);
  Json edited = json_of(configuration_text());
  edited["apiServer"]["certSANs"].push_back("api.example");
  configuration_text() = core::dump(edited);
  EXPECT_TRUE(apply(file_with("")).error().contains("has apiServer.certSANs api.example, which the file lacks"));
  change_to(file_with("certSANs: [api.example]"));
}

TEST_F(Settings, ANodeThatIsTooFullKeepsItsRoomForPods) {
  start_serving(*this, file_with(""));
  make_as_released(*this);
  kubernetes.pod_patches["web-1"] = json_of("{spec: {containers: [{resources: {requests: {cpu: 3950m}}}]}}");
  change_to(file_with(""));
  EXPECT_EQ(having("/etc/kubernetes/kubelet.d/50-azkctl.conf", "kubeReserved"), 4);
}

TEST_F(Settings, ASecretReachesTheMachinesAndNoHashOfItCanBeGuessed) {
  const std::string file =
      file_with("files: {hook.yaml: ~/hook}",
                "machines: {registryLogins: [{registry: r.example, username: u, passwordFile: ~/password}]}");
  Lines labels;
  for (const unsigned seed : {1U, 2U}) {
    World world(Reach::Kubernetes, seed);
    world.write("password", "hunter2\n");
    world.write("hook", "token: a");
    start_serving(world, file);
    expect_at_rest(world, file);
    labels.push_back(core::text_at(world.kubernetes.list("/api/v1/nodes").back(), "/metadata/labels/azkctl~1setup"));
  }
  EXPECT_NE(labels[0], labels[1]);

  write("password", "hunter2\n");
  write("hook", "token: a");
  start_serving(*this, file);
  write("password", "hunter3\r\n");
  EXPECT_EQ(change_to(file).changes(), Lines({"update setup of the control plane", "update join token of pool work",
                                              "update setup of the workers"}));
  EXPECT_EQ(having("/.docker/config.json", pki::base64("u:hunter3")), 5);
  write("hook", "token: b");
  EXPECT_EQ(change_to(file).changes(), Lines({"update settings of the control plane"}));
}

TEST_F(Settings, AProxyAndAnSshKeyChangeInPlaceAndAPoolsOwnSettingsRollIt) {
  write("key.pub", "ssh-ed25519 AAAA old");
  const std::string access = "ssh: {publicKeyFile: ~/key.pub}, bastion: {}, ";
  start_serving(*this, file_with("", access));
  const Lines before = uids();
  write("key.pub", "ssh-ed25519 BBBB new");
  change_to(file_with("", access + "machines: {httpProxy: {http: 'http://proxy.example:3128'}}"));
  EXPECT_EQ(uids(), before);
  EXPECT_EQ(having("/etc/azkctl/ssh-key", "BBBB"), 6);
  EXPECT_EQ(having("/etc/azkctl/proxy.env", "https_proxy=http://proxy.example:3128"), 5);

  for (const char* keys :
       {"kubelet: {podMaxPids: 500}", "sysctls: {vm.max_map_count: 262144}", "beforeJoin: [date]", ""})
    EXPECT_EQ(change_to(file_with("", access, keys)).step("pool work").action, engine::Action::Roll) << keys;
  EXPECT_EQ(having("/etc/azkctl/proxy.env", "proxy"), 0);
  EXPECT_TRUE(std::ranges::contains(cloud.machines().back().ssh_keys, "ssh-ed25519 BBBB new"));
}

}  // namespace
}  // namespace azkctl::simulation
